/**
 * V8 lets its heap grow fourfold between collections, which on a large vault is gigabytes of garbage, and
 * reading a vault makes it take the largest young generation for good. A changed flag voids V8's caches of
 * compiled code, so call this once the program has loaded.
 */
export function keepHeapSmall(): void {
  if (process.versions.bun !== undefined) return;
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--heap-growing-percent=10");
  setFlagsFromString("--semi-space-growth-factor=1");
}
