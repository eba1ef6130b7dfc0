// Drives the review page, and the card inside the MCP Apps SDK's own host, in the system's Chromium.
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { type Browser, chromium, type Page } from "playwright-core";

/** `CHROMIUM` names one that is not on the PATH. */
export const CHROMIUM =
  process.env.CHROMIUM ??
  ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) =>
      (process.env.PATH ?? "").split(path.delimiter).map((folder) => path.join(folder, name)),
    )
    .find((file) => fs.existsSync(file));

export function launch(): Promise<Browser> {
  const quiet = "gpu quic background-networking component-update sync"
    .split(" ")
    .map((name) => `--disable-${name}`);
  return chromium.launch({ executablePath: CHROMIUM, args: [...quiet, "--no-first-run"] });
}

const HOST = `
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";
window.host = async (html, args, hostContext) => {
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.sandbox = "allow-scripts";
  frame.style = "width: 100%; border: 0";
  const bridge = new AppBridge(null, { name: "host", version: "1" }, { serverTools: {}, openLinks: {} }, { hostContext });
  bridge.oncalltool = (params) => window.callTool(params);
  bridge.onopenlink = async ({ url }) => ((window.opened = url), {});
  bridge.onsizechange = ({ height }) => (frame.style.height = height + "px");
  bridge.oninitialized = () => bridge.sendToolInput({ arguments: args });
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
};`;

/** The default policy of the MCP Apps specification. */
const POLICY =
  "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; connect-src 'none'";

/** Shows the card of a call of `history`. `sent` collects all that the card sends to the server. */
export async function showCard(page: Page, client: any, args = {}, hostContext = {}) {
  const tool = (await client.listTools()).tools.find(({ name }) => name === "history");
  const { contents } = await client.readResource({ uri: tool._meta.ui.resourceUri });
  const sent: any[] = [];
  await page.exposeFunction("callTool", (params) => (sent.push(params), client.callTool(params)));
  const html = contents[0].text.replace(
    "<head>",
    `$&<meta http-equiv="content-security-policy" content="${POLICY}">`,
  );
  await page.route("**/*", (route) =>
    route.fulfill({ contentType: "text/html", body: "<!doctype html><body>" }),
  );
  await page.goto("http://localhost/");
  const { outputFiles } = await build({
    stdin: { contents: HOST, resolveDir: "." },
    bundle: true,
    write: false,
  });
  await page.addScriptTag({ content: outputFiles[0].text });
  await page.evaluate((given) => (globalThis as any).host(...given), [html, args, hostContext]);
  return { card: page.frameLocator("iframe"), sent };
}
