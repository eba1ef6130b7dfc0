// TCP carries no user, so the system is asked who holds the other end of a loopback connection.
import { once } from "node:events";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { type AddressInfo, createServer, Socket } from "node:net";
import { endianness } from "node:os";
import { promisify } from "node:util";
import pLimit from "p-limit";
import { getOrAdd } from "../../core/base/collections.ts";
import { orNothing } from "../../core/base/errors.ts";
import { authorityOf, isLoopback, plainAddress } from "../loopback.ts";

/** Linux shows every user from outside a container as this one. */
const UNMAPPED_UID = 65534;
/** A table that changes while it is read can skip a row. */
const ATTEMPTS = 3;
const LSOF_MS = 5000;
/** These run as the user, and connect on behalf of any container or virtual machine. Linux cuts names to 15 letters. */
const FORWARDER =
  /^(?:com\.docker\.|vpnkit|qemu|gvproxy|limactl|OrbStack|slirp4netns|rootlesskit|VBox|VirtualBox)/;

/** The loopback sockets of one user, each as `127.0.0.1:50000->127.0.0.1:7391`, its own end first. */
type Sockets = ReadonlySet<string>;

const verdicts = new WeakMap<Socket, Promise<boolean>>();
const inTurn = pLimit(1);
let nextReading: Promise<Sockets> | undefined;

/** Whether the other end is shown to belong to the user of this process. Asks once for each connection. */
export function isOwnUser(socket: Socket): Promise<boolean> {
  return getOrAdd(verdicts, socket, lookUp);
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
  return (nextReading ??= inTurn(() => {
    nextReading = undefined;
    return ownSockets().catch(() => new Set<string>());
  }));
}

/** Windows names only the process that made a socket, by an id that may since have gone to another. */
async function ownSockets(): Promise<Sockets> {
  const uid = process.geteuid?.();
  if (uid === undefined || uid === UNMAPPED_UID) return new Set();
  if (process.platform === "darwin") return socketsByLsof("/usr/sbin/lsof", uid);
  if (process.platform !== "linux") return new Set();
  // There is no tcp6 where IPv6 is off.
  const tables = ["tcp", "tcp6"].map((name) => readFile(`/proc/net/${name}`, "latin1").catch(() => ""));
  return socketsInTable((await Promise.all(tables)).join(""), uid, forwardersFiles());
}

/** What the forwarders have open. A socket shows as `socket:[INODE]`. */
function forwardersFiles(): Set<string> {
  // A process may have ended, or be another user's.
  const orNone = (read: () => string[]): string[] => orNothing(read) ?? [];
  const filesOf = (pid: string): string[] =>
    /^\d/.test(pid) && FORWARDER.test(readFileSync(`/proc/${pid}/comm`, "latin1"))
      ? readdirSync(`/proc/${pid}/fd`).flatMap((fd) => orNone(() => [readlinkSync(`/proc/${pid}/fd/${fd}`)]))
      : [];
  return new Set(readdirSync("/proc").flatMap((pid) => orNone(() => filesOf(pid))));
}

export function socketsInTable(table: string, uid: number, excluded = new Set<string>()): Sockets {
  const sockets = new Set<string>();
  for (const row of table.split("\n")) {
    const [, local, remote, , , , , owner, , inode] = row.trim().split(/ +/);
    // A socket that its program has closed has no inode, and may be listed as root's.
    if (owner === String(uid) && inode !== "0" && !excluded.has(`socket:[${inode}]`))
      sockets.add(`${endOf(local!)}->${endOf(remote!)}`);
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
  // -b keeps it from waiting on a network drive; -Fcn prints a process's name after c, and each socket's ends after n.
  const words = ["-b", "-w", "-n", "-P", "-a", "-u", String(uid), "-iTCP", "-Fcn"];
  const { stdout } = await promisify(execFile)(program, words, { timeout: LSOF_MS, env: {} });
  const processes = stdout.split(/^p\d+\nc/m).filter((lines) => !FORWARDER.test(lines));
  return new Set(
    processes
      .map((lines) => lines.slice(lines.indexOf("\n")))
      .join("")
      .replace(/\[(?:::ffff:|::)([\d.]+\.\d+)\]/g, "$1")
      .match(/(?<=^n).+->.+$/gm),
  );
}
