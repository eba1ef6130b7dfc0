export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Obsidian's own grid. */
export const GRID = 20;
export const GAP = 40;

export function overlaps(a: Box, b: Box, margin = 0): boolean {
  return (
    a.x < b.x + b.width + margin &&
    b.x < a.x + a.width + margin &&
    a.y < b.y + b.height + margin &&
    b.y < a.y + a.height + margin
  );
}

/** A group has no list of members: it holds what lies wholly inside it. */
export function holds(outer: Box, inner: Box): boolean {
  return (
    outer.x <= inner.x &&
    outer.y <= inner.y &&
    outer.x + outer.width >= inner.x + inner.width &&
    outer.y + outer.height >= inner.y + inner.height
  );
}

export function boundsOf(boxes: readonly Box[]): Box {
  const least = (of: (box: Box) => number): number =>
    boxes.reduce((min, box) => Math.min(min, of(box)), Infinity);
  const [x, y] = [least(({ x }) => x), least(({ y }) => y)];
  const [right, bottom] = [-least(({ x, width }) => -x - width), -least(({ y, height }) => -y - height)];
  return { x, y, width: right - x, height: bottom - y };
}

export function padded({ x, y, width, height }: Box, by: number): Box {
  return { x: x - by, y: y - by, width: width + 2 * by, height: height + 2 * by };
}

export function shift(boxes: Iterable<Box>, right: number, down: number): void {
  for (const box of boxes) {
    box.x += right;
    box.y += down;
  }
}

/** From the middle of one box to the middle of another. */
export function offsetBetween(from: Box, to: Box): [right: number, down: number] {
  return [to.x + to.width / 2 - from.x - from.width / 2, to.y + to.height / 2 - from.y - from.height / 2];
}

/** The sides that face each other, or two outer ones if an arrow between those would run through one of `cards`. */
export function sidesBetween(
  from: Box,
  to: Box,
  cards: readonly Box[],
): { fromSide: string; toSide: string } {
  if (from === to) return { fromSide: "right", toSide: "top" };
  const [right, down] = offsetBetween(from, to);
  const across = Math.abs(right) - (from.width + to.width) / 2;
  const along = Math.abs(down) - (from.height + to.height) / 2;
  const middleOf = ({ x, y, width, height }: Box): Box => ({
    x: x + width / 2,
    y: y + height / 2,
    width: 0,
    height: 0,
  });
  const path = boundsOf([middleOf(from), middleOf(to)]);
  const isBlocked =
    Math.min(path.width, path.height) < GAP &&
    cards.some((card) => card !== from && card !== to && overlaps(card, path));
  const [back, forth] = across >= Math.min(along, GAP) ? ["left", "right"] : ["top", "bottom"];
  const isSideways = back === "left";
  if (isBlocked)
    return isSideways ? { fromSide: "bottom", toSide: "bottom" } : { fromSide: "right", toSide: "right" };
  return (isSideways ? right : down) > 0
    ? { fromSide: forth, toSide: back }
    : { fromSide: back, toSide: forth };
}

/** Roughly, at Obsidian's default font size. */
export function textWidth(line: string): number {
  return 8.5 * line.length + 8 * line.replace(/[\0-\u10ff]+/g, "").length;
}

/** A card that shows its text without scrolling, up to a point. */
export function sizeForText(text: string): Pick<Box, "width" | "height"> {
  const [narrow, wide, padding, lineHeight, tallest] = [260, 400, 40, 26, 800];
  const lines = text
    .split("\n", tallest / GRID)
    .map((line) => ({ width: textWidth(line), scale: line.startsWith("#") ? 1.6 : 1 }));
  const width = lines.some((line) => line.width * line.scale > 2 * (narrow - padding)) ? wide : narrow;
  const rows = lines.map(
    (line) => line.scale * (Math.ceil((line.width * line.scale) / (width - padding)) || 1),
  );
  const height = rows.reduce((sum, count) => sum + count * lineHeight, padding - 8);
  return { width, height: Math.min(Math.ceil(height / GRID) * GRID, tallest) };
}
