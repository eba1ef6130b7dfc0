// What every part of the view shares.
import { createContext, type VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import type { Answer, Failure } from "../protocol.ts";
import type { Host } from "./hosts.ts";
import type { Words } from "./words.ts";

export interface Review extends Host {
  readonly words: Words;
  /** The obsidian:// link to the vault. */
  readonly uri: string;
  readonly canUndo: boolean;
  /** True during a write, and a moment longer, so that a double click cannot land on the next change. */
  readonly isBusy: boolean;
  /** Runs a write, says `done` if it succeeds, and lists the changes anew. */
  readonly write: (work: () => Promise<Answer<"undo">>, done: string) => Promise<void>;
}

export const ReviewContext = createContext<Review>(undefined as never);

export function useReview(): Review {
  return useContext(ReviewContext);
}

/** Gives the latest failure of the work that `attempt` ran. */
export function useFailure(): [Failure | undefined, (work: () => Promise<unknown>) => void] {
  const [failure, setFailure] = useState<Failure>();
  return [failure, (work) => void work().then(() => setFailure(undefined), setFailure)];
}

export function Problem({ failure }: { failure: Failure | undefined }): VNode | null {
  const { words } = useReview();
  if (!failure) return null;
  const own = { STOPPED: words.stopped, LOCKED: words.locked }[failure.code];
  return (
    <p class="notice bad" role="alert">
      {own ?? failure.message}
    </p>
  );
}

/** Characters that show nothing, or reorder others, could hide what a change does. They show by their number. */
export function Text({ value }: { value: string }): VNode {
  const parts = value
    .replace(/^\uFEFF/, "")
    .split(/([\0-\b\n-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}])/u);
  const numberOf = (mark: string): string =>
    `U+${mark.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`;
  return (
    <>{parts.map((part, index) => (index % 2 === 0 ? part : <span class="unseen">{numberOf(part)}</span>))}</>
  );
}
