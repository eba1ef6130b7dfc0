export * from "./core/api.ts";
export type { Policy } from "./core/config/schema.ts";
export type { CallOptions } from "./core/runtime/call.ts";
export type { ToolListing } from "./core/runtime/registry.ts";
export type { ToolReply } from "./core/runtime/reply.ts";
export { createMynote, type Mynote, type MynoteClient } from "./transports/embedded.ts";
