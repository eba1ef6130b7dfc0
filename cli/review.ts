import { spawn } from "node:child_process";
import type { Runtime, Session } from "../core/runtime/runtime.ts";
import { canShowUser } from "../transports/http/peer.ts";
import { serveReviewPage } from "../transports/review/page.ts";
import type { Invocation } from "./_commands.ts";
import { loadForOwner } from "./_one-shot.ts";
import { stopRequested } from "./_process.ts";
import { withSession } from "./_runtime.ts";

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

export async function run({ flags, output }: Invocation): Promise<void> {
  const serve = async (session: Session, runtime: Runtime): Promise<void> => {
    // The configured port is the resident process's.
    const page = await serveReviewPage(session, flags.port === undefined ? 0 : runtime.config.port);
    output.write(`${page.link}\n`);
    runtime.log.info("Open this link, and keep it to yourself. Ctrl-C closes the page.");
    if (process.stderr.isTTY && (process.platform === "win32" || (await canShowUser()))) {
      const [program, ...words] = OPENERS[process.platform] ?? ["xdg-open"];
      // Without a browser, the printed link still works.
      spawn(program!, [...words, page.launchLink], { stdio: "ignore", detached: true })
        .on("error", () => {})
        .unref();
    }
    await stopRequested();
    await page.close();
  };
  await withSession(await loadForOwner(flags), serve, { isOwner: true });
}
