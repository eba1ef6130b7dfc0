import { Graph, layout } from "@dagrejs/dagre";
import { MynoteError } from "../../base/errors.ts";
import {
  type Box,
  boundsOf,
  GAP,
  GRID,
  holds,
  offsetBetween,
  overlaps,
  padded,
  shift,
  textWidth,
} from "./geometry.ts";

/** Room for an arrow between two cards. */
const ARROW = 100;
const MAX_LABEL_WIDTH = 300;
/** How many of the boxes nearest to a card offer their sides as places for a new one. */
const NEIGHBOURS = 40;
/** The layout's time grows with the arrows that close loops, so only so many of them shape it. */
const MAX_EXTRA_LINKS = 8;

export interface Card extends Box {
  id: string;
  type: string;
}

/** What is asked for a card or a new group that has no position yet. */
export interface Wish {
  readonly near?: Card | undefined;
  readonly group?: Card | undefined;
}

export interface Arrow {
  readonly from: Card;
  readonly to: Card;
  readonly label?: string | undefined;
}

const labelWidth = ({ label = "" }: Partial<Arrow>): number => Math.min(textWidth(label), MAX_LABEL_WIDTH);

/** Gives each card in `wishes` a position that overlaps nothing. No other card moves, though a group may grow. */
export function placeCards(
  all: readonly Card[],
  wishes: ReadonlyMap<Card, Wish>,
  links: readonly Arrow[],
): void {
  const placed = new Set(all.filter((card) => !wishes.has(card)));
  // A new group is laid out inside first, and then moves with its cards as one unit.
  const unitOf = (card: Card): Card => {
    const group = wishes.get(card)?.group;
    return group && wishes.has(group) ? group : card;
  };
  const pending = [...wishes.keys()];
  const partsOf = (unit: Card): Card[] => pending.filter((card) => unitOf(card) === unit);
  const waiting = new Set(pending.map(unitOf));
  for (const unit of waiting) {
    const members = partsOf(unit).filter((card) => card !== unit);
    if (members.length > 0)
      Object.assign(
        unit,
        padded(
          arrange(members, links, (card) => [card]),
          GAP,
        ),
      );
  }
  const between = links
    .map(({ from, to, label }) => ({ from: unitOf(from), to: unitOf(to), label }))
    .filter(({ from, to }) => waiting.has(from) || waiting.has(to));

  /** Places a unit by a card that has its place, if it has to do with one. */
  function attach(unit: Card): boolean {
    const { group } = wishes.get(unit)!;
    const asked = partsOf(unit).flatMap((card) => wishes.get(card)!.near ?? []);
    const near = asked.find((card) => placed.has(card));
    const link = between.find(
      ({ from, to }) => (to === unit && placed.has(from)) || (from === unit && placed.has(to)),
    );
    const linked = link && (link.to === unit ? link.from : link.to);
    const anchor = near ?? linked ?? group;
    if (!anchor) return false;
    const isLinked = link && anchor === linked;
    const gap = isLinked ? Math.ceil((ARROW + labelWidth(link)) / GRID) * GRID : GAP;
    const spot = freeSpot(unit, [...placed], {
      anchor,
      group,
      gap,
      isBefore: isLinked && link.from === unit,
    });
    settle([unit], spot.x - unit.x, spot.y - unit.y);
    if (group && !holds(group, unit)) Object.assign(group, boundsOf([group, padded(unit, GRID)]));
    return true;
  }

  function settle(units: readonly Card[], right: number, down: number): void {
    const cards = units.flatMap(partsOf);
    shift(cards, right, down);
    for (const card of cards) placed.add(card);
    for (const unit of units) waiting.delete(unit);
  }

  while (waiting.size > 0) {
    if ([...waiting].filter(attach).length > 0) continue;
    // The rest is a graph of its own, and goes below what there is. Cards that asked for a neighbour follow it.
    const free = [...waiting].filter((unit) => !wishes.get(unit)!.near);
    const units = free.length > 0 ? free : [...waiting].slice(0, 1);
    const block = arrange(units, between, partsOf);
    const above = placed.size > 0 ? boundsOf([...placed]) : { x: 0, y: -ARROW, width: 0, height: 0 };
    settle(units, Math.round(above.x - block.x), Math.round(above.y + above.height + ARROW - block.y));
  }
}

