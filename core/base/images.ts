export interface Image {
  readonly bytes: Uint8Array;
  readonly mimeType: string;
}

const IMAGES = Symbol("images");

/** Sends images beside a tool's JSON reply, as MCP image content. */
export function withImages<Result extends object>(result: Result, images: readonly Image[]): Result {
  return Object.assign(result, { [IMAGES]: images });
}

export function imagesOf(result: unknown): readonly Image[] {
  return (result as { [IMAGES]?: readonly Image[] } | undefined)?.[IMAGES] ?? [];
}
