import { z } from "mynote-mcp";

export const filePath = z.string().describe("Path from the vault root");

/** A plain-text reply, with the id that `undo` takes. */
export function done(message: string, change: string | undefined): string {
  return change ? `${message} (change ${change})` : message;
}
