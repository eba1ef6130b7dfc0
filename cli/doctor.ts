import { messageOf, MynoteError } from "../core/base/errors.ts";
import { counted } from "../core/base/text.ts";
import { hasVault } from "../core/config/folders.ts";
import { resolveConfig } from "../core/config/resolve.ts";
import type { Config } from "../core/config/schema.ts";
import { packageRoot, VERSION } from "../core/package.ts";
import type { Runtime, Session } from "../core/runtime/runtime.ts";
import { MeaningIndex } from "../core/search/meaning.ts";
import { builtins } from "../tools/_index.ts";
import type { Launch } from "../transports/bridge/hello.ts";
import type { Flags, Invocation } from "./_commands.ts";
import { checkClients } from "./_doctor/clients.ts";
import { checkNetwork } from "./_doctor/network.ts";
import { checkMissing, checkPolicies } from "./_doctor/policy.ts";
import { Report } from "./_doctor/report.ts";
import { checkSettings } from "./_doctor/settings.ts";
import { checkVaults } from "./_doctor/vaults.ts";
import { knownVaults } from "./_find-vault.ts";
import { loadLaunch } from "./_launch.ts";
import { withSession } from "./_runtime.ts";

/** Checks everything that the server needs, and fails only for what stops it from working. */
export async function run({ flags, output }: Invocation): Promise<number> {
  const { bun, deno, node } = process.versions;
  const runtime = (bun && `Bun ${bun}`) ?? (deno && `Deno ${deno}`) ?? `Node ${node}`;
  output.write(`mynote-mcp ${VERSION} on ${runtime}, in ${packageRoot}\n`);
  const report = new Report(output);

  report.section("Clients");
  const isRegistered = checkClients(report);
  report.section("Settings");
  const checked = await loadChecked(report, flags, isRegistered);
  if (checked) {
    await checkRuntime(report, checked.launch, checked.config, flags);
    report.section("Port");
    await checkNetwork(report, checked.config, checked.launch);
  }
  output.write(`\n${counted(report.faults, "fault")}, ${counted(report.warnings, "warning")}.\n`);
  return report.faults > 0 ? 1 : 0;
}

async function loadChecked(
  report: Report,
  flags: Flags,
  isRegistered: boolean,
): Promise<{ launch: Launch; config: Config } | undefined> {
  try {
    const launch = await loadLaunch(flags);
    const known = hasVault(launch.input) ? [] : [...knownVaults()];
    if (known.length === 1) {
      const [vault, source] = known[0]!;
      report.ok(`No vault is set here, so --vault is the one that ${source}.`);
      return await loadChecked(report, { ...flags, vault }, false);
    }
    checkSettings(report, flags, launch);
    if (hasVault(launch.input)) return { launch, config: resolveConfig(launch.input) };
    const paths = known.map(([path]) => `"${path}"`).join(", ");
    const remedy = `Pass --vault, or set MYNOTE_VAULT_PATH. Vaults on this computer: ${paths || "none found"}.`;
    // A client's entry can bring its own.
    if (isRegistered) report.warn("No vault is configured in this shell, so none was checked.", remedy);
    else report.fault("No vault is configured.", remedy);
  } catch (error) {
    report.fault(messageOf(error), "Mend this, and run `mynote-mcp doctor` again to check the rest.");
  }
  return undefined;
}

async function checkRuntime(report: Report, launch: Launch, config: Config, flags: Flags): Promise<void> {
  const vaults = async (session: Session, runtime: Runtime): Promise<void> => {
    const forgets = flags["forget-missing"] === true;
    report.section("Vault");
    if (forgets) checkMissing(report, runtime, true);
    await checkVaults(report, config, session, runtime);
    await checkEmbeddings(report, session);
    report.section("Policy");
    await checkPolicies(report, launch, runtime);
    if (!forgets) checkMissing(report, runtime, false);
  };
  report.section("Tools and plugins");
  try {
    await withSession(launch, (session, runtime) => {
      const builtIn = new Set<string>(Object.values(builtins).map(({ tool }) => tool.name));
      const names = session.toolNames();
      const own = names.filter((name) => !builtIn.has(name)).join(", ") || "none";
      report.ok(`${counted(names.length, "tool")} on. Your own: ${own}`);
      report.ok(`Tools of your own load from ${config.toolFolders.join(", ")}`);
      return vaults(session, runtime);
    });
  } catch (error) {
    report.fault(messageOf(error), "Mend or remove it: the server does not start with it.");
    const input = { ...launch.input, plugins: [], toolFolders: [], toolsets: undefined, clients: {} };
    // This fails only for a tool in the package's own folder, which has just been reported.
    await withSession({ input }, vaults).catch(() => {});
  }
}

/** Sends one word, and none of the vault's text. */
async function checkEmbeddings(report: Report, session: Session): Promise<void> {
  const vault = session.vault();
  if (!vault.embeddings) return;
  try {
    const { length } = await vault.embeddings.ofQuery("test");
    const index = await vault.index(MeaningIndex);
    await index.load(vault.embeddings);
    const { done, total } = index.progress;
    report.ok(
      `The embedding server gives vectors of ${length} numbers. ${done} of ${counted(total, "note")} are embedded.`,
    );
  } catch (error) {
    const { said = "" } = error instanceof MynoteError ? (error.details as { said?: string }) : {};
    report.warn(
      `${messageOf(error)} ${said}`,
      "Search uses words alone until it answers. Start it, or mend `embeddings`.",
    );
  }
}
