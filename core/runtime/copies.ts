// Notes and their parsed parts are shared by every client. Code that is not ours gets copies, so that a
// `note.tags.sort()` or a `delete note.properties.x` changes nothing for anyone else.
import { MynoteError } from "../base/errors.ts";
import { LinkGraph } from "../links/graph.ts";
import { parseNote } from "../markdown/parse.ts";
import type { ParsedNote } from "../markdown/types.ts";
import { SearchIndex } from "../search/index/search-index.ts";
import type { Note, Saved, VaultFile, VaultIndex } from "../vault/types.ts";
import { enginesOf } from "./engines.ts";
import type { Vault } from "./handle.ts";

/** Copies arrays and plain objects, all the way down. Instances of classes are passed on. */
export function copyData<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(copyData) as Value;
  if (typeof value !== "object" || value === null) return value;
  if (![Object.prototype, null].includes(Object.getPrototypeOf(value))) return value;
  const fields = Object.entries(value).map(([key, field]) => [key, copyData(field)]);
  // The first spread keeps symbol keys, under which a reply carries its images.
  return { ...value, ...Object.fromEntries(fields) };
}

/** Copies each part when it is first asked for, so a list of every note stays cheap. */
class NoteCopy {
  /** A field of each copy, so that `{ ...note }` and JSON have it. */
  static readonly #text: PropertyDescriptor & ThisType<NoteCopy> = {
    enumerable: true,
    get() {
      return this.#ownText ?? this.#note.text;
    },
    set(text: string) {
      this.#ownText = text;
    },
  };

  readonly #note: Note;
  #ownText: string | undefined;
  #tags: readonly string[] | undefined;
  #properties: Note["properties"] | undefined;
  #parsed: ParsedNote | undefined;

  constructor(note: Note) {
    this.#note = note;
    Object.defineProperty(this, "text", NoteCopy.#text);
  }

  get body(): string {
    return this.#note.body;
  }

  get hash(): string {
    return this.#note.hash;
  }

  get tags(): readonly string[] {
    return (this.#tags ??= [...this.#note.tags]);
  }

  get properties(): Note["properties"] {
    return (this.#properties ??= copyData(this.#note.properties));
  }

  get parsed(): ParsedNote {
    return (this.#parsed ??= parseNote(this.#note.text));
  }
}

function copyFile<File extends VaultFile | undefined>(file: File): File {
  if (!file) return file;
  const { name, title } = file;
  return Object.assign(file.kind === "note" ? new NoteCopy(file) : {}, file, { name, title });
}

function copySaved(saved: Saved): Saved {
  return { ...saved, note: copyFile(saved.note), before: copyFile(saved.before) };
}

/** What JavaScript makes of an object that is put into a text, such as an edit's result in place of its `text`. */
const OBJECT_AS_TEXT = /\[object (?:Object|Promise)\]/;

/** Gives the transform a copy, and refuses the trace of that common slip in its result. */
function checked<Old extends Note | undefined>(transform: (note: Old) => string): (note: Old) => string {
  return (note) => {
    const text = transform(copyFile(note));
    const slip = typeof text === "string" && OBJECT_AS_TEXT.exec(text)?.[0];
    if (!slip || note?.text.includes(slip)) return text;
    const message = `The new text holds "${slip}", so the tool put an object where a string belongs. An edit helper's text is in its \`text\`. Nothing was saved.`;
    throw new MynoteError("INVALID_ARGUMENT", message);
  };
}

type IndexClass<Index = VaultIndex> = new () => Index;
type Feeder<Index = VaultIndex> = VaultIndex & { readonly index: Index };

const feeders = new WeakMap<IndexClass, IndexClass<Feeder>>();

/** An index that holds one of this class, and gives it copies. */
function feederOf<Index extends VaultIndex>(type: IndexClass<Index>): IndexClass<Feeder<Index>> {
  if (!feeders.has(type)) {
    class CopyFeeder {
      readonly index = new type();
      set = (file: VaultFile): void => this.index.set(copyFile(file));
      delete = (path: string): void => this.index.delete(path);
      work = (): boolean => this.index.work?.() ?? false;
    }
    feeders.set(type, Object.defineProperty(CopyFeeder, "name", { value: type.name }));
  }
  return feeders.get(type) as IndexClass<Feeder<Index>>;
}

/** The shared graph, which only the vault may feed. Its lists are new each time, and the links in them frozen. */
function askingOnly(graph: LinkGraph): LinkGraph {
  return new Proxy(Object.freeze({}) as LinkGraph, {
    get(_, name) {
      const member: unknown = Reflect.get(graph, name);
      if (name === "set" || name === "delete") return undefined;
      return typeof member === "function" ? member.bind(graph) : undefined;
    },
  });
}

/** The same handle, giving out copies. */
export function copyingVault(vault: Vault): Vault {
  const index: Vault["index"] = async (type, options) => {
    // The helpers ask for these two through a plugin's handle, and they are too large to build twice.
    if (Object.is(type, SearchIndex)) return vault.index(type, options);
    if (Object.is(type, LinkGraph)) return askingOnly(await vault.index(LinkGraph, options)) as never;
    return (await vault.index(feederOf(type), options)).index;
  };
  const copying: Vault = {
    ...vault,
    ...enginesOf(vault, copyData),
    options: copyData(vault.options),
    index,
    links: (options) => index(LinkGraph, options),
    changes: async () => copyData(await vault.changes()),
    read: async (note) => copyFile(await vault.read(note)),
    file: async (path) => copyFile(await vault.file(path)),
    list: async (filter) => (await vault.list(filter)).map(copyFile),
    notes: async (filter) => (await vault.notes(filter)).map(copyFile),
    update: async (name, transform, options) =>
      copySaved(await vault.update(name, checked(transform), options)),
    write: async (path, transform, options) =>
      copySaved(await vault.write(path, checked(transform), options)),
    create: async (path, text, options) => copySaved(await vault.create(path, text, options)),
    writeData: (path, transform) => vault.writeData(path, (file) => transform(copyFile(file))),
    change: (work, options) => vault.change(() => work(copying), options),
  };
  return copying;
}
