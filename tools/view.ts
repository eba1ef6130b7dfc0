import { MynoteError, z } from "mynote-mcp";
import { lineOfText, sceneLine } from "mynote-mcp/unstable";
import { defineActions } from "./_actions.ts";
import { offset } from "./_arguments.ts";
import { readWhole } from "./_whole_file.ts";
import getActiveNote from "./get_active_note.ts";
import openInObsidian from "./open_in_obsidian.ts";
import readNote from "./read_note.ts";

const WINDOW_LINES = 20;

export default defineActions({
  name: "view",
  summary: "Look at a file, a few of its lines, or what is open in the Obsidian app.",
  input: {
    path: z.string().describe("Path, name or alias"),
    lineNumber: z.int().min(1),
    searchText: z.string(),
    windowSize: z.int().min(1).describe(`Lines; ${WINDOW_LINES} by default`),
    offset,
    column: offset,
  },
  actions: {
    file: {
      effect: "read",
      takes: "path, offset?, column?",
      says: "Read file",
      run: ({ path, offset, column }, context) => readWhole(context, path, { offset, column }),
    },
    window: {
      effect: "read",
      takes: "path, lineNumber?, searchText?, windowSize?",
      says: "Showing lines of",
      async run({ path: name, lineNumber, searchText, windowSize }, { vault, call }) {
        const note = await vault.read(name);
        const centerLine = searchText ? lineOfText(note, searchText) : (lineNumber ?? 1);
        const { lineCount } = note.parsed;
        if (centerLine > Math.max(lineCount, 1)) {
          throw new MynoteError("INVALID_ARGUMENT", `lineNumber is past the last line, ${lineCount}.`);
        }
        const size = windowSize ?? WINDOW_LINES;
        const offset = Math.max(1, centerLine - Math.floor(size / 2));
        const scene = sceneLine(note.parsed) ?? 0;
        const limit = centerLine < scene ? Math.min(size, scene - offset) : size;
        return { ...(await call(readNote, { note: note.path, raw: true, offset, limit })), centerLine };
      },
    },
    active: {
      effect: "read",
      takes: "",
      says: "Active in Obsidian",
      run: (_, { call }) => call(getActiveNote, {}),
    },
    open_in_obsidian: {
      effect: "read",
      takes: "path",
      says: "Opened in Obsidian",
      run: ({ path }, { call }) => call(openInObsidian, { note: path }),
    },
  },
});
