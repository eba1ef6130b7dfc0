import type { editCanvas } from "./edit.ts";

/** The editor and its layout library are loaded on first use. */
export async function loadCanvasEditor(): Promise<typeof editCanvas> {
  return (await import("./edit.ts")).editCanvas;
}
