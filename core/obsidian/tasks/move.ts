import { MynoteError } from "../../base/errors.ts";
import { nameKey } from "../../base/paths.ts";
import type { Edited } from "../../edit/place.ts";
import { laneOf } from "../../edit/plugin-data.ts";
import { addToBody, editSection } from "../../edit/section.ts";
import { itemText } from "../../markdown/block-text.ts";
import { lineAround, lineEnd, nextLine, textStart } from "../../markdown/lines.ts";
import { parseNote } from "../../markdown/parse.ts";
import { boardOf } from "../../markdown/plugin-notes.ts";
import { findSection, matchSections } from "../../markdown/section.ts";
import { nodesOf } from "../../markdown/structure.ts";
import type { Heading, ParsedNote, Task } from "../../markdown/types.ts";
import type { TaskStatus } from "./facts.ts";

/** Takes a task out of its note. `block` has it with all that is nested in it, as a list of its own. */
export function cutTask(parsed: ParsedNote, task: Task): { block: string; rest: string } {
  const { text } = parsed;
  const items = nodesOf(text).filter(
    ({ kind, start }) => kind === "item" && start >= task.start && start < task.end,
  );
  if (items.length !== 1) {
    throw new MynoteError("UNSUPPORTED", `Line ${task.line} opens several lists at once. Move it as text.`);
  }
  const end = lineEnd(text, items[0]!.end);
  const [above, below] = [text.slice(0, task.start), text.slice(nextLine(text, end))];
  const isFirst = task.start === textStart(text);
  const isParted = isFirst || lineAround(text, task.start - 1).trim() === "";
  // The note ends as it did, and one blank line is enough where two would meet.
  const closed =
    end === text.length
      ? above.replace(/\r?\n$/, "")
      : above + (isParted ? below.replace(/^[ \t]*\r?\n/, "") : below);
  // Without the task between them, the lines around it may read as something else, such as a heading.
  const carried = parsed.tasks.filter(({ start }) => start >= task.start && start < end).length;
  const rest = [closed, above + parsed.eol + below].find((each) => {
    const left = parseNote(each);
    return (
      left.tasks.length === parsed.tasks.length - carried &&
      left.headings.length === parsed.headings.length &&
      left.frontmatter?.end === parsed.frontmatter?.end
    );
  });
  if (rest === undefined) throw misread();
  return { block: itemText(text, items[0]!), rest };
}

/** The heading that `name` means. A lane's name may leave out its limit, as in `Doing (3)`. */
export function placeOf(parsed: ParsedNote, name: string | undefined, path: string): Heading | undefined {
  const lanes = boardOf(parsed)?.lanes.map(({ heading }) => heading);
  if (name === undefined) {
    if (!lanes) return undefined;
    const names = lanes.map(({ text }) => text);
    throw new MynoteError("INVALID_ARGUMENT", `${path} is a board, so give a lane as moveTo.`, {
      lanes: names,
    });
  }
  const limited = lanes?.filter(
    ({ text }) => nameKey(text.replace(/ ?\(\d+\)$/, "")) === nameKey(name.trim()),
  );
  if (limited?.length === 1 && matchSections(parsed, name).length === 0) return limited[0];
  return findSection(parsed, name, { forWrite: true, path });
}

/** As in the Kanban plugin, a card is ticked on entering a Complete lane, and unticked on leaving one. */
export function statusByLane(
  from: ParsedNote,
  task: Task,
  to: ParsedNote,
  heading?: Heading,
): TaskStatus | undefined {
  const lane = boardOf(to)?.lanes.find((each) => each.heading === heading);
  if (!lane) return undefined;
  if (lane.complete) return "done";
  const old = boardOf(from)?.lanes.find(({ cards }) => cards.some(({ start }) => start === task.start));
  return old?.complete ? "open" : undefined;
}

/** Adds a cut task below a heading, before any heading under that one, or else at the note's end. */
export function putTask(
  parsed: ParsedNote,
  heading: Heading | undefined,
  block: string,
): Edited & { task: Task } {
  const next = heading ? parsed.headings.indexOf(heading) + 1 : parsed.headings.length;
  const endOf = ({ headings, text }: ParsedNote): number => headings[next]?.start ?? text.length;
  const section = heading && (laneOf(parsed, heading) ? heading : { ...heading, sectionEnd: endOf(parsed) });
  const edited = section ? editSection(parsed, section, "append", block) : addToBody(parsed, "append", block);
  const made = parseNote(edited.text);
  const carried = parseNote(block).tasks;
  const task = made.tasks.filter(({ start }) => start < endOf(made)).at(-carried.length);
  if (!task || made.tasks.length !== parsed.tasks.length + carried.length) throw misread();
  return { ...edited, task };
}

function misread(): MynoteError {
  return new MynoteError(
    "UNSUPPORTED",
    "This move would change how the text around the task is read. Move it as text.",
  );
}
