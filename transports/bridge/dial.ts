import { randomUUID } from "node:crypto";
import { connect, type Socket } from "node:net";
import { lineWriter, readLines } from "../lines.ts";
import { authorityOf } from "../loopback.ts";
import { isSameSecret } from "../secrets.ts";
import { helloOf, type Launch } from "./hello.ts";
import {
  BRIDGE_PROTOCOL,
  CHALLENGE_HEADER,
  DECLINED,
  endsOf,
  GOODBYE,
  HELLO,
  PROOF_HEADER,
  proofOf,
  READY,
} from "./protocol.ts";
import type { ResidentRecord } from "./record.ts";
import type { Backend, BackendEvents } from "./relay.ts";

const HANDSHAKE_MS = 2000;
const MAX_HEAD_CHARACTERS = 4096;

/** Connects to the resident process. Rejects, with the reason, unless it is ours and would behave as we do. */
export async function dial(
  port: number,
  record: ResidentRecord,
  launch: Launch,
  events: BackendEvents,
): Promise<Backend> {
  const socket = connect({ host: record.address, port, noDelay: true });
  const timer = setTimeout(() => socket.destroy(new Error("it did not answer in time")), HANDSHAKE_MS);
  try {
    return await new Promise<Backend>((resolve, reject) => {
      socket.on("error", reject).on("close", () => reject(new Error("it closed the connection")));
      socket.once("connect", () => {
        exchangeProofs(socket, port, record)
          .then(() => greet(socket, launch, events))
          .then(resolve, reject);
      });
    });
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

/** Written by hand because loading `node:http` would take longer than the whole exchange. */
function exchangeProofs(socket: Socket, port: number, { address, secret }: ResidentRecord): Promise<void> {
  const challenge = randomUUID();
  const ends = endsOf(socket, "bridge");
  socket.write(
    `GET /mcp HTTP/1.1\r\nhost: ${authorityOf(address, port)}\r\nconnection: upgrade\r\n` +
      `upgrade: ${BRIDGE_PROTOCOL}\r\n${CHALLENGE_HEADER}: ${challenge}\r\n` +
      `${PROOF_HEADER}: ${proofOf(secret, "bridge", challenge, ends)}\r\n\r\n`,
  );
  return new Promise((resolve, reject) => {
    let head = "";
    socket.on("data", function read(chunk: Buffer) {
      head += chunk.toString("latin1");
      if (!head.includes("\r\n\r\n") && head.length < MAX_HEAD_CHARACTERS) return;
      socket.off("data", read);
      const proof = head.split(`\r\n${PROOF_HEADER}: `)[1]?.split("\r\n")[0];
      if (isSameSecret(proofOf(secret, "resident", challenge, ends), proof ?? "")) resolve();
      else reject(new Error("the program on that port did not prove that it is this user's mynote-mcp"));
    });
  });
}

function greet(socket: Socket, launch: Launch, events: BackendEvents): Promise<Backend> {
  const send = lineWriter(socket);
  send({ jsonrpc: "2.0", method: HELLO, params: { ...helloOf(launch) } });
  return new Promise((resolve, reject) => {
    let reads: string[] | undefined;
    let saidGoodbye = false;
    const close = async (): Promise<void> => {
      reads = undefined;
      socket.destroy();
    };
    const lose = (): void => {
      const known = reads;
      void close();
      if (known) events.onLost((tool) => saidGoodbye || known.includes(tool));
    };
    void readLines(socket, socket, (message) => {
      if (message.method === READY) {
        reads = message.params?.reads as string[];
        resolve({ receive: send, close });
      } else if (message.method === DECLINED) {
        reject(new Error(String(message.params?.reason)));
      } else if (message.method === GOODBYE) {
        saidGoodbye = true;
      } else {
        events.onMessage(message);
      }
    }).then(lose);
  });
}
