import type { Config, Policy } from "../../core/config/schema.ts";
import type { Wording } from "./wording.ts";

export interface Choice {
  /** A name under `clients`, or empty for read-only access. */
  readonly value: string;
  readonly title: string;
  readonly detail: string;
}

/** What the consent page offers, the default first. Anyone can open that page, so it names no folder. */
export function choicesOf(config: Config, words: Wording): Choice[] {
  const named = Object.entries(config.clients).filter(([, { transport }]) => transport !== "stdio");
  return [
    { value: "", title: words.readOnly, detail: words.searches },
    ...named.map(([name, policy]) => ({ value: name, title: name, detail: describe(config, policy, words) })),
  ];
}

function describe(top: Policy, own: Policy, words: Wording): string {
  let reach = words.writes;
  if (top.writePaths || own.writePaths) reach = words.writesSome;
  if (top.readOnly || own.readOnly) reach = words.reads;
  const hidden = own.hiddenPaths?.length ? words.someHidden : "";
  const tools = own.toolsets ? words.tools([own.toolsets].flat().join(", ")) : "";
  return reach + hidden + tools;
}
