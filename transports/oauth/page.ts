import { createHash } from "node:crypto";
import type { Response } from "express";
import { isLoopback } from "../loopback.ts";
import { publisherOf } from "./documents.ts";
import type { Choice } from "./policies.ts";
import { destinationOf } from "./redirects.ts";
import { wordingFor } from "./wording.ts";

export const CONSENT_PATH = "/consent";

const STYLE = `
:root { color-scheme: light dark; font: 100%/1.5 system-ui, sans-serif }
* { box-sizing: border-box }
main { max-width: 30rem; margin: clamp(1rem, 6vh, 4rem) auto; padding: 0 .75rem; overflow-wrap: anywhere }
h1 { font-size: 1.4rem; line-height: 1.3; word-break: auto-phrase }
dl, .choice { border: 1px solid #8888; border-radius: .5rem; padding: .6rem .75rem }
dt, small { font-size: .875rem; opacity: .8 }
dd { margin: 0; font-weight: 600; overflow: hidden }
dd + dt { margin-top: .5rem }
small { display: block; font-weight: 400 }
fieldset { min-width: 0; margin: 0 0 1rem; padding: 0; border: 0 }
legend, label[for] { padding: 0; font-weight: 600 }
.choice { display: flex; gap: .75rem; align-items: center; margin-top: .5rem }
.choice input { flex: none; margin: 0 }
#passphrase, button { width: 100%; min-height: 2.75rem; margin-top: .5rem; padding: 0 .75rem; font: inherit;
  border: 1px solid #888; border-radius: .5rem }
.buttons { display: flex; gap: .75rem; margin-top: .5rem }
button[value=allow] { border-color: #1d4ed8; background: #1d4ed8; color: #fff; font-weight: 600 }
[role=alert] { padding: .6rem .75rem; border-left: .25rem solid #dc2626; background: #dc262622 }
`;

export interface ConsentView {
  readonly clientId: string;
  readonly clientName: string;
  readonly redirectUri: string;
  readonly ticket: string;
  readonly choices: readonly Choice[];
  readonly chosen: string;
  readonly problem?: string;
}

class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

/** Whatever is put into it is text, unless it was itself made here. */
function markup(parts: TemplateStringsArray, ...values: (string | Markup | Markup[])[]): Markup {
  const render = (value: string | Markup): string =>
    value instanceof Markup ? value.source : value.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
  return new Markup(
    String.raw({ raw: parts }, ...values.map((value) => [value].flat().map(render).join(""))),
  );
}

export function sendConsent(response: Response, status: number, view: ConsentView): void {
  const words = wordingFor(response);
  const publisher = publisherOf(view.clientId);
  const { clientName, redirectUri, ticket, choices, chosen, problem } = view;
  const { protocol, hostname } = new URL(redirectUri);
  const isOnDevice = protocol !== "https:" || isLoopback(hostname);
  const options = choices.map(
    ({ value, title, detail }) => markup`<label class="choice">
<input type="radio" name="policy" value="${value}"${value === chosen ? " checked" : ""}>
<span>${title}<small>${detail}</small></span></label>`,
  );
  // Allow comes first because Enter presses the first button.
  const body = markup`${problem ? markup`<p role="alert">${problem}</p>` : ""}
<dl>
<dt>${words.callsItself}</dt><dd><bdi>${clientName}</bdi></dd>
${publisher ? markup`<dt>${words.publisher}</dt><dd>${publisher}</dd>` : ""}
<dt>${words.destination}</dt>
<dd>${destinationOf(redirectUri)}${isOnDevice ? markup`<small>${words.onDevice}</small>` : ""}</dd>
</dl>
<p>${words.caution}</p>
<form method="post" action="${CONSENT_PATH}">
<input type="hidden" name="ticket" value="${ticket}">
<fieldset><legend>${words.policy}</legend>${options}</fieldset>
<label for="passphrase">${words.passphrase}</label>
<input id="passphrase" name="passphrase" type="password" autocomplete="current-password" required>
<div class="buttons">
<button name="decision" value="allow">${words.allow}</button>
<button name="decision" value="deny" formnovalidate>${words.deny}</button>
</div>
</form>`;
  send(response, status, words.question, body);
}

/** `returnTo` is a client's redirect URI, with the error in its query. */
export function sendProblem(response: Response, status: number, problem: string, returnTo?: string): void {
  const words = wordingFor(response);
  const link = returnTo
    ? markup`<p><a href="${returnTo}">${words.goBack(destinationOf(returnTo))}</a></p>`
    : "";
  send(response, status, words.cannotConnect, markup`<p role="alert">${problem}</p>${link}`);
}

function send(response: Response, status: number, title: string, body: Markup): void {
  const style = createHash("sha256").update(STYLE).digest("base64");
  const page = markup`<!doctype html>
<html lang="${wordingFor(response).language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} - mynote-mcp</title>
<style>${new Markup(STYLE)}</style>
<main><h1>${title}</h1>${body}</main>
</html>
`;
  response.writeHead(status, {
    "content-type": "text/html; charset=utf-8",
    // No form-action: browsers apply it to every redirect after the form, and a client may make several.
    "content-security-policy": `default-src 'none'; style-src 'sha256-${style}'; base-uri 'none'; frame-ancestors 'none'`,
    "x-frame-options": "DENY",
    "x-content-type-options": "nosniff",
    // With no-referrer, the form would be posted with `Origin: null`.
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
  });
  response.end(page.source);
}
