import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { messageOf } from "../../core/base/errors.ts";
import { CLIENTS } from "../_setup/clients.ts";
import { entryIn } from "../_setup/entry.ts";
import { readUserFile } from "../_user-file.ts";
import type { Report } from "./report.ts";

/** Finds entries whose runtime, program or vault has gone. Gives whether any client has an entry. */
export function checkClients(report: Report): boolean {
  let isRegistered = false;
  for (const [name, client] of Object.entries(CLIENTS)) {
    const file = client.file(process.env);
    try {
      const entry = entryIn(client, readUserFile(file) ?? "");
      if (!entry) continue;
      isRegistered = true;
      const missing = [entry.command, entry.args]
        .flat()
        .filter((word): word is string => typeof word === "string" && isAbsolute(word) && !existsSync(word));
      if (missing.length === 0) report.ok(`${client.title}: registered in ${file}`);
      else {
        const finding = `${client.title}: its entry in ${file} names what is not there:`;
        report.warn(finding, `Run \`mynote-mcp setup ${name} --write\` again.`, missing);
      }
    } catch (error) {
      report.warn(`${client.title}: cannot read ${file}: ${messageOf(error)}`, "Mend that file.");
    }
  }
  if (!isRegistered) report.ok("None has an entry. Add one with `mynote-mcp setup CLIENT --write`.");
  return isRegistered;
}
