// Stands in for the built file of this name when the sources are run: only the build can make the guests' scripts.
await import(new URL("../../../dist/sandbox-worker.js", import.meta.url).href);
