/** An address as it is compared: without brackets, and IPv4 without its IPv6 wrapping. */
export function plainAddress(address: string): string {
  return address.toLowerCase().replace(/^\[|\]$|^::ffff:(?=\d+\.)/g, "");
}

/** Whether a host name or an address can only mean this machine. */
export function isLoopback(host: string | undefined): boolean {
  return /^(localhost|::1|127(\.\d{1,3}){3})$/.test(plainAddress(host ?? ""));
}

/** Where a program on this machine finds a server that listens on `host`. */
export function reachableAt(host: string): string {
  const address = plainAddress(host);
  return { "0.0.0.0": "127.0.0.1", "::": "::1" }[address] ?? address;
}

/** An address and port as they are written in a URL. */
export function authorityOf(address: string, port: number): string {
  return `${address.includes(":") ? `[${address}]` : address}:${port}`;
}
