import type { Gate } from "../vault/gate.ts";
import type { Organizer } from "./types.ts";

/** Each part loads when first used, which keeps it out of the start-up time. */
export function organizer(gate: Gate): Organizer {
  return {
    move: async (from, to, options = {}) => (await import("./move.ts")).move(gate, from, to, options),
    leftByMove: async (from, to) => (await import("./move.ts")).leftByMove(gate, from, to),
    remove: async (name, options = {}) => (await import("./remove.ts")).remove(gate, name, options),
    renameTag: async (from, to, options = {}) =>
      (await import("./rename.ts")).renameTag(gate, from, to, options),
    renameHeading: async (note, from, to, options = {}) =>
      (await import("./rename.ts")).renameHeading(gate, note, from, to, options),
    merge: async (from, into, options = {}) => (await import("./merge.ts")).merge(gate, from, into, options),
    extract: async (note, heading, to, options = {}) =>
      (await import("./extract.ts")).extract(gate, note, heading, to, options),
    moveTask: async (note, move) => (await import("./move-task.ts")).moveTask(gate, note, move),
    undo: async (change, options = {}) => (await import("./undo.ts")).undo(gate, change, options),
    changes: async () => (await import("./undo.ts")).changes(gate),
    history: async (filter = {}) => (await import("./history.ts")).history(gate, filter),
    makeFolder: async (path, description) =>
      (await import("./folders.ts")).makeFolder(gate, path, description),
    removeFolder: async (path) => (await import("./folders.ts")).removeFolder(gate, path),
  };
}
