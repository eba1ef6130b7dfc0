export * from "./core/api.ts";
export type { Policy } from "./core/config/schema.ts";
export type { CallOptions, ToolListing, ToolReply } from "./core/runtime/types.ts";
export { createMynote, type Mynote, type MynoteClient } from "./transports/embedded.ts";
