import { accessSync, constants, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { hasCode, messageOf } from "../../core/base/errors.ts";
import { counted } from "../../core/base/text.ts";
import { nearestExisting } from "../../core/config/folders.ts";
import type { Config } from "../../core/config/schema.ts";
import type { Runtime, Session } from "../../core/runtime/runtime.ts";
import type { Vault } from "../../core/runtime/handle.ts";
import { checkDrive, checkSync } from "./drives.ts";
import { canWrite } from "./policy.ts";
import type { Report } from "./report.ts";

const ACCESS =
  "Check its owner and mode. On macOS, grant access under Privacy & Security > Files and Folders.";

export async function checkVaults(
  report: Report,
  config: Config,
  session: Session,
  runtime: Runtime,
): Promise<void> {
  const tools = [undefined, ...Object.keys(runtime.config.clients)].flatMap((client) => {
    const own = runtime.connect({ client, local: true, stateless: true });
    return canWrite(own) ? own.toolNames() : [];
  });
  const writes = canWrite(session);
  for (const [name, root] of Object.entries(config.vaults)) {
    try {
      accessSync(root, constants.R_OK | constants.X_OK);
      await checkNotes(report, session.vault(name), `${name}: ${root}`);
      checkDrive(report, root);
      await checkSync(report, root, session.vault(name), tools);
    } catch (error) {
      if (hasCode(error, "HIDDEN_FILES_MISSING"))
        report.warn(`${root} is not served, so it was not checked.`, "See Policy, below.");
      else report.fault(`${root} cannot be read: ${messageOf(error)}`, ACCESS);
      continue;
    }
    for (const { folder, lines } of runtime.vault(name).store.unrestored()) {
      report.warn(
        "A change was interrupted, and these files could not be put back. Their links may be broken:",
        `The whole list and the earlier versions are in ${folder}. Run \`mynote-mcp check\`, copy back what you need, and delete that folder.`,
        lines,
      );
    }
    if (writes && !isWritable(root)) {
      report.fault(`${root} cannot be written.`, `${ACCESS} Or use --read-only.`);
    }
    if (!existsSync(join(root, ".obsidian"))) {
      report.warn(
        `${root} has no .obsidian folder, so Obsidian's settings for daily notes and attachments do not apply.`,
        "That is fine for a mirror or a plain folder. Otherwise give the vault's top folder.",
      );
    }
  }
  if (!writes) report.ok("No tool that writes is on.");
  else if (isWritable(config.stateDir)) report.ok(`The undo journal is kept in ${config.stateDir}`);
  else {
    const finding = `${config.stateDir} cannot be written, and no note is changed without the undo journal.`;
    report.fault(finding, "Check its owner and mode, or set stateDir.");
  }
}

async function checkNotes(report: Report, vault: Vault, title: string): Promise<void> {
  const [files, unreadable] = await Promise.all([vault.list({ withExcluded: true }), vault.unreadable()]);
  const notes = files.filter((file) => file.kind === "note");
  report.ok(
    `${title} (${counted(notes.length, "note")}, ${counted(files.length - notes.length, "other file")})`,
  );

  const list = (items: string[], what: string, remedy: string): void => {
    if (items.length > 0) report.warn(`${what} (${items.length}):`, remedy, items.sort());
  };
  list(
    unreadable.map(({ path, reason }) => `${path}: ${reason}`),
    "Unreadable, so left out of searches",
    "Check their permissions. For notes in the cloud, have the vault's folder kept on this device. Until then, moves may be refused.",
  );
  list(
    notes.filter((note) => !note.isUtf8).map((note) => note.path),
    "Not UTF-8, so refused for editing",
    "Save each as UTF-8, for example with: iconv -f CP932 -t UTF-8",
  );
  list(
    notes.flatMap(({ path, parsed: { yamlProblem } }) =>
      yamlProblem ? [`${path}:${yamlProblem.line}: ${yamlProblem.message}`] : [],
    ),
    "Invalid YAML, so their properties are ignored",
    'Mend the frontmatter. A value that holds ": " or starts with [, { or @ needs quotes.',
  );
}

/** A folder that is yet to be made is judged by the one that would hold it. */
function isWritable(folder: string): boolean {
  try {
    const place = nearestExisting(folder);
    accessSync(place, constants.W_OK);
    return statSync(place).isDirectory();
  } catch {
    return false;
  }
}
