// Two made-up languages with the statistics of English and Japanese: a few words are everywhere, most are rare.
import type { Random } from "../../support/random.ts";

const VOCABULARY = 60_000;

export interface Language {
  /** A content word, as often as Zipf's law has it. */
  word(this: void): string;
  /** Words that go together, such as a title. */
  phrase(words: string[]): string;
  /** A sentence around the given content words. */
  sentence(words: string[]): string;
}

/** A rank below `size`, with a chance proportional to 1 / (rank + flatness). */
export function zipf(random: Random, size: number, flatness = 3): number {
  return Math.floor(flatness * ((size + flatness) / flatness) ** random.next()) - flatness;
}

function zipfPicker<T>(random: Random, items: readonly T[], flatness?: number): () => T {
  return () => items[zipf(random, items.length, flatness)];
}

function vocabulary(common: string, invent: () => string): string[] {
  const words = new Set(common.split(" "));
  while (words.size < VOCABULARY) words.add(invent());
  return [...words];
}

export function english(random: Random): Language {
  const some = (list: string) => zipfPicker(random, list.split(" "), 8);
  const onset = some("t s c p m r d l b f n h g w st pr tr v ch sh k br cl gr th pl sp j fl qu str z");
  const vowel = some("e a i o u ea ou ee ai io oo y oa");
  const coda = some("n r t l s d m nt st ck ng p nd ss rt x");
  const suffix = some("s ed ing er ly tion al ment ity ive ness able");
  const glue = some(
    "the of and to a in is for that with on it as was by this from at or be we not but have an are when which",
  );
  const words = vocabulary(
    "note time project work meeting idea people day plan team book week question change review design data " +
      "system reading list budget problem research home writing process result goal draft travel health " +
      "customer report garden recipe history music family release schedule decision summary learning",
    () => random.some(1, 3, () => onset() + vowel()).join("") + coda() + (random.chance(0.4) ? suffix() : ""),
  );
  const capitalised = (text: string) => text[0].toUpperCase() + text.slice(1);
  return {
    word: zipfPicker(random, words, 10),
    phrase: (parts) => capitalised(parts.join(" ")),
    sentence: (parts) =>
      `${capitalised(parts.map((part) => (random.chance(0.6) ? `${glue()} ${part}` : part)).join(" "))}. `,
  };
}

/** The 2,965 everyday kanji of JIS X 0208, which fill its rows 16 to 47. */
function everydayKanji(): string[] {
  const bytes = Array.from({ length: 2965 }, (_, index) => [
    0xb0 + Math.floor(index / 94),
    0xa1 + (index % 94),
  ]);
  return new TextDecoder("euc-jp").decode(Uint8Array.from(bytes.flat())).split("");
}

export function japanese(random: Random): Language {
  const some = (list: string) => zipfPicker(random, list.split(" "), 5);
  const shuffled = everydayKanji()
    .map((character) => ({ character, order: random.next() }))
    .sort((one, other) => one.order - other.order);
  const kanji = zipfPicker(
    random,
    shuffled.map(({ character }) => character),
    40,
  );
  const kana = some(
    "ス ト ル ラ リ ク イ タ シ ド レ ア プ マ ロ テ カ コ フ バ ジ デ メ グ ブ サ セ ナ ニ パ ミ ビ オ ム キ ポ ティ ショ チャ ネ モ ベ",
  );
  const kanaTail = () => (random.chance(0.3) ? random.pick(["ー", "ン"]) : "");
  const okurigana = some("る い しい める う く す える り み かな");
  const particle = some("の を に は が と で も から や について として 、 では への など、 による して、");
  const ending = some(
    "です。 する。 した。 になる。 がある。 だった。 します。 を考える。 かもしれない。 でしょうか。",
  );
  const words = vocabulary(
    "今日 仕事 会議 時間 確認 予定 メモ 問題 資料 本 計画 予算 プロジェクト 読書 家族 旅行 設計 データ 方法 結果 " +
      "目標 勉強 料理 健康 研究 チーム 来週 課題 東京 京都 アイデア 報告 整理 習慣 買い物 振り返り 猫 駅",
    () => {
      const kind = random.next();
      if (kind < 0.2) return random.some(2, 5, () => kana() + kanaTail()).join("");
      if (kind < 0.35) return kanji() + okurigana();
      return kanji() + kanji() + (kind < 0.5 ? kanji() : "");
    },
  );
  return {
    word: zipfPicker(random, words, 10),
    phrase: (parts) => parts.join(random.pick(["の", "と", ""])),
    sentence: (parts) => parts.reduce((text, part) => text + particle() + part) + ending(),
  };
}
