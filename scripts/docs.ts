import "./tool-index.ts";
import { writeFileSync } from "node:fs";
import { toolReference } from "./tool-reference.ts";

const { builtins } = await import("../tools/_index.ts");
writeFileSync("docs/tools.md", toolReference(Object.values(builtins).map(({ tool }) => tool)));
