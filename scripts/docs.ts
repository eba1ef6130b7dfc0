import "./tool-index.ts";
import { writeFileSync } from "node:fs";
import { committedManifests } from "./manifests.ts";
import { toolReference } from "./tool-reference.ts";

const { builtins } = await import("../tools/_index.ts");
writeFileSync("docs/tools.md", toolReference(Object.values(builtins).map(({ tool }) => tool)));
for (const [path, manifest] of Object.entries(committedManifests))
  writeFileSync(path, `${JSON.stringify(manifest, undefined, 2)}\n`);
