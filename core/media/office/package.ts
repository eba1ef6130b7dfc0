// An Office file is a zip archive of XML parts, which name each other in lists of relationships.
import { posix } from "node:path";
import { unzipSync } from "fflate";
import { Parser } from "htmlparser2";
import { MynoteError } from "../../base/errors.ts";
import { MEGABYTE } from "../../base/limits.ts";

/** For the XML parts together. Pictures and videos are never unpacked. */
const MAX_EXPANDED_MB = 100;
const MAX_PARTS = 20_000;
const MAX_DEPTH = 200;
/** How a file begins that is locked with a password, or has the format of Office 2003. */
const COMPOUND_FILE = "d0cf11e0";

/** Parts whose content no converter gives, by their folder. */
const NOT_READ: Readonly<Record<string, string>> = {
  media: "pictures",
  charts: "charts",
  embeddings: "embedded files",
};

/** Names have no namespace prefix, except that of a relationship's id, which is always `r:id`. */
export interface XmlElement {
  readonly name: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
  readonly children: XmlElement[];
  text: string;
}

export interface Relationship {
  readonly id: string | undefined;
  /** The last word of the type's address, such as `worksheet`. */
  readonly type: string;
  readonly path: string;
}

export function damaged(): MynoteError {
  return new MynoteError("UNSUPPORTED", "The file is damaged, or is not what its extension says.");
}

export class OfficePackage {
  /** The kinds of content that the text leaves out. */
  readonly notRead = new Set<string>();
  /** By path in lower case, as Office ignores case. */
  readonly #parts = new Map<string, Uint8Array>();
  /** Several parts may name one part, which would multiply the work. */
  #unreadBytes = 2 * MAX_EXPANDED_MB * MEGABYTE;

  constructor(bytes: Uint8Array) {
    if (Buffer.from(bytes.subarray(0, 4)).toString("hex") === COMPOUND_FILE)
      throw new MynoteError("UNSUPPORTED", "The file is locked with a password, or has an older format.");
    const isXml = ({ name }: { name: string }): boolean => /\.(?:xml|rels)$/i.test(name);
    let [parts, expanded] = [0, 0];
    // The sizes are checked before anything is unpacked. No part is unpacked past the size that it states.
    unzipSync(bytes, {
      filter: (part) => {
        const folder = /\/(media|charts|embeddings)\/./.exec(part.name)?.[1];
        if (folder) this.notRead.add(NOT_READ[folder]!);
        if (isXml(part)) expanded += Math.max(part.originalSize, part.size);
        if (++parts > MAX_PARTS || expanded > MAX_EXPANDED_MB * MEGABYTE) throw tooLarge();
        return false;
      },
    });
    for (const [name, part] of Object.entries(unzipSync(bytes, { filter: isXml })))
      this.#parts.set(name.replaceAll("\\", "/").toLowerCase(), part);
  }

  /** The document, workbook or presentation itself. */
  get mainPath(): string {
    const [main] = this.related("", "officeDocument");
    if (main) return main.path;
    throw damaged();
  }

  has(path: string): boolean {
    return this.#parts.has(path.toLowerCase());
  }

  xml(path: string): string {
    const part = this.#parts.get(path.toLowerCase());
    if (!part) throw damaged();
    if ((this.#unreadBytes -= part.length) < 0) throw tooLarge();
    const xml = new TextDecoder().decode(part);
    if (xml.includes("<m:oMath")) this.notRead.add("equations");
    if (xml.includes("<w:altChunk")) this.notRead.add("embedded files");
    return xml;
  }

  /** The parts of the given types that a part names. */
  related(path: string, ...types: string[]): Relationship[] {
    const folder = posix.dirname(path);
    const list = posix.join(folder, "_rels", `${posix.basename(path)}.rels`);
    if (!this.has(list)) return [];
    return this.elements(list, "Relationship")
      .map(({ attributes: { Id: id, Type = "", Target = "" } }) => ({
        id,
        type: posix.basename(Type),
        path: posix.join("/", Target.startsWith("/") ? "" : folder, Target).slice(1),
      }))
      .filter((each) => types.includes(each.type) && this.has(each.path));
  }

  elements(path: string, ...names: string[]): XmlElement[] {
    const elements: XmlElement[] = [];
    this.forEach(path, names, (element) => elements.push(element));
    return elements;
  }

  /** Visits the outermost elements with these names. Only one is in memory at a time, since a sheet can be huge. */
  forEach(path: string, names: readonly string[], visit: (element: XmlElement) => void): void {
    const open: XmlElement[] = [];
    let depth = 0;
    const handler: ConstructorParameters<typeof Parser>[0] = {
      onopentag(fullName, attributes) {
        if (++depth > MAX_DEPTH)
          throw new MynoteError("TOO_LARGE", `The file nests over ${MAX_DEPTH} elements deep.`);
        const name = fullName.slice(fullName.indexOf(":") + 1);
        if (open.length === 0 && !names.includes(name)) return;
        for (const key in attributes) if (key.endsWith(":id")) attributes["r:id"] = attributes[key]!;
        const element = { name, attributes, children: [], text: "" };
        open.at(-1)?.children.push(element);
        open.push(element);
      },
      ontext(text) {
        if (open.length > 0) open.at(-1)!.text += text;
      },
      onclosetag() {
        depth--;
        const element = open.pop();
        if (element && open.length === 0) visit(element);
      },
    };
    new Parser(handler, { xmlMode: true }).write(this.xml(path));
    // The part was cut short.
    if (depth > 0) throw damaged();
  }
}

function tooLarge(): MynoteError {
  return new MynoteError(
    "TOO_LARGE",
    `The file expands to over ${MAX_EXPANDED_MB} MB or ${MAX_PARTS} parts.`,
  );
}

/** Readings of Japanese words, and a second copy of something for older programs. */
const NOT_SHOWN = new Set(["rPh", "rt", "Fallback"]);

/** The outermost elements with these names, at any depth below one. */
export function below({ children }: XmlElement, ...names: string[]): XmlElement[] {
  return children.flatMap((child) =>
    names.includes(child.name) ? [child] : NOT_SHOWN.has(child.name) ? [] : below(child, ...names),
  );
}

export function textOf(element: XmlElement): string {
  return below(element, "t", "br", "tab")
    .map(({ name, text }) => (name === "t" ? text : name === "br" ? "\n" : " "))
    .join("");
}

/** The text of each paragraph of a part, such as a header or a drawing. */
export function paragraphsOf(office: OfficePackage, path: string): string[] {
  return office
    .elements(path, "p", "Fallback")
    .map((element) => (element.name === "p" ? textOf(element).trim() : ""))
    .filter(Boolean);
}
