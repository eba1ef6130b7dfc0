import { fileURLToPath } from "node:url";
import manifest from "../package.json" with { type: "json" };

export const VERSION: string = manifest.version;

/** This file lies one folder below the root, and so does every chunk of the bundle. */
export const packageRoot: string = fileURLToPath(new URL("..", import.meta.url));
