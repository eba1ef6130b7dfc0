import { z } from "mynote-mcp";

export const note = z.string().describe("Path, name or alias");
export const also = z.array(z.string()).optional().describe("2 or 3 other wordings or translations");
export const folder = z.string().optional();
export const expectedHash = z.string().optional().describe("Fail unless still this hash");
export const dryRun = z.boolean().optional();
export const offset = z.int().min(0).optional();
export const limit = z.int().min(1).optional();
export const answers = z.array(z.string()).optional().describe("To template prompts");
/** A year often arrives as a number. */
export const tags = z.array(z.union([z.string(), z.number().transform(String)])).optional();
