// A bridge opens with an HTTP upgrade in which each side proves that it can read the resident's record.
// It then sends HELLO and gets READY or DECLINED; after that, both sides send MCP, one message a line.
import { createHmac } from "node:crypto";
import type { Socket } from "node:net";
import { plainAddress } from "../loopback.ts";

export const BRIDGE_PROTOCOL = "mynote-bridge";
export const CHALLENGE_HEADER = "mynote-challenge";
export const PROOF_HEADER = "mynote-proof";

export const HELLO = "mynote/hello";
/** Names the tools that only read. It is sent again whenever the tools change. */
export const READY = "mynote/ready";
export const DECLINED = "mynote/declined";
/** The resident is stopping, and never began any call that it has not answered. */
export const GOODBYE = "mynote/goodbye";

type Role = "bridge" | "resident";

/** The two ends of a TCP connection, which each side works out for itself. */
export function endsOf(socket: Socket, self: Role): string {
  const local = `${plainAddress(socket.localAddress ?? "")} ${socket.localPort}`;
  const remote = `${plainAddress(socket.remoteAddress ?? "")} ${socket.remotePort}`;
  return self === "bridge" ? `${local} ${remote}` : `${remote} ${local}`;
}

/** A proof holds for one role and one connection, so it can be neither reflected nor relayed. */
export function proofOf(secret: string, role: Role, challenge: string, ends: string): string {
  return createHmac("sha256", secret).update(`${role}\n${ends}\n${challenge}`).digest("hex");
}
