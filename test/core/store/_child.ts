import { once } from "node:events";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../../../core/base/errors.ts";
import { Store } from "../../../core/store/store.ts";
import { interceptWrites, SCRIPTS } from "./_writes.ts";

const { job, root, stateDir, name, count, script, killAt } = JSON.parse(process.argv[2]);
const store = new Store({ root, stateDir, warn: console.error });

async function untilTold() {
  console.log("ready");
  await once(process.stdin, "data");
  process.stdin.destroy();
}

function append(line: string) {
  return store.exclusive(async (writer) => {
    for (;;) {
      const before = store.read("log.md", Infinity).bytes;
      const bytes = Buffer.concat([before, Buffer.from(`${line}\n`)]);
      try {
        return await writer.commit([{ kind: "replace", path: "log.md", before, bytes }], {
          id: line,
          tool: name,
        });
      } catch (error) {
        if (!hasCode(error, "CONFLICT")) throw error;
      }
    }
  });
}

if (job === "append") {
  await untilTold();
  await Promise.all(Array.from({ length: count }, (_, index) => append(`${name} ${index}`)));
  await sleep(100);
} else if (job === "editor") {
  await untilTold();
  for (let index = 0; index < count; index++) {
    fs.appendFileSync(`${root}/log.md`, `${name} ${index}\n`);
    await sleep(1);
  }
} else if (job === "hold") {
  await store.exclusive(untilTold);
} else {
  interceptWrites((calls) => calls === killAt && process.kill(process.pid, "SIGKILL"));
  await store.exclusive((writer) => writer.commit(SCRIPTS[script], { id: "killed", tool: "test" }));
}
await store.close();
