import type { Gate } from "../gate.ts";

/** The changes that span files. */
export interface Organizer {}

export function organizer(_gate: Gate): Organizer {
  return {};
}
