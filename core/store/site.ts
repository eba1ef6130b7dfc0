import type { Containment } from "./containment.ts";
import type { Journal } from "./journal.ts";
import type { Latecomers } from "./latecomers.ts";
import type { Spellings } from "./spellings.ts";

/** What committing and recovering work with. */
export interface Site {
  readonly vault: Containment;
  readonly spellings: Spellings;
  readonly journal: Journal;
  readonly latecomers: Latecomers;
  readonly warn: (message: string) => void;
}
