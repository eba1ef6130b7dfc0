// As much of a DOM as scripts need to build a page. They cannot search it: its text is Markdown that no one has rendered.
import { refuse, withFallback } from "../../../../obsidian/sandbox/guest/host.ts";

/** Markdown, an element, or a table or list that is written once it is known how many bytes it may take. */
export type Child = string | Element | ((maxBytes: number) => string);

export interface Options {
  readonly text?: unknown;
  readonly attr?: Readonly<Record<string, unknown>>;
  readonly parent?: Element;
  readonly prepend?: boolean;
  readonly container?: Element;
}

/** Members that only change looks or answer a click. */
const WITHOUT_EFFECT =
  /^(?:(?:add|remove|toggle)Class(?:es)?|(?:add|remove)EventListener|setCss\w+|on|onClickEvent|focus|show)$/;
/** Attributes that are members too. */
export const ATTRIBUTES = ["href", "src", "alt", "title", "type", "value", "max", "checked"];

const nothing = (): void => {};

export class Element extends withFallback((_, key) => {
  if (WITHOUT_EFFECT.test(key)) return nothing;
  if (/^(?:className|id)$/.test(key) || ATTRIBUTES.includes(key)) return "";
  return /^(?:then|toJSON|hidden|selected)$/.test(key) ? undefined : refuse(`An element's ${key}`);
}) {
  readonly tag: string;
  nodes: Child[] = [];
  owner: Element | undefined = undefined;
  readonly style: Record<string, unknown> = Object.create({
    setProperty(name: string, value: unknown) {
      Object.assign(this, { [name]: value });
    },
  });
  readonly dataset = {};
  readonly classList = { add: nothing, remove: nothing, toggle: nothing, contains: () => false };

  constructor(tag: string, options: Options | string = {}) {
    super();
    this.tag = tag.toLowerCase();
    if (/^(?:canvas|svg|iframe|script)$/.test(this.tag)) refuse(`The element <${this.tag}>`);
    // A text in place of options is a class.
    if (typeof options === "string") return;
    const { text, attr = {}, parent, prepend } = options;
    for (const name of ATTRIBUTES) if (name in options) this.setAttribute(name, Reflect.get(options, name));
    for (const [name, value] of Object.entries(attr)) this.setAttribute(name, value);
    if (text !== undefined) this.setText(text);
    parent?.[prepend ? "prepend" : "append"](this);
  }

  get tagName(): string {
    return this.tag.toUpperCase();
  }

  get parentElement(): Element {
    return this.owner ?? refuse("The page around a block");
  }

  get children(): Element[] {
    return this.nodes.filter((node) => node instanceof Element);
  }

  get firstChild(): Child | null {
    return this.nodes[0] ?? null;
  }

  get lastChild(): Child | null {
    return this.nodes.at(-1) ?? null;
  }

  get textContent(): string {
    return this.#joined((child) => child.textContent);
  }

  set textContent(text: unknown) {
    this.setText(text);
  }

  /** HTML is kept as it is written, which Markdown allows. */
  get innerHTML(): string {
    return this.#joined((child) => child.outerHTML);
  }

  set innerHTML(html: unknown) {
    this.setText(html);
  }

  get outerHTML(): string {
    const given = ATTRIBUTES.filter((name) => Object.hasOwn(this, name) && this.getAttribute(name) !== false);
    const attributes = given.map(
      (name) => ` ${name}="${String(this.getAttribute(name)).replaceAll('"', "&quot;")}"`,
    );
    const opening = `<${this.tag}${attributes.join("")}>`;
    return /^(?:img|input|br|hr)$/.test(this.tag) ? opening : `${opening}${this.innerHTML}</${this.tag}>`;
  }

  getAttribute(name: string): unknown {
    return Object.hasOwn(this, name) ? Reflect.get(this, name) : null;
  }

  setAttribute(name: string, value: unknown): void {
    if (name === "style") this.style.cssText = value;
    else Reflect.set(this, name === "aria-label" ? "title" : name, value);
  }

  setText(text: unknown): void {
    this.replaceChildren(text ?? "");
  }

  insertBefore(node: unknown, next?: unknown): unknown {
    if (node instanceof Element) {
      node.remove();
      node.owner = this;
    }
    const child = node instanceof Element ? node : String(node);
    const index = next ? this.nodes.indexOf(next as Child) : -1;
    if (child !== "") this.nodes.splice(index < 0 ? this.nodes.length : index, 0, child);
    return node;
  }

  appendChild(node: unknown): unknown {
    return this.insertBefore(node);
  }

  append(...nodes: unknown[]): void {
    for (const node of nodes) this.insertBefore(node);
  }

  prepend(...nodes: unknown[]): void {
    for (const node of nodes.toReversed()) this.insertBefore(node, this.firstChild);
  }

  replaceChildren(...nodes: unknown[]): void {
    this.nodes = [];
    this.append(...nodes);
  }

  removeChild(node: Child): void {
    const index = this.nodes.indexOf(node);
    if (index >= 0) this.nodes.splice(index, 1);
  }

  remove(): void {
    this.owner?.removeChild(this);
    this.owner = undefined;
  }

  createEl(tag: string, options: Options | string = {}, then?: (element: Element) => void): Element {
    const element = new Element(tag, { ...(typeof options === "object" && options), parent: this });
    then?.(element);
    return element;
  }

  createDiv(options?: Options, then?: (element: Element) => void): Element {
    return this.createEl("div", options, then);
  }

  createSpan(options?: Options, then?: (element: Element) => void): Element {
    return this.createEl("span", options, then);
  }

  insertRow(): Element {
    return this.createEl("tr");
  }

  insertCell(): Element {
    return this.createEl("td");
  }

  #joined(textOf: (child: Element) => string): string {
    const parts = this.nodes.map((node) =>
      typeof node === "function" ? refuse("Reading back what Dataview has rendered") : node,
    );
    return parts.map((node) => (typeof node === "string" ? node : textOf(node))).join("");
  }
}

const ALIASES = {
  innerText: "textContent",
  parentNode: "parentElement",
  appendText: "append",
  setAttr: "setAttribute",
  empty: "replaceChildren",
  detach: "remove",
};
for (const [alias, name] of Object.entries(ALIASES))
  Object.defineProperty(Element.prototype, alias, Object.getOwnPropertyDescriptor(Element.prototype, name)!);
