import fs from "node:fs";
import { dirname, join } from "node:path";
import { replaceFile } from "../disk/replace-file.ts";

const REPORT = "report.txt";

/** What the rollback of one commit could not put back. It lies beside the journal until the owner deletes it. */
export class Unrestored {
  /** One line for each file. */
  readonly report: string;
  readonly #folder: string;

  constructor(journalFolder: string, token: string) {
    this.#folder = join(`${journalFolder}.unrestored`, token);
    this.report = join(this.#folder, REPORT);
  }

  static all(journalFolder: string): { folder: string; lines: string[] }[] {
    const parent = `${journalFolder}.unrestored`;
    return (fs.existsSync(parent) ? fs.readdirSync(parent) : [])
      .map((token) => new Unrestored(journalFolder, token))
      .filter(({ exists }) => exists)
      .map((each) => ({
        folder: each.#folder,
        lines: fs.readFileSync(each.report, "utf8").trimEnd().split("\n"),
      }));
  }

  get exists(): boolean {
    return fs.existsSync(this.report);
  }

  /** Keeps the file's earlier version, if there is one, under its path below `earlier/`. Gives the folder to flush. */
  add(path: string, problem: string, earlier: Buffer | undefined): string {
    fs.mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    fs.appendFileSync(this.report, `${path}: ${problem}\n`, { mode: 0o600 });
    const copy = join(this.#folder, "earlier", path);
    if (earlier) replaceFile(copy, earlier);
    return dirname(copy);
  }
}
