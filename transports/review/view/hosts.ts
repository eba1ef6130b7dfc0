// The two places in which the view runs: a browser tab, and a frame in a chat that speaks MCP Apps.
import type { Answer, Decision, Failure, Question, Request } from "../protocol.ts";
import { signedText } from "../protocol.ts";

export interface Host {
  readonly isCard: boolean;
  /** Rejects with a `Failure`. */
  readonly ask: <Name extends Question>(name: Name, request: Request<Name>) => Promise<Answer<Name>>;
  /** Where a plain link cannot be followed. */
  readonly open?: (url: string) => void;
}

/** What a host tells the view, at the start or later. */
export type Setting = Omit<Request<"list">, "offset"> & { readonly locale?: string | undefined };

function unwrapped<Value>(value: { error?: Failure }): Value {
  if (value.error) throw value.error;
  return value as Value;
}

export function pageHost(): Host {
  // The token leaves the address bar, and outlives a reload.
  const takeToken = (): void => {
    if (location.hash) sessionStorage.setItem("token", location.hash.slice(1));
    history.replaceState(null, "", "/");
  };
  takeToken();
  addEventListener("hashchange", takeToken);
  return {
    isCard: false,
    async ask(ask, request) {
      const headers = { authorization: `Bearer ${sessionStorage.getItem("token")}` };
      const body = JSON.stringify({ ...request, ask });
      const response = await fetch("/", { method: "POST", headers, body }).catch(() => undefined);
      if (!response || response.status === 401) throw { code: response ? "LOCKED" : "STOPPED", message: "" };
      return unwrapped(await response.json());
    },
  };
}

let key = "";

/** The owner's key never leaves the card. A host may give it no storage, and then it lasts as long as the card. */
export function approvalKey(given?: string): string {
  key = given ?? key;
  try {
    if (given !== undefined) localStorage.setItem("mynote-approval-key", given);
    return key || (localStorage.getItem("mynote-approval-key") ?? "");
  } catch {
    return key;
  }
}

async function proofOf(decision: Decision): Promise<string> {
  const bytes = (text: string): Uint8Array<ArrayBuffer> => new TextEncoder().encode(text);
  const secret = await crypto.subtle.importKey(
    "raw",
    bytes(approvalKey()),
    { name: "HMAC", hash: "SHA-256" },
    false,
    ["sign"],
  );
  const signature = new Uint8Array(await crypto.subtle.sign("HMAC", secret, bytes(signedText(decision))));
  return Array.from(signature, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

interface HostContext {
  readonly theme?: string;
  readonly locale?: string;
  readonly styles?: { readonly variables?: Record<string, string> };
}

export async function cardHost(onSetting: (setting: Setting) => void): Promise<Host> {
  const root = document.documentElement;
  const waiting = new Map<unknown, { resolve(value: never): void; reject(error: unknown): void }>();
  let lastId = 0;
  const send = (message: object): void => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  const request = <Result>(method: string, params: object): Promise<Result> =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, { resolve, reject });
      send({ id: lastId, method, params });
    });
  const adopt = ({ theme, locale, styles }: HostContext = {}): void => {
    if (theme) root.style.colorScheme = theme;
    for (const [name, value] of Object.entries(styles?.variables ?? {})) root.style.setProperty(name, value);
    if (locale) onSetting({ locale });
  };
  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    const { id, method, params, result, error } = data;
    if (method === "ui/notifications/host-context-changed") adopt(params);
    else if (method === "ui/notifications/tool-input") {
      // A model may fill an unused argument with null or "".
      for (const name of ["note", "since", "change", "vault"])
        onSetting({ [name]: params.arguments?.[name] || undefined });
    } else if (method === undefined) {
      if (error) waiting.get(id)?.reject(error);
      else waiting.get(id)?.resolve(result as never);
      waiting.delete(id);
    } else if (id !== undefined) {
      const isKnown = method === "ping" || method === "ui/resource-teardown";
      send(isKnown ? { id, result: {} } : { id, error: { code: -32601, message: "Method not found" } });
    }
  });

  const { hostContext } = await request<{ hostContext?: HostContext }>("ui/initialize", {
    appInfo: { name: "mynote-mcp", version: "1" },
    appCapabilities: {},
    protocolVersion: "2026-01-26",
  });
  adopt(hostContext);
  send({ method: "ui/notifications/initialized" });
  new ResizeObserver(() => {
    send({
      method: "ui/notifications/size-changed",
      params: { height: Math.ceil(document.body.offsetHeight) },
    });
  }).observe(document.body);

  return {
    isCard: true,
    open: (url) => void request("ui/open-link", { url }).catch(() => {}),
    async ask(ask, given) {
      const proof = ask === "decide" ? await proofOf(given as never) : undefined;
      // An undo is the client's own tool, so that the host and the client's policy judge it as they always do.
      const call =
        ask === "undo"
          ? { name: "undo", arguments: given }
          : { name: "history", arguments: { card: JSON.stringify({ ask, ...given, proof }) } };
      const { content } = await request<{ content: { text: string }[] }>(
        "tools/call",
        JSON.parse(JSON.stringify(call)),
      );
      return unwrapped(JSON.parse(content[0]!.text));
    },
  };
}
