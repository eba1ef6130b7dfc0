// Where a vault files its notes and keeps their tags. The handshake needs this, so it takes a glance and not a scan.
import { tidyPath, titleOf } from "../base/paths.ts";
import { parseNoteName } from "../base/stamped-names.ts";
import { hasTagsKey } from "../markdown/head.ts";
import { parseNote } from "../markdown/parse.ts";
import { decode, kindOf } from "./files.ts";
import type { Gate } from "./gate.ts";
import type { OpenVault } from "./open.ts";
import { exclusionTest, parseSetting } from "./scanner.ts";
import type { VaultOptions } from "./types.ts";

const MAX_FOLDERS = 24;
const MAX_ENTRIES = 200;
const MAX_NOTES_READ = 24;
const MAX_NOTE_BYTES = 64_000;
/** For a slow drive. */
const MAX_GLANCE_MS = 200;
const FRESH_MS = 60_000;
/** Fewer notes are no habit. */
const HABIT = 3;

interface Habits extends Pick<VaultOptions, "tagStyle" | "filesByFolder"> {
  /** The vault keeps notes at its root that are named as we name them. */
  readonly stampsAtRoot: boolean;
}

/** By the policy's view, so that no answer depends on a hidden file. */
const seen = new WeakMap<OpenVault, Map<string, { habits: Habits; at: number }>>();

export function habitsOf(gate: Gate): Habits {
  const views = seen.get(gate.vault) ?? new Map<string, { habits: Habits; at: number }>();
  seen.set(gate.vault, views);
  const last = views.get(gate.policy.viewKey);
  if (last && performance.now() - last.at < FRESH_MS) return last.habits;
  const habits = glance(gate);
  views.set(gate.policy.viewKey, { habits, at: performance.now() });
  return habits;
}

/** Obsidian's "Default location for new notes". With no note open, "the current folder" is the root. */
export function newFileFolder(appSettings: unknown): string {
  const { newFileLocation, newFileFolderPath: path } = Object(appSettings) as Record<string, unknown>;
  return newFileLocation === "folder" && typeof path === "string"
    ? tidyPath(path.trim().normalize("NFC"))
    : "";
}

export function tagStyleOf(gate: Gate): VaultOptions["tagStyle"] {
  return gate.vault.config.tagStyle ?? habitsOf(gate).tagStyle;
}

export function notesDirOf(gate: Gate): string {
  const configured = gate.vault.config.notesDir;
  const folder =
    configured === undefined ? newFileFolder(appSettingsOf(gate)) : tidyPath(configured.normalize("NFC"));
  if (folder === "" || gate.policy.isHidden(`${folder}/Note.md`) || !orNothing(() => gate.locate(folder)))
    return "";
  return configured === undefined && habitsOf(gate).stampsAtRoot ? "" : folder;
}

/** What cannot be read shows no habit. The scan reports it. */
function orNothing<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function appSettingsOf({ store }: Gate): unknown {
  return orNothing(() => parseSetting("app.json", store.readSetting("app.json")));
}

function glance(gate: Gate): Habits {
  const until = performance.now() + MAX_GLANCE_MS;
  const isExcluded = exclusionTest(appSettingsOf(gate));
  const counts = (path: string, isFolder: boolean): boolean =>
    (isFolder || kindOf(path) === "note") &&
    !gate.policy.isHidden(path) &&
    !isExcluded(isFolder ? `${path}/` : path);
  const folders = [""];
  const lists: string[][] = [];
  while (folders.length > 0 && lists.length < MAX_FOLDERS && performance.now() < until) {
    const found = orNothing(() => gate.store.peek(folders.shift()!, MAX_ENTRIES, counts));
    lists.push(found?.files ?? []);
    folders.push(...(found?.folders ?? []));
  }
  const [atRoot = [], ...below] = lists;
  const inFolders = below.flat().length;
  const stamped = atRoot.filter((path) => parseNoteName(titleOf(path))?.time);
  const stampsAtRoot = stamped.length >= HABIT || 2 * stamped.length > atRoot.length + inFolders;

  const vote = (paths: readonly string[]): Record<VaultOptions["tagStyle"], number> => {
    const votes = { line: 0, frontmatter: 0 };
    for (const path of paths.slice(0, MAX_NOTES_READ)) {
      const style = performance.now() < until ? orNothing(() => styleOfNote(gate, path)) : undefined;
      if (style) votes[style]++;
    }
    return votes;
  };
  // Such a vault's older notes may still have frontmatter.
  const ofStamped = vote(stampsAtRoot ? stamped : []);
  // One note from each folder in turn, so that no single folder decides.
  const inTurn = lists
    .flatMap((paths) => paths.map((path, turn) => ({ path, turn })))
    .sort((a, b) => a.turn - b.turn);
  const { line, frontmatter } =
    ofStamped.line > ofStamped.frontmatter ? ofStamped : vote(inTurn.map(({ path }) => path));
  const isRootCut = atRoot.length > MAX_ENTRIES / 2;
  return {
    stampsAtRoot,
    tagStyle: frontmatter >= HABIT && frontmatter > line ? "frontmatter" : "line",
    filesByFolder:
      !isRootCut && inFolders >= HABIT && inFolders > atRoot.length && stamped.length * 4 < inFolders,
  };
}

function styleOfNote({ store, vault }: Gate, path: string): VaultOptions["tagStyle"] | undefined {
  const { hideSecrets } = vault.config;
  const { file } = decode(path, "note", store.read(path, MAX_NOTE_BYTES), { hideSecrets, excluded: false });
  const parsed = parseNote(file.text);
  if (parsed.tagLine) return "line";
  return hasTagsKey(parsed) ? "frontmatter" : undefined;
}
