import type { Catalogue } from "./catalogue.ts";
import { NOTHING_HIDDEN, View, type Visibility } from "./view.ts";

/** A client that connects anew for each call finds its indexes again, if it is among the last few to have called. */
const LINGER = { views: 2, ms: 60_000 };

/**
 * One view for each set of hidden paths that is in use. A client's policy keeps its view alive, so that the indexes go
 * when the last such client has gone, even if it was an embedding app's handle, which nobody closes.
 */
export class Views {
  /** Nothing is hidden in it. Every change across files plans on it, so it stays. */
  readonly #whole: View;
  readonly #partial = new Map<string, WeakRef<View>>();
  readonly #held = new WeakMap<Visibility, View>();
  /** In order of last use. */
  readonly #lingering = new Set<View>();
  readonly #expiry = setTimeout(() => this.#lingering.clear(), LINGER.ms).unref();
  readonly #make: (visibility: Visibility) => View;

  constructor(catalogue: Catalogue, warn: (message: string) => void) {
    this.#make = (visibility) => new View(catalogue, visibility, warn);
    this.#whole = this.#make(NOTHING_HIDDEN);
    catalogue.subscribe((path, file) => {
      this.#whole.notice(path, file);
      for (const view of this.#living()) view.notice(path, file);
    });
  }

  of(visibility: Visibility): View {
    if (visibility.viewKey === "") return this.#whole;
    let view = this.#partial.get(visibility.viewKey)?.deref();
    if (!view) this.#partial.set(visibility.viewKey, new WeakRef((view = this.#make(visibility))));
    this.#held.set(visibility, view);
    this.#lingering.delete(view);
    this.#lingering.add(view);
    if (this.#lingering.size > LINGER.views) this.#lingering.delete(this.#lingering.values().next().value!);
    this.#expiry.refresh();
    return view;
  }

  /** For when a hidden place has moved. */
  dropPartialIndexes(): void {
    for (const view of this.#living()) view.dropIndexes();
  }

  close(): void {
    clearTimeout(this.#expiry);
    for (const view of [this.#whole, ...this.#living()]) view.close();
  }

  *#living(): Generator<View> {
    for (const [key, ref] of this.#partial) {
      const view = ref.deref();
      if (view) yield view;
      else this.#partial.delete(key);
    }
  }
}
