import { randomBytes } from "node:crypto";
import { unlessEmpty } from "../../base/collections.ts";
import { MynoteError } from "../../base/errors.ts";
import { MEGABYTE } from "../../base/limits.ts";
import { clip } from "../../base/text.ts";
import { canvasData, type CanvasItem } from "../../markdown/canvas.ts";
import { type Box, holds, overlaps, shift, sidesBetween, sizeForText } from "./geometry.ts";
import { type Arrow, type Card, placeCards, type Wish } from "./place.ts";
import { type Entry, spliceCanvas } from "../../edit/canvas-splice.ts";

const MAX_LENGTH = MEGABYTE;
const MAX_NODES = 2000;
const SIZES = {
  file: { width: 400, height: 400 },
  link: { width: 400, height: 300 },
  group: { width: 440, height: 300 },
};

export interface NodeChange extends Partial<Box> {
  readonly id?: string;
  readonly text?: string;
  /** A full path. */
  readonly file?: string;
  readonly subpath?: string | undefined;
  readonly url?: string;
  /** For a card, the id or label of the group to put it in. Otherwise, a group's own label. */
  readonly group?: string;
  readonly near?: string;
  readonly color?: string;
}

export interface EdgeChange {
  readonly id?: string;
  readonly from?: string;
  readonly to?: string;
  readonly label?: string;
  readonly color?: string;
}

export interface CanvasChange {
  readonly nodes?: readonly NodeChange[];
  readonly edges?: readonly EdgeChange[];
  readonly remove?: readonly string[];
}

export interface CanvasEdited {
  readonly text: string;
  /** The ids of the change's nodes and edges, in its order. */
  readonly nodes?: string[];
  readonly edges?: string[];
  /** Those of `nodes` that were there already, in case an id was meant as new. */
  readonly updated?: string[];
  /** Counts the edges that went with their cards too. */
  readonly removed?: number;
  readonly warning?: string;
}

type Node = Card & CanvasItem;

const newId = (): string => randomBytes(8).toString("hex");
const invalid = (message: string): MynoteError => new MynoteError("INVALID_ARGUMENT", message);
const quote = (id: string): string => JSON.stringify(clip(id, 100));

/** Sets the fields that were given. An empty one is removed. */
function setGiven(item: CanvasItem, fields: CanvasItem): void {
  for (const [key, value] of Object.entries(fields))
    if (value !== undefined) item[key] = value === "" ? undefined : value;
}

/** Removes, then adds or updates nodes, then edges. */
export function editCanvas(text: string, change: CanvasChange): CanvasEdited {
  const data = text.length <= MAX_LENGTH ? canvasData(text) : undefined;
  if (!data || data.nodes.length > MAX_NODES) {
    const limits = `${MAX_NODES} cards or ${MAX_LENGTH} characters`;
    throw new MynoteError("TOO_LARGE", `A canvas of more than ${limits} can be edited only as text.`);
  }
  const canvas = new Draft(data);
  canvas.remove(change.remove ?? []);
  const removed = data.nodes.length + data.edges.length - canvas.nodes.length - canvas.edges.length;
  const asked = change.nodes ?? [];
  const nodes = asked.map((each) => canvas.setNode(each));
  for (const [index, node] of nodes.entries()) canvas.position(node, asked[index]!);
  const edges = (change.edges ?? []).map((each) => canvas.setEdge(each));
  canvas.layOut();
  const covering = nodes.filter((node) => canvas.coversAnother(node)).map(({ id }) => quote(id));
  return {
    text: spliceCanvas(text, { nodes: canvas.entries(canvas.nodes), edges: canvas.entries(canvas.edges) }),
    nodes: unlessEmpty(nodes.map(({ id }) => id)),
    edges: unlessEmpty(edges.map(({ id }) => String(id))),
    updated: unlessEmpty(nodes.filter((node) => data.nodes.includes(node)).map(({ id }) => id)),
    removed: removed || undefined,
    warning: covering.length > 0 ? `These cards overlap others: ${covering.join(", ")}.` : undefined,
  };
}

/** A canvas while it is being changed. */
class Draft {
  nodes: Node[];
  edges: CanvasItem[];
  readonly #indexes = new Map<CanvasItem, number>();
  readonly #wishes = new Map<Card, Wish>();
  /** The cards that moved and the edges that have new ends: their arrows need sides. */
  readonly #moved = new Set<unknown>();

  constructor({ nodes, edges }: ReturnType<typeof canvasData>) {
    const lost = nodes.find(({ x, y, width, height }) => ![x, y, width, height].every(Number.isFinite));
    if (lost)
      throw invalid(`The node ${quote(String(lost.id))} lacks its position or size. Mend the file as text.`);
    this.nodes = [...nodes] as Node[];
    this.edges = [...edges];
    for (const list of [nodes, edges])
      for (const [index, item] of list.entries()) this.#indexes.set(item, index);
  }

