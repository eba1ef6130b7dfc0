import { format, getFormatFromId, isDateFormat } from "numfmt";
import { plainTable } from "../../markdown/tables.ts";
import { MAX_EXTRACT_CHARS, tooMuchText } from "../extractors.ts";
import { below, damaged, type OfficePackage, paragraphsOf, textOf, type XmlElement } from "./package.ts";

/** Old Macs count days from 1904, and all others from 1900. */
const DAYS_TO_1904 = 1462;
/** What Excel keeps of a number. */
const DIGITS = 15;

type CellText = (cell: XmlElement) => string;

/** Each sheet as a table under its name, with its comments and text boxes below. */
export function excelMarkdown(office: OfficePackage): string {
  const { mainPath } = office;
  const cellText = cellReader(office, mainPath);
  const sheets = office.related(mainPath, "worksheet", "chartsheet", "dialogsheet", "xlMacrosheet");
  const paths = new Map(sheets.map(({ id, path }) => [id, path]));
  let room = MAX_EXTRACT_CHARS;
  // One long string can fill any number of cells.
  const counted: CellText = (cell) => {
    const text = cellText(cell);
    if ((room -= text.length) < 0) throw tooMuchText();
    return text;
  };
  const blocks = office.elements(mainPath, "sheet").flatMap(({ attributes }) => {
    const { name = "", state = "visible", "r:id": id } = attributes;
    const heading = `## ${name}${state === "visible" ? "" : " (hidden)"}`;
    // A module of macros is listed as a sheet with no part.
    if (!id) return [];
    const path = paths.get(id);
    if (!path) throw damaged();
    const comments = office
      .related(path, "comments")
      .flatMap((part) => office.elements(part.path, "comment"));
    return [
      heading,
      plainTable(rowsOf(office, path, counted)),
      ...comments.map((comment) => `Comment on ${comment.attributes.ref}: ${textOf(comment)}`),
      ...office.related(path, "drawing").flatMap((part) => paragraphsOf(office, part.path)),
    ];
  });
  return blocks.filter(Boolean).join("\n\n");
}

/** Without the rows and columns that are empty. */
function rowsOf(office: OfficePackage, path: string, cellText: CellText): string[][] {
  const rows: Map<number, string>[] = [];
  const used = new Set<number>();
  office.forEach(path, ["row"], ({ children }) => {
    const row = new Map<number, string>();
    let column = 0;
    for (const cell of children) {
      column = columnOf(cell.attributes.r) ?? column + 1;
      const text = cellText(cell).trim();
      if (text === "") continue;
      row.set(column, text);
      used.add(column);
    }
    if (row.size > 0 && rows.push(row) * used.size > MAX_EXTRACT_CHARS / 3) throw tooMuchText();
  });
  const columns = [...used].sort((a, b) => a - b);
  return rows.map((row) => columns.map((column) => row.get(column) ?? ""));
}

/** 28 for `AB7`. */
function columnOf(address = ""): number | undefined {
  const letters = /^[A-Z]{1,3}/.exec(address)?.[0];
  return letters?.split("").reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
}

/** Gives a cell as the app shows it. A formula gives the value that was last saved, or else itself. */
function cellReader(office: OfficePackage, mainPath: string): CellText {
  const strings: string[] = [];
  for (const { path } of office.related(mainPath, "sharedStrings"))
    office.forEach(path, ["si"], (item) => strings.push(textOf(item)));
  const styles = office
    .related(mainPath, "styles")
    .flatMap(({ path }) => office.elements(path, "numFmts", "cellXfs"));
  const own = new Map(
    styles
      .flatMap((list) => below(list, "numFmt"))
      .map(({ attributes }) => [attributes.numFmtId, attributes.formatCode]),
  );
  const patterns = styles
    .flatMap((list) => below(list, "xf"))
    .map(({ attributes: { numFmtId = "0" } }) => own.get(numFmtId) ?? builtInPattern(Number(numFmtId)));
  const isFrom1904 = /^(?:1|true)$/.test(
    office.elements(mainPath, "workbookPr")[0]?.attributes.date1904 ?? "",
  );

  return (cell) => {
    const { t: type = "n", s: style = "0" } = cell.attributes;
    const part = (name: string): string | undefined =>
      cell.children.find((child) => child.name === name)?.text;
    const value = part("v");
    if (type === "inlineStr") return unescaped(textOf(cell) || (value ?? ""));
    if (!value) return type !== "str" && part("f") ? `=${part("f")}` : "";
    if (type === "s") return unescaped(strings[Number(value)] ?? "");
    if (type === "b") return value === "0" ? "FALSE" : "TRUE";
    if (type !== "n" || !Number.isFinite(Number(value))) return unescaped(value);
    return numberText(Number(value), patterns[Number(style)] ?? "General", isFrom1904);
  };
}

/** These dates and currencies follow the reader's country, so they get a form that cannot be misread. */
function builtInPattern(id: number): string {
  if (id === 22) return "yyyy-mm-dd h:mm";
  if (id === 32 || id === 33) return "h:mm:ss";
  if (id === 14 || (id >= 27 && id <= 36) || (id >= 50 && id <= 58)) return "yyyy-mm-dd";
  return getFormatFromId(id)?.replaceAll("$", "") ?? "General";
}

function numberText(value: number, pattern: string, isFrom1904: boolean): string {
  // The app shortens a long number to fit its column, which would lose the digits of an ID.
  const plain = String(Number(value.toPrecision(DIGITS)));
  if (/^(?:General|@|)$/i.test(pattern)) return plain;
  try {
    const isDate = isFrom1904 && isDateFormat(pattern) && !/\[(?:h+|m+|s+)\]/i.test(pattern);
    return format(pattern, isDate ? value + DAYS_TO_1904 : value, { nbsp: false });
  } catch {
    return plain;
  }
}

/** Excel writes a control character as `_x000D_`. */
function unescaped(text: string): string {
  return text.replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));
}
