// Tesseract, through the core of tesseract.js. Its wrapper would add a thread and a downloader, and neither is wanted.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";
import { gunzipSync } from "node:zlib";
import load, { type Api, type Tesseract } from "tesseract.js-core/tesseract-core-simd-lstm.js";
import { messageOf, MynoteError } from "../../base/errors.ts";
import { OCR_FILES } from "./files.ts";
import type { Grey } from "./grey.ts";

const LSTM_ONLY = 1;
/** Tesseract's numbers for the ways to find text: in columns and paragraphs, or wherever it is. */
const LAYOUTS = { page: "3", scattered: "11" };
const [LINE_ROW, WORD_ROW] = ["4", "5"];

export interface Word {
  readonly text: string;
  /** From 0 to 100. */
  readonly confidence: number;
}

export class Engine {
  readonly #tesseract: Tesseract;
  readonly #api: Api;

  /** `added` are the files of more languages. One for English or Japanese replaces the built-in one. */
  static async load(added: readonly string[]): Promise<Engine> {
    try {
      const wasmBinary = readFileSync(placeOf("tesseract.wasm"));
      return new Engine(await load({ wasmBinary, printErr() {} }), added);
    } catch (error) {
      // With this code, no picture is remembered as one that cannot be read.
      throw new MynoteError("INVALID_CONFIG", `Pictures cannot be read: ${messageOf(error)}.`);
    }
  }

  constructor(tesseract: Tesseract, added: readonly string[]) {
    this.#tesseract = tesseract;
    this.#api = new tesseract.TessBaseAPI();
    const builtIn = (["eng.traineddata.gz", "jpn.traineddata.gz"] as const).map(placeOf);
    const languages = new Set<string>();
    for (const file of [...builtIn, ...added]) {
      const language = basename(String(file)).split(".")[0]!;
      try {
        const bytes = readFileSync(file);
        tesseract.FS.writeFile(
          `${language}.traineddata`,
          String(file).endsWith(".gz") ? gunzipSync(bytes) : bytes,
        );
        // Among several languages, one that does not load is passed over in silence.
        if (added.includes(file as string) && this.#api.Init(null, language, LSTM_ONLY) !== 0)
          throw new Error();
      } catch {
        throw new Error(`${basename(String(file))} is not language data for Tesseract 4 or 5`);
      }
      this.#api.End();
      languages.add(language);
    }
    this.#api.Init(null, [...languages].join("+"), LSTM_ONLY);
    this.#api.SetVariable("user_defined_dpi", "300");
  }

  /** The words of each line. */
  read({ pixels, width, height }: Grey, layout: keyof typeof LAYOUTS): Word[][] {
    this.#tesseract.FS.writeFile(
      "/input",
      Buffer.concat([Buffer.from(`P5 ${width} ${height} 255\n`), pixels]),
    );
    this.#api.SetVariable("tessedit_pageseg_mode", LAYOUTS[layout]);
    if (this.#api.SetImageFile(1, 0) !== 0 || this.#api.Recognize(null) !== 0)
      throw new MynoteError("UNSUPPORTED", "The picture's text could not be read.");
    const lines: Word[][] = [];
    for (const row of this.#api.GetTSVText(0).split("\n")) {
      const { 0: level, 10: confidence, 11: text } = row.split("\t");
      if (level === LINE_ROW) lines.push([]);
      if (level === WORD_ROW) lines.at(-1)!.push({ text: text!, confidence: Number(confidence) });
    }
    return lines;
  }
}

function placeOf(name: keyof typeof OCR_FILES): string | URL {
  const url = import.meta.url;
  return url.endsWith(".ts") ? createRequire(url).resolve(OCR_FILES[name]) : new URL(name, url);
}
