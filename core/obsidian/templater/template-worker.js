// Stands in for the built file of this name when the sources are run: only the build can make the guest's script.
await import(new URL("../../../dist/template-worker.js", import.meta.url).href);
