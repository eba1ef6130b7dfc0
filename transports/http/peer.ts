// TCP carries no user, so the system is asked who holds the other end of a loopback connection.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { type AddressInfo, createServer, Socket } from "node:net";
import { endianness } from "node:os";
import { promisify } from "node:util";
import { authorityOf, isLoopback, plainAddress } from "../loopback.ts";

/** Linux shows every user from outside a container as this one. */
const UNMAPPED_UID = 65534;
/** A table that changes while it is read can skip a row. */
const ATTEMPTS = 3;
const LSOF_MS = 5000;

/** The loopback sockets of one user, each as `127.0.0.1:50000->127.0.0.1:7391`, its own end first. */
type Sockets = ReadonlySet<string>;

const verdicts = new WeakMap<Socket, Promise<boolean>>();
let lastReading: Promise<unknown> = Promise.resolve();
let nextReading: Promise<Sockets> | undefined;

/** Whether the other end is shown to belong to the user of this process. Asks once for each connection. */
export function isOwnUser(socket: Socket): Promise<boolean> {
  if (!verdicts.has(socket)) verdicts.set(socket, lookUp(socket));
  return verdicts.get(socket)!;
}

/** Whether this system can show it at all, tried on a connection to ourselves. */
export async function canShowUser(): Promise<boolean> {
  const server = createServer((socket) => socket.on("error", () => {}));
  const client = new Socket();
  try {
    await once(server.listen(0, "127.0.0.1"), "listening");
    client.connect((server.address() as AddressInfo).port, "127.0.0.1");
    await Promise.all([once(client, "connect"), once(server, "connection")]);
    return await isOwnUser(client);
  } catch {
    return false;
  } finally {
    client.destroy();
    server.close();
  }
}

async function lookUp(socket: Socket): Promise<boolean> {
  const { remoteAddress, remotePort, localAddress, localPort } = socket;
  if (!isLoopback(remoteAddress) || !localAddress) return false;
  const theirs = authorityOf(plainAddress(remoteAddress!), remotePort!);
  const ours = authorityOf(plainAddress(localAddress), localPort!);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    // Once a connection has gone, its ports may be those of a new one.
    if ((await freshSockets()).has(`${theirs}->${ours}`)) return !socket.destroyed;
  }
  return false;
}

/** A reading begun after this call. Callers share it, so a flood of connections runs one at a time. */
function freshSockets(): Promise<Sockets> {
  nextReading ??= lastReading.then(() => {
    nextReading = undefined;
    return ownSockets().catch(() => new Set<string>());
  });
  lastReading = nextReading;
  return nextReading;
}

/** Windows names only the process that made a socket, by an id that may since have gone to another. */
async function ownSockets(): Promise<Sockets> {
  const uid = process.geteuid?.();
  if (uid === undefined || uid === UNMAPPED_UID) return new Set();
  if (process.platform === "darwin") return socketsByLsof("/usr/sbin/lsof", uid);
  if (process.platform !== "linux") return new Set();
  // There is no tcp6 where IPv6 is off.
  const tables = ["tcp", "tcp6"].map((name) => readFile(`/proc/net/${name}`, "latin1").catch(() => ""));
  return socketsInTable((await Promise.all(tables)).join(""), uid);
}

export function socketsInTable(table: string, uid: number): Sockets {
  const sockets = new Set<string>();
  for (const row of table.split("\n")) {
    const [, local, remote, , , , , owner, , inode] = row.trim().split(/ +/);
    // A socket that its program has closed has no inode, and may be listed as root's.
    if (owner === String(uid) && inode !== "0") sockets.add(`${endOf(local!)}->${endOf(remote!)}`);
  }
  return sockets;
}

/** The table gives an address as 32-bit words in the machine's byte order. */
function endOf(field: string): string | undefined {
  const [words, port] = field.split(":");
  const bytes = Buffer.from(words!, "hex");
  if (endianness() === "LE") bytes.swap32();
  const hex = bytes.toString("hex");
  const number = Number.parseInt(port!, 16);
  if (/^0{31}1$/.test(hex)) return authorityOf("::1", number);
  return /^(?:0{20}ffff)?.{8}$/.test(hex) ? authorityOf(bytes.subarray(-4).join("."), number) : undefined;
}

export async function socketsByLsof(program: string, uid: number): Promise<Sockets> {
  const { execFile } = await import("node:child_process");
  // -b keeps it from waiting on a network drive; -Fn prints each socket's ends on a line that starts with n.
  const words = ["-b", "-w", "-n", "-P", "-a", "-u", String(uid), "-iTCP", "-Fn"];
  const { stdout } = await promisify(execFile)(program, words, { timeout: LSOF_MS, env: {} });
  return new Set(stdout.replace(/\[(?:::ffff:|::)([\d.]+\.\d+)\]/g, "$1").match(/(?<=^n).+->.+$/gm));
}
