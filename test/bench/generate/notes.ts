import { type Random, seeded } from "../../support/random.ts";
import { english, japanese, type Language, zipf } from "./language.ts";

const MEDIAN_BYTES = 1800;
const LARGEST_BYTES = 400_000;
const NOTES_PER_FOLDER = 80;
const DAY_MS = 86_400_000;
const LAST_DAY = Date.UTC(2026, 0, 1);
const DAYS = 3650;

export interface GeneratedNote {
  path: string;
  text: string;
  modified: Date;
}

interface Plan {
  title: string;
  folder: string;
  language: Language;
  date: Date;
}

/** What the notes of one vault have in common. */
interface World {
  random: Random;
  english: Language;
  plans: Plan[];
  tags: string[];
}

const dayOf = (date: Date) => date.toISOString().slice(0, 10);

/** A vault of mixed Japanese and English. The same count and seed give the same bytes. */
export function* generateNotes(count: number, seed = 1): Generator<GeneratedNote> {
  const random = seeded(seed);
  const languages = [english(random), japanese(random)];
  const word = () => random.pick(languages).word();
  const tags = Array.from({ length: 20 + Math.ceil(6 * Math.sqrt(count)) }, () =>
    random.chance(0.25) ? `${word()}/${word()}` : word(),
  );
  const plans = planNotes(random, languages, count);
  const world = { random, english: languages[0], plans, tags };
  for (const plan of plans) {
    yield { path: `${plan.folder}${plan.title}.md`, text: writeNote(world, plan), modified: plan.date };
  }
}

/** Names come first, so that a note can link to any other. */
function planNotes(random: Random, languages: Language[], count: number): Plan[] {
  const taken = new Set<string>();
  const unique = (make: () => string): string => {
    const name = make();
    if (taken.has(name.toLowerCase())) return unique(make);
    taken.add(name.toLowerCase());
    return name;
  };
  const phrase = (language: Language, most: number) => language.phrase(random.some(1, most, language.word));

  const folders = ["Inbox/", "", "Projects/", "資料/", "Areas/", "読書/", "Archive/"];
  while (folders.length < count / NOTES_PER_FOLDER) {
    const parent = folders[zipf(random, folders.length)];
    folders.push(`${parent}${unique(() => phrase(random.pick(languages), 2))}/`);
  }
  return Array.from({ length: count }, () => {
    const language = random.pick(languages);
    const date = new Date(LAST_DAY - random.int(0, DAYS) * DAY_MS);
    if (random.chance(0.1) && !taken.has(dayOf(date))) {
      return { language, date, title: unique(() => dayOf(date)), folder: `Daily/${date.getUTCFullYear()}/` };
    }
    const stamp = random.chance(0.15) ? ` ${dayOf(date)} ${random.int(10, 23)}${random.int(10, 59)}` : "";
    const title = unique(() => phrase(language, 4) + stamp);
    return { language, date, title, folder: folders[zipf(random, folders.length, 10)] };
  });
}

function writeNote({ random, english, plans, tags }: World, { language, date }: Plan): string {
  // A real note keeps coming back to its own subject.
  const subject = random.some(4, 10, language.word);
  const word = () => {
    const kind = random.next();
    return kind < 0.15 ? random.pick(subject) : kind < 0.18 ? english.word() : language.word();
  };
  const phrase = () => language.phrase(random.some(1, 3, word));
  const tag = () => tags[zipf(random, tags.length)];
  const link = () => {
    if (random.chance(0.05)) return `[[${phrase()}]]`;
    const { title } = random.chance(0.5) ? plans[zipf(random, plans.length, 10)] : random.pick(plans);
    return random.chance(0.2) ? `[[${title}|${word()}]]` : `[[${title}]]`;
  };
  const span = () => {
    const kind = random.next();
    if (kind > 0.05) return word();
    if (kind < 0.02) return link();
    if (kind < 0.03) return `**${word()}**`;
    if (kind < 0.037) return `\`${english.word()}\``;
    if (kind < 0.04) return `[${word()}](https://example.com/${english.word()})`;
    return String(random.int(2, 3000));
  };
  const sentence = () => language.sentence(random.some(3, 10, span));
  const line = () => sentence().trimEnd();
  const lines = (make: (index: number) => string) => random.some(2, 6, make).join("\n");
  const task = () => {
    const due = new Date(date.getTime() + random.int(1, 60) * DAY_MS);
    return `- [${random.pick([" ", " ", "x", "x", "x", "/"])}] ${line()}${random.chance(0.3) ? ` 📅 ${dayOf(due)}` : ""}`;
  };
  const paragraph = () => random.some(1, 6, sentence).join("").trimEnd();
  const block = () => {
    const kind = random.next();
    if (kind < 0.5) return paragraph();
    if (kind < 0.68) return `${random.pick(["##", "##", "###"])} ${phrase()}\n\n${paragraph()}`;
    if (kind < 0.82) return lines((index) => `${index > 0 && random.chance(0.2) ? "\t" : ""}- ${line()}`);
    if (kind < 0.87) return lines(task);
    if (kind < 0.91) return `${line()} #${tag()}`;
    if (kind < 0.94) return `> [!note] ${phrase()}\n> ${line()}`;
    if (kind < 0.96) return `${line()} ^${random.int(36 ** 5, 36 ** 6 - 1).toString(36)}`;
    if (kind < 0.98) return `\`\`\`js\n${lines(() => `${english.word()}(${random.int(0, 99)});`)}\n\`\`\``;
    return `| ${word()} | ${word()} |\n|---|---|\n${lines(() => `| ${phrase()} | ${random.int(1, 9999)} |`)}`;
  };
  const head = () => {
    const own = [...new Set(random.some(1, 4, tag))];
    if (random.chance(0.3)) return own.map((name) => `#${name}`).join(" ");
    return [
      "---",
      random.chance(0.5) ? `tags: [${own.join(", ")}]` : `tags:\n  - ${own.join("\n  - ")}`,
      `created: ${dayOf(date)}`,
      ...(random.chance(0.2) ? [`aliases:\n  - ${phrase()}`] : []),
      ...(random.chance(0.4) ? [`status: ${random.pick(["draft", "active", "done"])}`] : []),
      ...(random.chance(0.2) ? [`rating: ${random.int(1, 5)}`] : []),
      ...(random.chance(0.15) ? [`related: "${link()}"`] : []),
      "---",
    ].join("\n");
  };

  // Log-normal, by the Box-Muller transform.
  const normal = Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());
  const blocks = random.chance(0.85) ? [head()] : [];
  for (let left = Math.min(MEDIAN_BYTES * Math.exp(normal), LARGEST_BYTES); left > 0;) {
    const next = block();
    blocks.push(next);
    left -= Buffer.byteLength(next);
  }
  return `${blocks.join("\n\n")}\n`;
}
