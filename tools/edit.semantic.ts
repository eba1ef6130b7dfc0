// Not edit.ts, which would be the same file as Edit.ts on macOS and Windows.
import { describeEdit, editProperty, MynoteError, type Tool, z } from "mynote-mcp";
import { propertyTypes } from "mynote-mcp/unstable";
import { defineActions } from "./_actions.ts";
import appendToDaily from "./append_to_daily.ts";
import appendToNote from "./append_to_note.ts";
import editSection from "./edit_section.ts";
import replaceInNote from "./replace_in_note.ts";

const REPEATABLE: Tool<string, z.ZodRawShape, object>[] = [editSection, replaceInNote];
const LINE_MODES = { before: "prepend", after: "append", replace: "replace" } as const;

export default defineActions({
  name: "edit",
  summary:
    "Change part of a note. window replaces oldText despite typos; a failed edit's text waits for from_buffer. daily appends to a day's note.",
  instructions: "edit changes only the part of a note that needs it.",
  input: {
    path: z.string().describe("Path, name or alias"),
    oldText: z.string(),
    newText: z.string(),
    fuzzyThreshold: replaceInNote.input.fuzzyThreshold,
    content: z.string(),
    operation: z.enum(["append", "prepend", "replace"]),
    targetType: z.enum(["heading", "block", "frontmatter"]),
    target: z.string().describe("Heading or Parent::Child, block id, or property"),
    lineNumber: z.int().min(1),
    mode: z.enum(["before", "after", "replace"]),
    date: appendToDaily.input.date,
    draft: z.string(),
    expectedHash: z.string(),
  },
  actions: {
    window: {
      effect: "write",
      takes: "path, oldText, newText, fuzzyThreshold?, expectedHash?",
      says: "Edited file",
      run: ({ path, oldText, newText, fuzzyThreshold, expectedHash }, { call }) =>
        call(replaceInNote, { note: path, oldText, newText, fuzzy: true, fuzzyThreshold, expectedHash }),
    },
    append: {
      effect: "write",
      takes: "path, content, expectedHash?",
      says: "Appended to",
      run: ({ path, content, expectedHash }, { call }) =>
        call(appendToNote, { note: path, content, expectedHash }),
    },
    daily: {
      effect: "write",
      takes: "content, target?, date?",
      says: "Appended to the daily note",
      run: ({ content, target, date }, { call }) => call(appendToDaily, { content, heading: target, date }),
    },
    patch: {
      effect: "write",
      takes: "path, operation, targetType, target, content?, draft?, expectedHash?",
      says: "Patched file",
      async run(
        { path, operation: mode, targetType, target, content, draft, expectedHash },
        { vault, call },
      ) {
        if (targetType !== "frontmatter") {
          const args = { note: path, [targetType]: target, mode, content, draft, expectedHash };
          return call(editSection, args);
        }
        if (content === undefined) throw new MynoteError("INVALID_ARGUMENT", "content is required.");
        const types = await propertyTypes(vault);
        return describeEdit(
          await vault.update(path, ({ parsed }) => editProperty(parsed, target, mode, content, types).text, {
            expectedHash,
          }),
        );
      },
    },
    at_line: {
      effect: "write",
      takes: "path, lineNumber, mode, content?, draft?, expectedHash?",
      says: "Edited file",
      run: ({ path, lineNumber, mode, content, draft, expectedHash }, { call }) => {
        const args = { note: path, line: lineNumber, mode: LINE_MODES[mode], content, draft, expectedHash };
        return call(editSection, args);
      },
    },
    from_buffer: {
      effect: "write",
      takes: "path, oldText?, draft?, fuzzyThreshold?",
      says: "Applied the buffered text to",
      async run({ path: note, oldText, draft: id, fuzzyThreshold }, { vault, call, memory }) {
        const { path } = await vault.find(note, { forWrite: true });
        const draft = id ? memory.draft(id) : memory.drafts.findLast((kept) => kept.path === path);
        if (!draft) {
          throw new MynoteError(
            "DRAFT_NOT_FOUND",
            `No failed edit of ${path} is buffered. Give the error's draft id.`,
          );
        }
        // With no oldText, the failed call is repeated as it was, its hash included.
        const tool = oldText ? replaceInNote : REPEATABLE.find(({ name }) => name === draft.tool);
        if (!tool) throw new MynoteError("INVALID_ARGUMENT", "Give oldText, to say where the draft goes.");
        const aim = oldText ? { oldText, fuzzy: true } : { ...draft.args, [tool.draft!]: undefined };
        const tolerance = tool === replaceInNote && fuzzyThreshold ? { fuzzyThreshold } : {};
        return call<z.ZodRawShape, object>(tool, { ...aim, ...tolerance, note: path, draft: draft.id });
      },
    },
  },
});
