import { MynoteError } from "../base/errors.ts";
import { findFrontmatter } from "./head.ts";
import { placeholder, PLACEHOLDER } from "./placeholder.ts";
import { readYaml } from "./properties.ts";
import { findSecrets, IN_CODE, type Secret } from "./secret-spans.ts";
import { applySplices, NONE } from "./spans.ts";
import type { Masked, Span, TextKind } from "./types.ts";

export { findSecrets };

/** An edit is judged with these in place of the secrets, so that the verdict tells nothing about their text. */
const STAND_INS = { highlight: "==x==", callout: "> [!secret]" } as const;

const STRAY_MARKS =
  "An unpaired ==, backtick, $ or < near a secret could expose it. " +
  "Put it in code or in another paragraph, and leave a space before each placeholder.";

interface Hidden {
  readonly id: string;
  readonly kind: Secret["kind"];
  readonly text: string;
}

/** A placeholder in a masked text. */
interface Use extends Span {
  readonly secret: Hidden;
}

/** Replaces each `==highlight==` and `[!secret]` callout, however many lines it has, with one `[SECRET:N]`. */
export function maskSecrets(text: string, kind: TextKind): Masked {
  const spans = findSecrets(text, kind);
  if (spans.length === 0)
    return { text, secrets: NONE, restore: (edited) => restore(edited, text, NONE, kind) };
  // A placeholder that is plain text in the note keeps its number, and no secret gets that one.
  const visible = applySplices(
    text,
    spans.map((span) => ({ ...span, text: " " })),
  );
  const taken = idsIn(visible);
  let number = 0;
  const hidden = spans.map((span): Hidden => {
    while (taken.has(String(++number)));
    return { id: String(number), kind: span.kind, text: text.slice(span.start, span.end) };
  });
  const masked = applySplices(
    text,
    spans.map((span, index) => ({ ...span, text: placeholder(hidden[index]!.id) })),
  );
  return {
    text: masked,
    secrets: hidden.map((secret) => secret.text),
    restore: (edited) => restore(edited, masked, hidden, kind),
  };
}

function restore(edited: string, masked: string, hidden: readonly Hidden[], kind: TextKind): string {
  const original = usesIn(masked, hidden);
  if (edited === masked) return fill(masked, original, (secret) => secret.text).text;
  const uses = usesIn(edited, hidden);
  checkIds(edited, masked, hidden, uses);
  if (kind === "note" && uses.length > 0) checkQuoting(edited, masked, hidden);
  const before = tryOut(masked, original, kind, standIn);
  // Where unpaired marks make even the unedited note depend on a secret's text, only the real text can decide.
  if (before.exact) checkPlaces(tryOut(edited, uses, kind, standIn), before);

  let result = tryOut(edited, uses, kind, (secret) => secret.text);
  if (!result.exact) {
    // A highlight of several lines went where its line breaks cannot, such as a heading. Refusing would tell that
    // it has several lines, so they are joined.
    const { found } = result;
    result = tryOut(edited, uses, kind, (secret) =>
      found.has(secret) || secret.kind === "callout" ? secret.text : joinLines(secret.text),
    );
  }
  if (!result.exact) throw refusal(STRAY_MARKS);
  return result.text;
}

function checkIds(edited: string, masked: string, hidden: readonly Hidden[], uses: readonly Use[]): void {
  const counts = new Map(hidden.map(({ id }) => [id, 0]));
  for (const { secret } of uses) counts.set(secret.id, counts.get(secret.id)! + 1);
  const known = idsIn(masked);
  const faults = Object.entries({
    missing: [...counts.keys()].filter((id) => counts.get(id) === 0),
    repeated: [...counts.keys()].filter((id) => counts.get(id)! > 1),
    unknown: [...idsIn(edited)].filter((id) => !known.has(id)),
  })
    .filter(([, ids]) => ids.length > 0)
    .map(([fault, ids]) => [fault, ids.slice(0, 20).map(placeholder)] as const);
  if (faults.length === 0) return;
  const summary = faults.map(([fault, placeholders]) => `${fault}: ${placeholders.join(", ")}`).join("; ");
  throw refusal(
    `Each of this file's [SECRET:N] placeholders must stay exactly once, in any order (${summary}). ` +
      "Secrets are added and removed in Obsidian.",
    Object.fromEntries(faults),
  );
}

