import { isLoopback } from "../loopback.ts";

/** An app's scheme is a reversed domain name (RFC 8252), except in these editors. */
const APP_SCHEME = /^(?:[a-z][a-z\d-]*(?:\.[a-z\d-]+)+|cursor|vscode|vscode-insiders):$/;

export const REDIRECT_RULE =
  "A redirect URI must be https, http on loopback or an app's own scheme, with no credentials or fragment.";

/** Whether a browser may be sent there with a code. */
export function isSafeRedirect(uri: string): boolean {
  const url = URL.parse(uri);
  if (!url || url.username || url.password || /[#\s\p{C}]/u.test(uri)) return false;
  if (url.protocol === "http:") return isLoopback(url.hostname);
  return url.protocol === "https:" || APP_SCHEME.test(url.protocol);
}

/** Who gets the code, in ASCII. With an app's scheme that is the app, whatever host follows. */
export function destinationOf(uri: string): string {
  const { protocol, host } = new URL(uri);
  return /^https?:$/.test(protocol) ? host : `${protocol}//`;
}

export function withParameters(uri: string, parameters: Record<string, string | undefined>): string {
  const url = new URL(uri);
  for (const [name, value] of Object.entries(parameters)) {
    if (value !== undefined) url.searchParams.set(name, value);
  }
  return url.href;
}
