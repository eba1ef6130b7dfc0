import type { PhotonImage } from "@cf-wasm/photon/node";
import { MynoteError } from "../base/errors.ts";
import type { Image } from "../base/images.ts";

/** As base64 this stays below 1 MB, the most that the strictest client takes in one result. */
export const MAX_IMAGE_BYTES = 700_000;
/** Models refuse longer sides once a conversation holds many images. */
const MAX_SIDE = 2000;
const SCALED_SIDE = 1568;
/** Above a phone's 48 or 50 megapixels. A few kilobytes of PNG can claim gigabytes. */
const MAX_PIXELS = 52_000_000;
const JPEG_QUALITY = 82;
const SENDABLE = new Set(["png", "jpg", "gif", "webp"]);
const DECODABLE = new Set([...SENDABLE, "bmp", "tiff"]);

interface Size {
  readonly width: number;
  readonly height: number;
}

/** The size is the original's, upright. */
export interface FittedImage extends Size {
  readonly image: Image;
  readonly scaledTo?: Size;
}

type Pixels = Size & { readonly pixels: Uint8Array };
type Photon = typeof import("@cf-wasm/photon/node");

async function decoded(
  bytes: Uint8Array,
): Promise<Size & { photon: Photon; original: PhotonImage; type: string; orientation: number }> {
  const { imageMeta } = await import("image-meta");
  const { type = "", width, height, orientation = 1 } = decoding(() => imageMeta(bytes));
  if (!DECODABLE.has(type)) {
    throw new MynoteError("UNSUPPORTED", `${type.toUpperCase()} images cannot be shown; PNG and JPEG can.`);
  }
  if (!(width * height <= MAX_PIXELS)) {
    const limit = `${MAX_PIXELS / 1e6} megapixels`;
    throw new MynoteError("TOO_LARGE", `The image is ${width}x${height}; up to ${limit} can be shown.`);
  }
  const photon = await import("@cf-wasm/photon/node");
  const original = decoding(() => photon.PhotonImage.new_from_byteslice(bytes));
  return { photon, original, type, width, height, orientation };
}

/** An image as upright RGBA, at the scale that `scaleFor` gives for its number of pixels. */
export async function pixelsOf(bytes: Uint8Array, scaleFor: (area: number) => number): Promise<Pixels> {
  const { photon, original, width, height, orientation } = await decoded(bytes);
  try {
    return resized(photon, original, scaleFor(width * height), orientation, photon.SamplingFilter.CatmullRom);
  } finally {
    original.free();
  }
}

/** An image that any client accepts: the file itself where possible, else a smaller PNG or JPEG. */
export async function fitImage(bytes: Uint8Array, maxBytes: number): Promise<FittedImage> {
  // Even a file that is sent as it is gets decoded: a damaged image makes a model's API refuse the whole chat.
  const { photon, original, type, width, height, orientation } = await decoded(bytes);
  const size = orientation >= 5 ? { width: height, height: width } : { width, height };
  try {
    const longest = Math.max(width, height);
    if (SENDABLE.has(type) && bytes.length <= maxBytes && longest <= MAX_SIDE && orientation === 1) {
      return { ...size, image: { bytes, mimeType: `image/${type === "jpg" ? "jpeg" : type}` } };
    }
    for (let scale = Math.min(1, SCALED_SIDE / longest); ;) {
      const { image, ...scaledTo } = shrink(
        photon,
        original,
        scale,
        orientation,
        type === "jpg" ? 0 : maxBytes,
      );
      if (image.bytes.length <= maxBytes)
        return { ...size, image, scaledTo: scale < 1 ? scaledTo : undefined };
      scale *= 0.9 * Math.sqrt(maxBytes / image.bytes.length);
    }
  } finally {
    original.free();
  }
}

/** PNG keeps a screenshot's text sharp, so it is preferred up to `maxPngBytes`. */
function shrink(
  photon: Photon,
  original: PhotonImage,
  scale: number,
  orientation: number,
  maxPngBytes: number,
): Size & { image: Image } {
  const { pixels, width, height } = resized(
    photon,
    original,
    scale,
    orientation,
    photon.SamplingFilter.Triangle,
  );
  const upright = new photon.PhotonImage(pixels, width, height);
  const png = maxPngBytes > 0 ? upright.get_bytes() : undefined;
  const image =
    png && png.length <= maxPngBytes
      ? { bytes: png, mimeType: "image/png" }
      : { bytes: upright.get_bytes_jpeg(JPEG_QUALITY), mimeType: "image/jpeg" };
  upright.free();
  return { width, height, image };
}

function resized(
  photon: Photon,
  original: PhotonImage,
  scale: number,
  orientation: number,
  filter: number,
): Pixels {
  const scaled = (length: number): number => Math.max(1, Math.round(length * scale));
  const stored = { width: scaled(original.get_width()), height: scaled(original.get_height()) };
  const image = photon.resize(original, stored.width, stored.height, filter);
  const upright = uprightOnWhite(image.get_raw_pixels(), stored, orientation);
  image.free();
  return upright;
}

/** Encoding drops the EXIF orientation, and JPEG drops transparency, so both are applied to the pixels. */
function uprightOnWhite(rgba: Uint8Array, stored: Size, orientation: number): Pixels {
  const isTransposed = orientation >= 5;
  const mirrorsX = [2, 3, 7, 8].includes(orientation);
  const mirrorsY = [3, 4, 6, 7].includes(orientation);
  const { width, height } = isTransposed ? { width: stored.height, height: stored.width } : stored;
  const pixels = new Uint8Array(rgba.length).fill(255);
  for (let y = 0, from = 0; y < stored.height; y++) {
    for (let x = 0; x < stored.width; x++, from += 4) {
      const column = mirrorsX ? stored.width - 1 - x : x;
      const row = mirrorsY ? stored.height - 1 - y : y;
      const to = 4 * (isTransposed ? column * width + row : row * width + column);
      const opacity = rgba[from + 3]! / 255;
      for (let channel = 0; channel < 3; channel++) {
        pixels[to + channel] = 255 - (255 - rgba[from + channel]!) * opacity;
      }
    }
  }
  return { pixels, width, height };
}

function decoding<T>(work: () => T): T {
  try {
    return work();
  } catch {
    throw new MynoteError("UNSUPPORTED", "The image is damaged, or is not in a format that can be shown.");
  }
}
