import { extensionOf } from "../base/paths.ts";

/** The formats that Obsidian accepts, and a few more that cameras and recorders produce. */
const MIME_TYPES = new Map([
  ["avif", "image/avif"],
  ["bmp", "image/bmp"],
  ["gif", "image/gif"],
  ["heic", "image/heic"],
  ["heif", "image/heif"],
  ["jpeg", "image/jpeg"],
  ["jpg", "image/jpeg"],
  ["png", "image/png"],
  ["svg", "image/svg+xml"],
  ["tif", "image/tiff"],
  ["tiff", "image/tiff"],
  ["webp", "image/webp"],
  ["3gp", "audio/3gpp"],
  ["aac", "audio/aac"],
  ["flac", "audio/flac"],
  ["m4a", "audio/mp4"],
  ["mp3", "audio/mpeg"],
  ["ogg", "audio/ogg"],
  ["opus", "audio/ogg"],
  ["wav", "audio/wav"],
  ["avi", "video/x-msvideo"],
  ["m4v", "video/mp4"],
  ["mkv", "video/x-matroska"],
  ["mov", "video/quicktime"],
  ["mp4", "video/mp4"],
  ["ogv", "video/ogg"],
  ["webm", "video/webm"],
  ["pdf", "application/pdf"],
]);

export function mimeTypeOf(path: string): string | undefined {
  return MIME_TYPES.get(extensionOf(path));
}

/** An image, audio or video file, by its extension. */
export function isMediaFile(path: string): boolean {
  return /^(image|audio|video)\//.test(mimeTypeOf(path) ?? "");
}
