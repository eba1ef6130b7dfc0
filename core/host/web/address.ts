import { isIP } from "node:net";
import ipaddr from "ipaddr.js";

/** True only for an address on the public internet. A kind of address that is not known to be public is not. */
export function isPublicAddress(text: string): boolean {
  // The library would also read forms such as "010.1", which a socket may take differently.
  if (isIP(text) === 0 || text.includes("%")) return false;
  const address = ipaddr.parse(text);
  if (address instanceof ipaddr.IPv4) return address.range() === "unicast";
  // A network with IPv6 alone reaches every IPv4 site through NAT64, so the address inside decides.
  if (address.match(ipaddr.IPv6.parseCIDR("64:ff9b::/96"))) {
    return isPublicAddress(address.toByteArray().slice(12).join("."));
  }
  return address.match(ipaddr.IPv6.parseCIDR("2000::/3")) && address.range() === "unicast";
}
