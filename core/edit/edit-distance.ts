const WORD = 32;

/**
 * For each prefix length of `text`, the fewest edits that turn `pattern` into a stretch ending there,
 * or `limit + 1` where that is more than `limit`. With `anchored`, the stretch is the whole prefix.
 *
 * This is Myers' bit-parallel algorithm with Ukkonen's cut-off. Ready-made searches return the best
 * match alone, and an edit must also know whether that match has a rival.
 */
export function editDistances(
  pattern: Uint16Array,
  text: Uint16Array,
  limit: number,
  anchored = false,
): Uint16Array {
  const blocks = Math.ceil(pattern.length / WORD);
  const { rowOf, masks } = matchMasks(pattern, blocks);
  const heightOf = (block: number): number => Math.min(WORD, pattern.length - block * WORD);
  const rises = new Int32Array(blocks).fill(-1);
  const falls = new Int32Array(blocks);
  const scores = Int32Array.from(rises, (_, block) => block * WORD + heightOf(block));
  const lastBit = heightOf(blocks - 1) - 1;
  const distances = new Uint16Array(text.length + 1).fill(limit + 1);
  distances[0] = Math.min(pattern.length, limit + 1);

  let active = Math.min(Math.floor(limit / WORD), blocks - 1);
  for (let index = 0; index < text.length; index++) {
    if (active < blocks - 1 && scores[active]! <= limit) {
      active++;
      rises[active] = -1;
      falls[active] = 0;
      scores[active] = scores[active - 1]! + heightOf(active);
    }
    const row = rowOf[text[index]!]! * blocks;
    let carryUp = anchored ? 1 : 0;
    let carryDown = 0;
    for (let block = 0; block <= active; block++) {
      const rise = rises[block]!;
      const fall = falls[block]!;
      const mask = masks[row + block]!;
      const vertical = mask | fall;
      const equal = mask | carryDown;
      const horizontal = ((((equal & rise) + rise) | 0) ^ rise) | equal;
      const up = fall | ~(horizontal | rise);
      const down = rise & horizontal;
      const shiftedUp = (up << 1) | carryUp;
      rises[block] = (down << 1) | carryDown | ~(vertical | shiftedUp);
      falls[block] = shiftedUp & vertical;
      const bit = block === blocks - 1 ? lastBit : WORD - 1;
      carryUp = (up >>> bit) & 1;
      carryDown = (down >>> bit) & 1;
      scores[block]! += carryUp - carryDown;
    }
    if (active === blocks - 1 && scores[active]! <= limit) distances[index + 1] = scores[active]!;
    while (active > 0 && scores[active]! >= limit + WORD) active--;
  }
  return distances;
}

/** One row of bits for each distinct character of the pattern; row 0 is for all other characters. */
function matchMasks(pattern: Uint16Array, blocks: number): { rowOf: Uint16Array; masks: Int32Array } {
  const rowOf = new Uint16Array(0x10000);
  const masks = new Int32Array((pattern.length + 1) * blocks);
  let rows = 0;
  pattern.forEach((code, index) => {
    rowOf[code] ||= ++rows;
    masks[rowOf[code]! * blocks + Math.floor(index / WORD)]! |= 1 << (index % WORD);
  });
  return { rowOf, masks };
}