/** A secret may hold a quote or a colon, so its property stays valid YAML only within the quotes that it had. */
function checkQuoting(edited: string, masked: string, hidden: readonly Hidden[]): void {
  const before = quotesAround(masked);
  const after = before && quotesAround(edited);
  const moved = hidden.find(({ id }) => after?.has(id) && after.get(id) !== before!.get(id));
  if (!moved) return;
  throw refusal(
    `${placeholder(moved.id)} could make the frontmatter invalid there. A secret cannot be moved into a property, ` +
      "and one that is in a property must keep its quotes, or stay without any.",
  );
}

/** The quote around each placeholder of the properties; undefined when they are invalid. */
function quotesAround(masked: string): Map<string, string> | undefined {
  const frontmatter = findFrontmatter(masked);
  if (!frontmatter || !masked.slice(0, frontmatter.end).includes("[SECRET:")) return new Map();
  const { strings, problem } = readYaml(masked, frontmatter);
  if (problem) return undefined;
  return new Map(strings.flatMap(({ value, quote }) => [...idsIn(value)].map((id) => [id, quote] as const)));
}

function checkPlaces(after: Trial, before: Trial): void {
  for (const { secret } of after.places) {
    const name = placeholder(secret.id);
    const setting = after.found.get(secret)?.setting;
    const settingBefore = before.found.get(secret)?.setting;
    if (secret.kind === "callout" && (setting === undefined || setting !== settingBefore)) {
      throw refusal(
        `${name} is a callout. Keep it alone on its line, out of code, at the same depth of lists and quotes, ` +
          "and with a blank line between it and any text below.",
      );
    }
    if (setting === undefined || (setting.startsWith(IN_CODE) && !settingBefore?.startsWith(IN_CODE))) {
      throw refusal(
        `${name} would no longer be hidden as it is. Keep it out of code and away from any = or ==.`,
      );
    }
    if (setting !== "" && setting !== settingBefore) throw refusal(STRAY_MARKS);
  }
  if (!after.exact) {
    throw refusal(
      "The edit would add a secret (==text== or a [!secret] callout), and secrets are added in Obsidian. " +
        "Use **bold** for emphasis, and put comparisons in code or write them as a == b.",
    );
  }
}

interface Trial {
  readonly text: string;
  readonly places: readonly Use[];
  /** The secrets that masking the text would find again, whole and no more. */
  readonly found: ReadonlyMap<Hidden, Secret>;
  /** It would find all of them, and no other. */
  readonly exact: boolean;
}

function tryOut(
  masked: string,
  uses: readonly Use[],
  kind: TextKind,
  textOf: (secret: Hidden) => string,
): Trial {
  const { text, places } = fill(masked, uses, textOf);
  const byStart = new Map(findSecrets(text, kind).map((secret) => [secret.start, secret]));
  const found = new Map<Hidden, Secret>();
  for (const { start, end, secret } of places) {
    const match = byStart.get(start);
    if (match?.end === end) found.set(secret, match);
  }
  return { text, places, found, exact: found.size === places.length && found.size === byStart.size };
}

/** Replaces placeholders, and says where the replacements lie. */
function fill(
  masked: string,
  uses: readonly Use[],
  textOf: (secret: Hidden) => string,
): Pick<Trial, "text" | "places"> {
  const splices = uses.map((use) => ({ ...use, text: textOf(use.secret) }));
  let growth = 0;
  const places = splices.map(({ start, end, secret, text }) => {
    const place = { start: start + growth, end: start + growth + text.length, secret };
    growth += text.length - (end - start);
    return place;
  });
  return { text: applySplices(masked, splices), places };
}

function usesIn(masked: string, hidden: readonly Hidden[]): Use[] {
  const byId = new Map(hidden.map((secret) => [secret.id, secret]));
  return [...masked.matchAll(PLACEHOLDER)].flatMap(({ 0: written, 1: id, index }) => {
    const secret = byId.get(id!);
    return secret ? [{ start: index, end: index + written.length, secret }] : [];
  });
}

function idsIn(text: string): Set<string> {
  return new Set(Array.from(text.matchAll(PLACEHOLDER), ([, id]) => id!));
}

function standIn({ kind }: Hidden): string {
  return STAND_INS[kind];
}

function joinLines(text: string): string {
  return text.replace(/[\r\n]+[ \t>]*/g, " ");
}

function refusal(message: string, details?: Record<string, unknown>): MynoteError {
  return new MynoteError("SECRET_CHANGED", message, details);
}
