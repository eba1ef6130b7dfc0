/** A changed flag voids V8's caches of compiled code, so start-up goes first. */
const DELAY_MS = 1000;

/** V8 lets a heap grow fourfold between collections, which on a large vault is gigabytes of garbage. */
export function keepHeapSmall(): void {
  if (process.versions.bun !== undefined) return;
  const set = (): void => process.getBuiltinModule("node:v8").setFlagsFromString("--heap-growing-percent=10");
  setTimeout(set, DELAY_MS).unref();
}
