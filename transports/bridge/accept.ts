import { randomBytes } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { withinGrace } from "../../core/base/deadline.ts";
import { messageOf } from "../../core/base/errors.ts";
import type { Runtime, Session } from "../../core/runtime/runtime.ts";
import { Connection } from "../connection.ts";
import { Refusal, responseHead } from "../http/refusal.ts";
import { lineWriter, readLines } from "../lines.ts";
import { isLoopback } from "../loopback.ts";
import { isRequest, type Message } from "../messages.ts";
import { isSameSecret } from "../secrets.ts";
import type { Hello } from "./hello.ts";
import { callerFor } from "./match.ts";
import {
  BRIDGE_PROTOCOL,
  CHALLENGE_HEADER,
  DECLINED,
  endsOf,
  GOODBYE,
  PROOF_HEADER,
  proofOf,
  READY,
} from "./protocol.ts";
import { removeRecord, writeRecord } from "./record.ts";

/** The resident's side of the bridges. */
export class BridgeAcceptor {
  readonly #runtime: Runtime;
  readonly #hello: Hello;
  readonly #secret = randomBytes(32).toString("hex");
  readonly #connections = new Map<Socket, Connection | undefined>();
  #port: number | undefined;
  #isClosing = false;

  constructor(runtime: Runtime, hello: Hello) {
    this.#runtime = runtime;
    this.#hello = hello;
  }

  /** Lets bridges find this process. If that fails they serve by themselves, so this server goes on. */
  publish(address: string, port: number): void {
    if (!isLoopback(address)) return;
    try {
      writeRecord(port, { address, secret: this.#secret, vaults: this.#runtime.config.vaults });
      this.#port = port;
    } catch (error) {
      this.#runtime.log.warn(`stdio clients will not find this process: ${messageOf(error)}`);
    }
  }

  accept({ headers, socket }: IncomingMessage): void {
    const challenge = String(headers[CHALLENGE_HEADER]);
    const ends = endsOf(socket, "resident");
    const expected = proofOf(this.#secret, "bridge", challenge, ends);
    if (!isLoopback(socket.remoteAddress) || !isSameSecret(expected, String(headers[PROOF_HEADER]))) {
      throw new Refusal(403, "Only this user's own `mynote-mcp stdio` may bridge.");
    }
    const proof = proofOf(this.#secret, "resident", challenge, ends);
    socket.write(
      responseHead(101, { connection: "upgrade", upgrade: BRIDGE_PROTOCOL, [PROOF_HEADER]: proof }),
    );
    void this.#serve(socket);
  }

  async close(): Promise<void> {
    this.#isClosing = true;
    if (this.#port !== undefined) removeRecord(this.#port, this.#secret);
    await Promise.all(
      [...this.#connections].map(async ([socket, connection]) => {
        if (await withinGrace(connection?.settled())) lineWriter(socket)({ jsonrpc: "2.0", method: GOODBYE });
        connection?.close();
        if (!socket.destroyed) await withinGrace(new Promise<void>((resolve) => socket.end(resolve)));
      }),
    );
  }

  async #serve(socket: Socket): Promise<void> {
    const send = lineWriter(socket);
    let connection: Connection | undefined;
    let stopAnnouncing: (() => void) | undefined;
    const greet = ({ params }: Message): void => {
      let session: Session;
      try {
        session = this.#runtime.connect(callerFor(this.#hello, params as unknown as Hello));
      } catch (error) {
        return send({ jsonrpc: "2.0", method: DECLINED, params: { reason: messageOf(error) } });
      }
      const announce = (): void =>
        send({ jsonrpc: "2.0", method: READY, params: { reads: session.toolNames("read") } });
      announce();
      stopAnnouncing = this.#runtime.onToolsChanged(announce);
      connection = new Connection(this.#runtime, session, send);
      this.#connections.set(socket, connection);
    };

    this.#connections.set(socket, undefined);
    await readLines(socket, socket, (message) => {
      // A request that comes during shutdown is left for the bridge to send elsewhere after GOODBYE.
      if (this.#isClosing && isRequest(message)) return;
      if (connection) connection.receive(message);
      else greet(message);
    });
    stopAnnouncing?.();
    await connection?.settled();
    connection?.close();
    socket.destroy();
    this.#connections.delete(socket);
  }
}
