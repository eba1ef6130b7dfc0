import { clip, jsonBytes, listTags, localDateTime, type Vault, type VaultFile, within } from "mynote-mcp";
import { fittingEnd, sample, sampleRecord, unlessEmpty } from "mynote-mcp/unstable";
import { FileOrder, subfolders } from "./_files.ts";
import { defineVaultWide } from "./_lists.ts";

/** Each list has its own share of the reply, so the size of the vault does not matter. */
const BYTES = {
  folders: 520,
  tags: 220,
  properties: 180,
  bases: 130,
  recent: 330,
  writable: 200,
  rules: 2400,
};
const DESCRIPTION_LENGTH = 60;
const SETTING_LENGTH = 100;
const RULE_FILES = ["AGENTS.md", "CLAUDE.md"];
const RECENT_NOTES = 5;

/** The start of the owner's rules for agents, which one that runs in another folder is never shown. */
async function ownerRules(vault: Vault) {
  const rules: { path: string; text: string; truncated?: true }[] = [];
  let room = BYTES.rules;
  for (const name of RULE_FILES) {
    const file = await vault.file(name).catch(() => undefined);
    const whole = file?.kind === "note" ? file.body.trim() : "";
    const text = whole.slice(0, fittingEnd(whole, { start: 0, end: whole.length }, room));
    if (text === "" || rules.some((other) => other.text.startsWith(text))) continue;
    rules.push({ path: file!.path, text, truncated: text !== whole || undefined });
    room = Math.max(room - jsonBytes(text), BYTES.rules / 4);
  }
  return unlessEmpty(rules);
}

export default defineVaultWide({
  name: "vault_overview",
  description:
    "Start here: how the Obsidian vault is organized. Folders, tags, properties, templates, plugins, bases, daily notes, the owner's rules and what you may write.",
  toolset: "explore",
  effect: "read",
  instructions: "vault_overview shows how the vault is laid out.",
  input: {},
  async run(_args, { vault }) {
    const { name, readOnly, writePaths, hideSecrets, notesDir, tagStyle } = vault.options;
    const folders = await subfolders(vault, "", await vault.descriptions(), DESCRIPTION_LENGTH);
    const tags = (await listTags(vault)).map(({ tag, count }): [string, number] => [tag, count]);
    const properties = await vault.propertyCounts();
    const byKind: Record<VaultFile["kind"], VaultFile[]> = { note: [], attachment: [], canvas: [], base: [] };
    const order = await vault.index(FileOrder);
    await order.prepare("modified");
    const excluded: VaultFile[] = [];
    for (const file of order.sorted("modified")) {
      if (file.excluded) excluded.push(file);
      else byKind[file.kind].push(file);
    }
    const recent = byKind.note
      .slice(0, RECENT_NOTES)
      .map(({ path, mtimeMs }) => ({ path, modified: localDateTime(mtimeMs) }));
    return {
      vault: name,
      interrupted: vault.interrupted(),
      ownerRules: await ownerRules(vault),
      notes: byKind.note.length,
      attachments: byKind.attachment.length || undefined,
      canvases: byKind.canvas.length || undefined,
      excluded: excluded.length || undefined,
      folders: sample(folders, BYTES.folders),
      tags: sampleRecord(tags, BYTES.tags),
      properties: sampleRecord(properties, BYTES.properties),
      bases: sample(byKind.base.map((base) => base.name).sort(), BYTES.bases),
      notesDir: clip(notesDir, SETTING_LENGTH) || undefined,
      tagStyle,
      ...(await vault.conventions()),
      recent: unlessEmpty(within(recent, BYTES.recent)),
      writable: readOnly
        ? "nothing"
        : writePaths
          ? (sample(writePaths, BYTES.writable) ?? "nothing")
          : "everything",
      secretsHidden: hideSecrets || undefined,
    };
  },
});
