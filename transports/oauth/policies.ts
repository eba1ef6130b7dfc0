import type { Config, Policy } from "../../core/config/schema.ts";

export interface Choice {
  /** A name under `clients`, or empty for read-only access. */
  readonly value: string;
  readonly title: string;
  readonly detail: string;
}

/** What the consent page offers, the default first. Anyone can open that page, so it names no folder. */
export function choicesOf(config: Config): Choice[] {
  const named = Object.entries(config.clients).filter(([, { transport }]) => transport !== "stdio");
  return [
    { value: "", title: "Read only", detail: "Can search and read notes. Cannot change anything." },
    ...named.map(([name, policy]) => ({ value: name, title: name, detail: describe(config, policy) })),
  ];
}

function describe(top: Policy, own: Policy): string {
  let reach = "Can read and change notes.";
  if (top.writePaths || own.writePaths) reach = "Can read notes, and change those in certain folders.";
  if (top.readOnly || own.readOnly) reach = "Can read notes. Cannot change anything.";
  const hidden = own.hiddenPaths?.length ? " Some notes are hidden from it." : "";
  const tools = own.toolsets ? ` Tools: ${[own.toolsets].flat().join(", ")}.` : "";
  return reach + hidden + tools;
}
