// Prepares a picture for Tesseract, which was made for dark print on white paper.

/** One byte for each pixel, from 0 for black. */
export interface Grey {
  readonly pixels: Uint8Array;
  readonly width: number;
  readonly height: number;
}

const MARGIN = 20;
/** How far around a pixel its background is looked for. It has to be well over the width of a letter's stroke. */
const REACH = { x: 40, y: 24 };
const CONTRAST = 2;

/** A dark picture is inverted. */
export function greyOf({ pixels: rgba, width, height }: Grey): Grey {
  const pixels = new Uint8Array(width * height);
  let sum = 0;
  for (let at = 0; at < pixels.length; at++)
    sum += pixels[at] = 0.3 * rgba[4 * at]! + 0.59 * rgba[4 * at + 1]! + 0.11 * rgba[4 * at + 2]!;
  return { pixels: sum / pixels.length < 110 ? pixels.map((value) => 255 - value) : pixels, width, height };
}

/** Text that touches the edge is otherwise missed. */
export function withMargin({ pixels, width, height }: Grey): Grey {
  const wider = width + 2 * MARGIN;
  const framed = new Uint8Array(wider * (height + 2 * MARGIN)).fill(pixels[0]!);
  for (let y = 0; y < height; y++)
    framed.set(pixels.subarray(y * width, (y + 1) * width), (y + MARGIN) * wider + MARGIN);
  return { pixels: framed, width: wider, height: height + 2 * MARGIN };
}

/** Makes each pixel as dark as it differs from the median around it. So pale text and text on buttons turn black. */
export function withoutBackground({ pixels, width, height }: Grey): Grey {
  const result = new Uint8Array(pixels.length);
  for (let y = 0; y < height; y++) {
    const [top, bottom] = [Math.max(0, y - REACH.y), Math.min(height - 1, y + REACH.y)];
    // The window slides along the row, and its median is moved rather than found anew.
    const counts = new Int32Array(256);
    let [total, median, darker] = [0, 0, 0];
    const countColumn = (x: number, step: number): void => {
      for (let row = top; row <= bottom; row += 2) {
        const value = pixels[row * width + x]!;
        counts[value]! += step;
        total += step;
        if (value < median) darker += step;
      }
    };
    for (let x = -REACH.x; x < width; x++) {
      if (x + REACH.x < width) countColumn(x + REACH.x, 1);
      if (x > REACH.x) countColumn(x - REACH.x - 1, -1);
      if (x < 0) continue;
      while (darker > total / 2) darker -= counts[--median]!;
      while (darker + counts[median]! <= total / 2) darker += counts[median++]!;
      result[y * width + x] = Math.max(0, 255 - CONTRAST * Math.abs(pixels[y * width + x]! - median));
    }
  }
  return { pixels: result, width, height };
}
