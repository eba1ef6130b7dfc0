import { messageOf } from "../../core/base/errors.ts";
import { nameOf } from "../../core/base/paths.ts";
import { counted } from "../../core/base/text.ts";
import { assertTokensHaveValues, hiddenPathsOf } from "../../core/config/clients.ts";
import type { Runtime, Session } from "../../core/runtime/runtime.ts";
import type { Launch } from "../../transports/bridge/hello.ts";
import { requiresToken } from "../../transports/http/auth.ts";
import type { Report } from "./report.ts";

/** Says what each client may do, as a session of that client finds it. */
export async function checkPolicies(report: Report, { input }: Launch, runtime: Runtime): Promise<void> {
  try {
    assertTokensHaveValues(input);
  } catch (error) {
    report.fault(messageOf(error), "`mynote-mcp serve` does not start until then.");
  }
  // A vault that cannot be read has been reported.
  const idle = await runtime.idleHiddenPaths().catch(() => []);
  // Once any client has a token, the network admits nobody without one.
  const ways = runtime.config.token ? ", or by the top-level token" : "";
  const unnamed = requiresToken(runtime.config)
    ? `With no client's name (over stdio${ways})`
    : "With no client's name or token";
  report.ok(`${unnamed}: ${policyOf(runtime, undefined)}`);
  for (const [name, { token, transport }] of Object.entries(runtime.config.clients)) {
    const way = `${token ? "its token or " : ""}--client ${name}${transport ? `, over ${transport}` : ""}`;
    report.ok(`${name} (by ${way}): ${policyOf(runtime, name)}`);
  }
  for (const entry of hiddenPathsOf(runtime.config)) {
    const places = runtime.renamedHiddenPaths(entry);
    if (places.length === 0) continue;
    report.warn(
      `Hidden "${entry}" was renamed, and stays hidden as:`,
      "Put the new name in hiddenPaths.",
      places,
    );
  }
  if (idle.length > 0) {
    report.warn(
      "These hiddenPaths hide nothing that exists now:",
      "Give paths from the top of the vault.",
      idle,
    );
  }
}

/** Lists the hidden files that have gone, also for entries that only a client's own settings name. */
export function checkMissing(report: Report, runtime: Runtime, forget: boolean): void {
  const configured = hiddenPathsOf(runtime.config);
  for (const [name, root] of Object.entries(runtime.config.vaults)) {
    const { hidden, catalogue } = runtime.vault(name);
    for (const [entry, paths] of hidden.missing()) {
      const items = paths.map((path) => {
        const namesakes = catalogue.named(nameOf(path).toLowerCase());
        return namesakes.length > 0 ? `${path} (perhaps now ${namesakes.slice(0, 3).join(" or ")})` : path;
      });
      const finding = `These files of hidden "${entry}" are gone, so a client with that entry is served nothing:`;
      const remedy = `If they moved and must stay hidden, add their new place to hiddenPaths and restart the client. Then, or if they were deleted, run: mynote-mcp doctor --forget-missing --vault "${root}"`;
      if (forget) {
        hidden.forget(entry, paths);
        report.ok(`Hidden "${entry}" no longer looks for:`, items);
      } else if (configured.includes(entry)) report.fault(finding, remedy, items);
      else report.warn(finding, `This shell's settings do not have that entry. ${remedy}`, items);
    }
  }
}

export function canWrite(session: Session): boolean {
  return session.toolNames().length > session.toolNames("read").length;
}

function policyOf(runtime: Runtime, client: string | undefined): string {
  const session = runtime.connect({ client, local: true, stateless: true });
  const { writePaths, hideSecrets, scan } = session.vault().options;
  const tools = session.toolNames().length;
  const hidden = session.policy.hiddenPaths.map((entry) => `"${entry}"`);
  if (scan === "root") hidden.push("notes in folders");
  if (hideSecrets) hidden.push("secrets");
  const places = writePaths
    ? writePaths.map((entry) => `in "${entry}"`).join(", ") || "nowhere"
    : "everywhere";
  const { covers, over, scripts } = session.policy.approval;
  const waits = [covers && "in approvePaths", over < Infinity && `over ${counted(over, "file")}`].filter(
    Boolean,
  );
  const asks = `${waits.length > 0 ? `, asks first ${waits.join(" and ")}` : ""}${scripts ? "" : ", trusts scripts"}`;
  const access = canWrite(session) ? `writes ${places}${asks}` : "read-only";
  return `${access}; hides ${hidden.join(", ") || "nothing"}; ${counted(tools, "tool")}`;
}
