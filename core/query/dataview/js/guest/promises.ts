// QuickJS says nothing when a promise that nobody waits for fails, so the promises of scripts are followed here.
import { watch } from "../../../../obsidian/sandbox/guest/host.ts";

const heeded = new WeakSet<object>();
const unheeded = new Set<object>();

/** The value of each call in a script passes through here. */
function made(value: unknown): unknown {
  if (typeof value !== "object") return value;
  if (value instanceof Promise) {
    if (!heeded.has(value)) unheeded.add(value);
  } else if (Array.isArray(value) && value[0] instanceof Promise) {
    // A list of promises is what `map` makes of an async function.
    for (const item of value) if (item instanceof Promise) made(item);
  }
  return value;
}

export function followPromises(): void {
  Object.assign(globalThis, { __made: made });
  // `await` does not call `then`, but both read a promise's constructor.
  Reflect.defineProperty(Promise.prototype, "constructor", {
    get(this: object) {
      heeded.add(this);
      unheeded.delete(this);
      return Promise;
    },
  });
}

/** Reports the failures among the promises that nothing has waited for. */
export function watchUnheeded(): void {
  for (const promise of unheeded) void watch(promise);
  unheeded.clear();
}