/** Lays out linked cards from left to right, and the others in rows below them. Returns the bounds. */
function arrange(cards: readonly Card[], links: readonly Arrow[], partsOf: (card: Card) => Card[]): Box {
  const moveTo = (card: Card, x: number, y: number): void =>
    shift(partsOf(card), Math.round(x) - card.x, Math.round(y) - card.y);
  const names = new Map(cards.map((card, index) => [card, `n${index}`]));
  const own = links.filter(({ from, to }) => from !== to && names.has(from) && names.has(to));
  const linked = cards.filter((card) => own.some(({ from, to }) => from === card || to === card));
  let [x, y, rowHeight] = [0, 0, 0];
  if (linked.length > 0) {
    const graph = new Graph().setGraph({ rankdir: "LR", nodesep: GAP, ranksep: ARROW });
    for (const card of linked) graph.setNode(names.get(card)!, { width: card.width, height: card.height });
    const trees = new Map(linked.map((card) => [card, [card]]));
    let extra = 0;
    for (const link of own) {
      const [from, to] = [trees.get(link.from)!, trees.get(link.to)!];
      if (from === to && ++extra > MAX_EXTRA_LINKS) continue;
      const joined = from === to ? from : [...from, ...to];
      for (const card of joined) trees.set(card, joined);
      graph.setEdge(names.get(link.from)!, names.get(link.to)!, {
        width: labelWidth(link),
        height: GRID,
        labelpos: "c",
      });
    }
    layout(graph);
    for (const card of linked) {
      const middle = graph.node(names.get(card)!) as Box;
      moveTo(card, middle.x - card.width / 2, middle.y - card.height / 2);
    }
    const bounds = boundsOf(linked);
    y = bounds.y + bounds.height + ARROW;
  }
  const loose = cards.filter((card) => !linked.includes(card));
  // Arrows from outside a group would cross a card that stood in front.
  const hasArrows = links.some(({ from, to }) => loose.includes(from) || loose.includes(to));
  const columns = hasArrows ? 1 : Math.ceil(Math.sqrt(loose.length));
  for (const [index, card] of loose.entries()) {
    // A group's label is drawn above it.
    if (index > 0 && index % columns === 0)
      [x, y, rowHeight] = [0, y + rowHeight + (card.type === "group" ? ARROW : GAP), 0];
    moveTo(card, x, y);
    x += card.width + GAP;
    rowHeight = Math.max(rowHeight, card.height);
  }
  return boundsOf(cards);
}

interface Target {
  readonly anchor: Card;
  readonly group: Card | undefined;
  /** How far to the side of the anchor. */
  readonly gap: number;
  /** Its arrow leads to the anchor, so the left is better than the right. */
  readonly isBefore: boolean | undefined;
}

/** The free place that is nearest to the anchor's side: inside `group` if there is one, which may have to grow. */
function freeSpot(
  { width, height }: Box,
  cards: readonly Card[],
  { anchor, group, gap, isBefore }: Target,
): Box {
  const at = (x: number, y: number): Box => ({ x: Math.round(x), y: Math.round(y), width, height });
  const around = (box: Box, across = GAP): Box[] => [
    at(box.x + box.width + across, box.y),
    at(box.x - width - across, box.y),
    at(box.x, box.y + box.height + GAP),
    at(box.x, box.y - height - GAP),
  ];
  const corner = group && at(group.x + GRID, group.y + GRID);
  const best =
    corner && (anchor === group || !holds(group, anchor)) ? corner : around(anchor, gap)[isBefore ? 1 : 0]!;
  // Cards are wide, so a column of them stays nearer than a row.
  const cost = (box: Box): number => {
    const [right, down] = offsetBetween(best, box);
    return 4 * right ** 2 + (down > 0 ? 1 : 1.2) * down ** 2;
  };
  const byCost = <Item extends Box>(boxes: readonly Item[]): Item[] =>
    boxes
      .map((box) => ({ box, cost: cost(box) }))
      .sort((a, b) => a.cost - b.cost)
      .map(({ box }) => box);
  const nearest = byCost(cards);
  const inColumn = (box: Box): Box[] =>
    around(box)
      .slice(2)
      .map(({ y }) => at(best.x, y));
  const sides = nearest.slice(0, NEIGHBOURS).flatMap((box) => [...around(box), ...inColumn(box)]);
  const spots = byCost([best, ...sides, ...around(boundsOf(cards)), ...(group ? around(group, 0) : [])]);

  // A card may join the groups that its anchor is in, but no other.
  const isHome = (card: Card): boolean =>
    card.type === "group" && (group ? holds(card, group) : card !== anchor && holds(card, anchor));
  const isFree = (spot: Box): boolean =>
    nearest.every(
      (card) => card === group || !overlaps(card, spot, GRID - 1) || (isHome(card) && holds(card, spot)),
    );
  if (!group) return spots.find(isFree)!;

  const mayGrowTo = (spot: Box): boolean => {
    const grown = boundsOf([group, padded(spot, GRID)]);
    const isApart = (card: Card): boolean =>
      isHome(card) ? holds(card, grown) : holds(group, card) || !overlaps(card, grown);
    return nearest.every(
      (card) => card === group || isApart(card) || (!isHome(card) && overlaps(card, group)),
    );
  };
  const spot =
    spots.find((each) => holds(group, each) && isFree(each)) ??
    spots.find((each) => each.x >= group.x && each.y >= group.y && isFree(each) && mayGrowTo(each)) ??
    spots.find((each) => isFree(each) && mayGrowTo(each));
  if (spot) return spot;
  const message = `The group "${group.id}" is full, and would cover other cards if it grew. Move or resize it first.`;
  throw new MynoteError("INVALID_ARGUMENT", message);
}
