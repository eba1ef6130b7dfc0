// Where a vault files its notes and keeps their tags. The handshake needs this, so it reads only a sample.
import { getOrAdd } from "../base/collections.ts";
import { orNothing } from "../base/errors.ts";
import { tidyPath, titleOf } from "../base/paths.ts";
import { parseNoteName } from "../base/stamped-names.ts";
import { findFrontmatter, findTagLine, hasTagsKey } from "../markdown/head.ts";
import { maskSecrets } from "../markdown/secrets.ts";
import { kindOf } from "./files.ts";
import type { Gate } from "./gate.ts";
import type { OpenVault } from "./open.ts";
import { exclusionTest, newFileFolder, parseSetting } from "./settings.ts";
import type { VaultOptions } from "./types.ts";

const MAX_FOLDERS = 24;
const MAX_ROOT_ENTRIES = 160;
const MAX_FOLDER_ENTRIES = 12;
const MAX_NOTES_READ = 24;
const MAX_SAMPLED_NOTE_BYTES = 64_000;
/** For a slow drive. */
const MAX_SAMPLING_MS = 200;
const FRESH_MS = 60_000;
/** The fewest notes that count as a habit. */
const HABIT = 3;

interface Habits extends Pick<VaultOptions, "tagStyle" | "filesByFolder" | "namesByTitle"> {
  /** The vault keeps notes at its root that are named as we name them. */
  readonly stampsAtRoot: boolean;
}

/** By the policy's view, so that no answer depends on a hidden file. */
const seen = new WeakMap<OpenVault, Map<string, { habits: Habits; at: number }>>();

export function habitsOf(gate: Gate): Habits {
  const views = getOrAdd(seen, gate.shared, () => new Map());
  const last = views.get(gate.policy.viewKey);
  if (last && performance.now() - last.at < FRESH_MS) return last.habits;
  const habits = sampleHabits(gate);
  views.set(gate.policy.viewKey, { habits, at: performance.now() });
  return habits;
}

export function tagStyleOf(gate: Gate): VaultOptions["tagStyle"] {
  return gate.shared.config.tagStyle ?? habitsOf(gate).tagStyle;
}

export function notesDirOf(gate: Gate): string {
  const configured = gate.shared.config.notesDir;
  const folder =
    configured === undefined ? newFileFolder(appSettingsOf(gate)) : tidyPath(configured.normalize("NFC"));
  if (folder === "" || gate.policy.isHidden(`${folder}/Note.md`) || !orNothing(() => gate.locate(folder)))
    return "";
  return configured === undefined && habitsOf(gate).stampsAtRoot ? "" : folder;
}

function appSettingsOf({ store }: Gate): unknown {
  return orNothing(() => parseSetting("app.json", store.readSetting("app.json")));
}

/**
 * Stops as soon as the answers are plain, which in most vaults takes a few folders and notes. What cannot be read is
 * passed over, since the scan reports it.
 */
function sampleHabits(gate: Gate): Habits {
  const until = performance.now() + MAX_SAMPLING_MS;
  const isExcluded = exclusionTest(appSettingsOf(gate));
  const counts = (path: string, isFolder: boolean): boolean =>
    (isFolder || kindOf(path) === "note") &&
    !gate.policy.isHidden(path) &&
    !isExcluded(isFolder ? `${path}/` : path);
  const folders: string[] = [];
  const notesIn = (folder: string, limit: number): string[] => {
    const found =
      performance.now() < until ? orNothing(() => gate.store.peek(folder, limit, counts)) : undefined;
    folders.push(...(found?.folders ?? []));
    return found?.files ?? [];
  };
  const votes = { line: 0, frontmatter: 0, untaggedFrontmatter: 0, none: 0 };
  const read = new Set<string>();
  const isPlain = (): boolean => Math.abs(votes.line - votes.frontmatter) > HABIT;
  const vote = (paths: readonly string[]): void => {
    for (const path of paths) {
      if (isPlain() || read.size === MAX_NOTES_READ || performance.now() > until) return;
      if (read.size < read.add(path).size) votes[orNothing(() => tagPlaceIn(gate, path)) ?? "none"]++;
    }
  };

  const atRoot = notesIn("", MAX_ROOT_ENTRIES);
  const stamped = atRoot.filter((path) => parseNoteName(titleOf(path))?.time);
  // They come first, since such a vault's older notes may still have frontmatter.
  vote(stamped.slice(-2 * HABIT));
  const stampsHaveLines = votes.line > votes.frontmatter;
  const inFolders: string[] = [];
  const isFlat = atRoot.length > MAX_ROOT_ENTRIES / 2;
  const filesByFolder = (): boolean =>
    !isFlat && inFolders.length >= Math.max(HABIT, atRoot.length + 1, 4 * stamped.length);
  for (let index = 0; index < Math.min(folders.length, MAX_FOLDERS); index++) {
    if (isPlain() && (isFlat || filesByFolder())) break;
    const paths = notesIn(folders[index]!, MAX_FOLDER_ENTRIES + atRoot.length);
    inFolders.push(...paths);
    // Few from each, so that no single folder decides.
    vote(paths.slice(0, 2));
  }
  vote([...atRoot, ...inFolders]);

  const stampsAtRoot = stamped.length >= HABIT || 2 * stamped.length > atRoot.length + inFolders.length;
  const forFrontmatter =
    votes.frontmatter + (votes.line === 0 && !stampsAtRoot ? votes.untaggedFrontmatter : 0);
  const usesFrontmatter =
    !(stampsAtRoot && stampsHaveLines) && forFrontmatter >= HABIT && forFrontmatter > votes.line;
  const titled = [...atRoot, ...inFolders].filter((path) => !parseNoteName(titleOf(path)));
  const namesByTitle = !stampsAtRoot && titled.length >= Math.max(HABIT, 4 * stamped.length);
  return {
    stampsAtRoot,
    namesByTitle,
    tagStyle: usesFrontmatter ? "frontmatter" : "line",
    filesByFolder: filesByFolder(),
  };
}

function tagPlaceIn(
  { store, shared }: Gate,
  path: string,
): "line" | "frontmatter" | "untaggedFrontmatter" | undefined {
  const raw = store.read(path, MAX_SAMPLED_NOTE_BYTES).bytes.toString();
  const text = shared.config.hideSecrets ? maskSecrets(raw, "note").text : raw;
  const frontmatter = findFrontmatter(text);
  if (findTagLine(text, frontmatter)) return "line";
  return frontmatter && (hasTagsKey({ text, frontmatter }) ? "frontmatter" : "untaggedFrontmatter");
}
