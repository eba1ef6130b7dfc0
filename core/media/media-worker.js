// Stands in for the built file of this name when the sources are run: a thread gets no TypeScript loader.
import { createJiti } from "jiti";

await createJiti(import.meta.url).import("./worker.ts");
