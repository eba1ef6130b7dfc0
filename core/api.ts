// The plugin API: all that a tool, built in or not, imports from "mynote-mcp".
export { z } from "zod";
export { defineConfig, type MynoteConfig } from "./config/schema.ts";
export { type ErrorCode, MynoteError } from "./errors.ts";
export type { Hint, HintEvent, HintRule } from "./hints/types.ts";
export * from "./limits.ts";
export * from "./paths.ts";
export { withImages } from "./runtime/images.ts";
export { jsonBytes, type Page, page } from "./runtime/page.ts";
export { defineTool, type Effect, type Logger, type Tool, type ToolContext } from "./runtime/tool.ts";
export type * from "./vault/types.ts";
export type { Vault } from "./vault/vault.ts";
export * from "./bases/api.ts";
export * from "./edit/api.ts";
export * from "./files/api.ts";
export * from "./links/api.ts";
export * from "./markdown/api.ts";
export * from "./notes/api.ts";
export * from "./search/api.ts";
