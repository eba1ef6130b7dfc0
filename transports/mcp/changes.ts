import { extensionOf } from "../../core/base/paths.ts";
import type { Runtime, Session } from "../../core/runtime/runtime.ts";
import { canReadNotes } from "./resources.ts";

export interface ChangeListener {
  toolsChanged(): void;
  resourcesChanged(): void;
  noteChanged(path: string): void;
}

/** Reports the changes that one client may hear of: to tools at once, to notes after `followNotes`. */
export class Changes {
  readonly #runtime: Runtime;
  readonly #session: Session;
  readonly #listener: ChangeListener;
  readonly #stopTools: () => void;
  #stopNotes: (() => void) | undefined;

  constructor(runtime: Runtime, session: Session, listener: ChangeListener) {
    this.#runtime = runtime;
    this.#session = session;
    this.#listener = listener;
    this.#stopTools = runtime.onToolsChanged(() => listener.toolsChanged());
  }

  followNotes(): void {
    if (this.#stopNotes || !canReadNotes(this.#session)) return;
    this.#stopNotes = this.#session.onFilesChanged((paths, listChanged) => {
      const notes = paths.filter((path) => extensionOf(path) === "md");
      for (const path of notes) this.#listener.noteChanged(path);
      if (listChanged && notes.length > 0) this.#listener.resourcesChanged();
    });
    this.#runtime.warm(this.#session);
  }

  stop(): void {
    this.#stopTools();
    this.#stopNotes?.();
  }
}