  entries(items: readonly CanvasItem[]): Entry[] {
    return items.map((data) => ({ data, index: this.#indexes.get(data) }));
  }

  remove(ids: readonly string[]): void {
    const known = new Set([...this.nodes, ...this.edges].map(({ id }) => id));
    const unknown = ids.find((id) => !known.has(id));
    if (unknown !== undefined)
      throw invalid(`No card or edge has the id ${quote(unknown)}. Read the canvas for its ids.`);
    const gone = new Set<unknown>(ids);
    this.nodes = this.nodes.filter(({ id }) => !gone.has(id));
    this.edges = this.edges.filter(
      ({ id, fromNode, toNode }) => ![id, fromNode, toNode].some((each) => gone.has(each)),
    );
  }

  setNode({ id, text, file, subpath, url, group, color, width, height }: NodeChange): Node {
    const types = Object.entries({ text, file, link: url }).filter(([, value]) => value !== undefined);
    if (types.length > 1) throw invalid("A card has only one of text, file and url.");
    let node = this.nodes.find((each) => each.id === id);
    const type = types[0]?.[0] ?? node?.type ?? (group === undefined ? undefined : "group");
    if (!type)
      throw invalid(
        `${id ? `No card has the id ${quote(id)}. ` : ""}A new card needs text, file, url or group.`,
      );
    if (node && node.type !== type && node.type === "group")
      throw invalid(`${quote(node.id)} is a group, which has only a label: set group.`);
    const content = types.length > 0 ? { text, file, subpath, url } : {};
    if (!node) {
      const size = text === undefined ? SIZES[type as keyof typeof SIZES] : sizeForText(text);
      node = { id: this.#unused(id), type, ...content, x: 0, y: 0, ...size };
      // Earlier nodes are drawn beneath later ones.
      if (type === "group") this.nodes.unshift(node);
      else this.nodes.push(node);
      this.#wishes.set(node, {});
    }
    Object.assign(node, { type }, content);
    setGiven(node, { label: type === "group" ? group : undefined, color, width, height });
    return node;
  }

  /** Runs once every node exists, so that `near` and `group` may name a later one. */
  position(node: Node, { x, y, near, group }: NodeChange): void {
    const isNew = !this.#indexes.has(node);
    const isGroup = node.type === "group";
    if (x !== undefined || y !== undefined) {
      if (near || (group && !isGroup) || (isNew && (x === undefined || y === undefined)))
        throw invalid("To place a card, give both x and y, or else near or group.");
      const carried = isGroup && !isNew ? this.nodes.filter((each) => holds(node, each)) : [node];
      shift(carried, (x ?? node.x) - node.x, (y ?? node.y) - node.y);
      if (x !== undefined) node.x = x;
      if (y !== undefined) node.y = y;
      for (const each of carried) this.#moved.add(each);
      this.#wishes.delete(node);
      return;
    }
    if (near && isGroup && !isNew) throw invalid("To move a group, give its x and y.");
    const home = group && !isGroup ? this.#group(group) : undefined;
    const isHome = home && !isNew && this.#indexes.has(home) && holds(home, node);
    if (near || (home && !isHome))
      this.#wishes.set(node, { near: near ? this.#node(near) : undefined, group: home });
  }

  setEdge({ id, from, to, label, color }: EdgeChange): CanvasItem {
    const isSame = (edge: CanvasItem): boolean =>
      id
        ? edge.id === id
        : edge.fromNode === from && edge.toNode === to && (!label || (edge.label ?? label) === label);
    let edge = this.edges.find(isSame);
    if (!edge) {
      if (!from || !to) throw invalid("A new edge needs from and to.");
      // In the order of Obsidian's own keys.
      edge = { id: this.#unused(id), fromNode: undefined, fromSide: undefined, toNode: undefined };
      this.edges.push(edge);
    }
    for (const [key, end] of Object.entries({ fromNode: from, toNode: to })) {
      if (!end || edge[key] === end) continue;
      edge[key] = this.#node(end).id;
      this.#moved.add(edge);
    }
    if (!this.#indexes.has(edge)) edge.toSide = undefined;
    setGiven(edge, { color, label });
    return edge;
  }

  layOut(): void {
    const byId = new Map<unknown, Node>(this.nodes.map((node) => [node.id, node]));
    const links = this.edges.flatMap((edge): (Arrow & { edge: CanvasItem }) | [] => {
      const [from, to] = [byId.get(edge.fromNode), byId.get(edge.toNode)];
      return from && to ? { edge, from, to, label: typeof edge.label === "string" ? edge.label : "" } : [];
    });
    placeCards(this.nodes, this.#wishes, links);
    for (const card of this.#wishes.keys()) this.#moved.add(card);
    const cards = this.nodes.filter(({ type }) => type !== "group");
    for (const { edge, from, to } of links)
      if ([edge, from, to].some((each) => this.#moved.has(each)))
        Object.assign(edge, sidesBetween(from, to, cards));
  }

  coversAnother(node: Node): boolean {
    return (
      node.type !== "group" &&
      this.nodes.some((other) => other !== node && other.type !== "group" && overlaps(node, other))
    );
  }

  #node(id: string): Node {
    const node = this.nodes.find((each) => each.id === id);
    if (node) return node;
    throw invalid(
      `No card has the id ${quote(id)}. Read the canvas for its ids, or give a new card an id of your own.`,
    );
  }

  /** The group with this id or label, which is made if there is none. */
  #group(name: string): Node {
    const groups = this.nodes.filter(({ type }) => type === "group");
    const labelled = groups.filter(({ label }) => String(label).normalize() === name.normalize());
    const withId = groups.find(({ id }) => id === name);
    if (!withId && labelled.length > 1) {
      const candidates = labelled.slice(0, 20).map(({ id }) => id);
      throw new MynoteError("AMBIGUOUS", `Several groups are labelled ${quote(name)}. Give the id of one.`, {
        candidates,
      });
    }
    return withId ?? labelled[0] ?? this.setNode({ group: name });
  }

  #unused(id: string | undefined): string {
    if (!id) return newId();
    if (![...this.nodes, ...this.edges].some((item) => item.id === id)) return id;
    throw invalid(`A card and an edge cannot share the id ${quote(id)}.`);
  }
}
