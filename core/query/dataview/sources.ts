import { isUtf8 } from "node:buffer";
import { MynoteError } from "../../base/errors.ts";
import { MEGABYTE } from "../../base/limits.ts";
import { extensionOf, folderOf, joinPath } from "../../base/paths.ts";
import { forEachInSlices } from "../../base/slices.ts";
import { fieldAlias } from "../../markdown/inline-fields.ts";
import type { VaultFiles } from "../../vault/vault.ts";
import { tooLarge } from "../budget.ts";
import { quote, unsupported } from "../faults.ts";
import { dataValue } from "./literals.ts";
import type { Context } from "./operators.ts";
import type { Page } from "./page.ts";
import type { Pages } from "./pages.ts";
import type { Source } from "./parse.ts";
import type { Fields, Value } from "./values.ts";

export interface Row {
  /** A page's link, a group's key, or a CSV row's place. */
  readonly id: Value;
  readonly fields: Fields;
}

export const MAX_ROWS = 500_000;
const MAX_CSV_BYTES = 2 * MEGABYTE;

export function checkRows(count: number): void {
  if (count > MAX_ROWS) {
    throw tooLarge(`The query makes more than ${MAX_ROWS} rows. Narrow FROM, or put WHERE before FLATTEN.`);
  }
}

/** Works out a query's FROM. */
export class Sources {
  /** The sources that name nothing in the vault. */
  readonly missing = new Set<string>();
  readonly #vault: VaultFiles;
  readonly #pages: Pages;
  readonly #context: Context;

  constructor(vault: VaultFiles, pages: Pages, context: Context) {
    this.#vault = vault;
    this.#pages = pages;
    this.#context = context;
  }

  async rows(source: Source, ofTasks: boolean): Promise<Row[]> {
    const found = await this.find(source);
    const rows: Row[] = [];
    if (ofTasks) {
      await forEachInSlices(found, (page) => {
        if (typeof page !== "string")
          for (const fields of page.taskRows) rows.push({ id: page.link, fields });
        checkRows(rows.length);
      });
      return rows;
    }
    for (const page of found) {
      if (typeof page === "string") await this.#readCsv(page, rows);
      else rows.push({ id: page.link, fields: page });
    }
    return rows;
  }

  /** Pages, and the paths of CSV files. */
  async find(source: Source): Promise<readonly (Page | string)[]> {
    const pages = this.#pages;
    switch (source.kind) {
      case "tag":
        return this.#orMissing(pages.tagged(source.name), source.name);
      case "folder": {
        const name = source.name.replace(/^\/|\/$/g, "");
        const inside = pages.inFolder(name);
        if (inside.length > 0 || name === "") return inside;
        return this.#orMissing(this.#filesAt([pages.has(name) ? name : `${name}.md`]), quote(source.name));
      }
      case "csv":
        return [this.#csvPath(source.name)];
      case "incoming": {
        const { file, path } = source.link;
        return file ? pages.linkingTo(file) : this.#orMissing(pages.linkingTo(path), `[[${path}]]`);
      }
      case "outgoing": {
        const page = pages.page(source.link.file);
        if (!page) return this.#orMissing([], `[[${source.link.path}]]`);
        return this.#filesAt(new Set(page.outlinks.flatMap(({ file }) => file ?? [])));
      }
      case "not": {
        const unwanted = new Set(await this.find(source.source));
        return this.#paid(pages.inFolder("")).filter((page) => !unwanted.has(page));
      }
      default: {
        const left = new Set(this.#paid(await this.find(source.left)));
        const right = this.#paid(await this.find(source.right));
        if (source.kind === "&") return right.filter((page) => left.has(page));
        return [...left, ...right.filter((page) => !left.has(page))];
      }
    }
  }

  #paid<Item>(list: readonly Item[]): readonly Item[] {
    this.#context.work.spend(list.length);
    return list;
  }

  #orMissing<Item>(list: readonly Item[], name: string): readonly Item[] {
    if (list.length === 0) this.missing.add(name);
    return list;
  }

  #filesAt(paths: Iterable<string>): (Page | string)[] {
    const isCsv = (path: string): boolean => extensionOf(path) === "csv" && this.#pages.has(path);
    return [...paths].flatMap((path) => this.#pages.page(path) ?? (isCsv(path) ? path : []));
  }

  #csvPath(name: string): string {
    if (/^\w+:\/\//.test(name))
      throw unsupported(`csv(${quote(name)}) is not fetched. Save the file in the vault.`);
    const beside = joinPath(folderOf(this.#context.site.from), name);
    const path = [beside, name.replace(/^\//, "")].find((candidate) => this.#pages.has(candidate));
    if (path !== undefined && extensionOf(path) === "csv") return path;
    throw new MynoteError("FILE_NOT_FOUND", `The vault has no CSV file ${quote(name)}.`);
  }

  async #readCsv(path: string, rows: Row[]): Promise<void> {
    if (this.#vault.options.hideSecrets) {
      throw new MynoteError(
        "FORBIDDEN",
        `Secret mode is on and cannot inspect ${path}, so its rows are withheld.`,
      );
    }
    const [{ default: papa }, bytes] = await Promise.all([import("papaparse"), this.#vault.readBytes(path)]);
    if (bytes.length > MAX_CSV_BYTES)
      throw tooLarge(`A CSV source may have ${MAX_CSV_BYTES} bytes; ${path} has more.`);
    if (bytes.includes(0) || !isUtf8(bytes))
      throw new MynoteError("NOT_UTF8", `${path} is not UTF-8 text. Save it as "CSV UTF-8".`, { path });
    // The parser takes one kind of line end for the whole file.
    const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n");
    const options = { skipEmptyLines: true, comments: "#", dynamicTyping: true };
    const { data, errors } = papa.parse<unknown[]>(text, options);
    const fault = errors.find(({ type }) => type === "Quotes");
    if (fault)
      throw new MynoteError("INVALID_ARGUMENT", `${path}, row ${fault.row! + 1}: ${fault.message}.`, {
        path,
      });
    checkRows(rows.length + data.length - 1);
    const keys = (data.shift() ?? []).map((cell) => String(cell).normalize());
    const firstColumns = new Map(keys.map((key, column) => [key, column] as const).reverse());
    const aliases = keys.map(fieldAlias);
    const site = { ...this.#context.site, keepsSpelling: true };
    await forEachInSlices(data.entries(), ([index, cells]) => {
      const fields = new Map<string, Value>();
      cells.slice(0, keys.length).forEach((cell, column) => {
        // As in Dataview, the first of two columns with one name counts.
        if (firstColumns.get(keys[column]!) !== column) return;
        const value = dataValue(cell, site);
        fields.set(keys[column]!, value).set(aliases[column]!, value);
      });
      rows.push({ id: `${path}#${index}`, fields });
    });
  }
}
