import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { launchd } from "../../cli/_service/launchd.ts";
import { systemd } from "../../cli/_service/systemd.ts";
import { run, site } from "../support/process.ts";
import { scratch, writeFiles } from "../support/scratch.ts";

const AWKWARD = `私の 100%h $HOME \${X} "it's" <a&b> \\n ;`;
const isMissing = (program) => spawnSync(program, ["--version"]).status !== 0;
const posix = { skip: process.platform === "win32" };
const modeOf = (file) => fs.statSync(file).mode & 0o777;

/** Stand-ins for both managers, which log their calls. The service runs while the file `up` exists. */
function withManagers(options = {}) {
  const place = site({}, options);
  const script = `#!/bin/sh
echo "$*" >> "$HOME/calls"
[ -z "$BROKEN" ] || { echo "Failed to connect to bus" >&2; exit 1; }
case "$*" in
  *restart*|bootstrap*) : > "$HOME/up" ;;
  *disable*|bootout*) /bin/rm "$HOME/up" ;;
  *is-active*) [ -e "$HOME/up" ] && echo active || { echo failed; exit 3; } ;;
  print*) [ -e "$HOME/up" ] && echo "state = running" || exit 113 ;;
esac\n`;
  const bin = scratch({
    systemctl: script,
    launchctl: script,
    "platform.cjs": 'Object.defineProperty(process, "platform", { value: process.env.PLATFORM });',
  });
  for (const name of ["systemctl", "launchctl"]) fs.chmodSync(path.join(bin, name), 0o755);
  place.program.splice(1, 0, "--require", path.join(bin, "platform.cjs"));
  Object.assign(place.env, { PATH: bin, PLATFORM: "linux", ...options.env });
  const calls = () => fs.readFileSync(path.join(place.home, "calls"), "utf8").trim().split("\n");
  return { ...place, calls };
}

test("systemd reads awkward paths back as they were", { skip: isMissing("systemd-analyze") }, () => {
  const folder = scratch({ [`${AWKWARD}/node`]: "", "私の 100% & co/node": "" });
  for (const parent of [AWKWARD, "私の 100% & co"]) {
    const program = path.join(folder, parent, "node");
    fs.chmodSync(program, 0o755);
    const service = { words: [program, AWKWARD], variables: { A: AWKWARD }, secrets: {} };
    writeFiles(folder, { "test.service": systemd({}).files(service)[0].text });
    const verify = (env) =>
      spawnSync("systemd-analyze", ["verify", path.join(folder, "test.service")], { encoding: "utf8", env });
    const { status, stderr } = verify(process.env);
    assert.equal(status, 0, stderr);
    assert.doesNotMatch(stderr, /test\.service/);
    const { stdout } = verify({ ...process.env, SYSTEMD_LOG_LEVEL: "debug" });
    assert.ok(stdout.includes(`Environment: A=${AWKWARD}\n`));
    // The dump quotes as a shell does, and `$$` becomes `$` only when the service starts.
    const line = /Command Line: (.*)/.exec(stdout)[1];
    const words = spawnSync("sh", ["-c", `printf '%s\\n' ${line}`], { encoding: "utf8" }).stdout;
    assert.deepEqual(words.replaceAll("$$", "$").trimEnd().split("\n").slice(-2), service.words);
    assert.doesNotMatch(words.replaceAll("$$", ""), /\$/);
  }
});

test(
  "a plist parser reads awkward paths back as they were",
  { skip: isMissing("python3") || posix.skip },
  () => {
    const [{ text }] = launchd().files({
      words: ["/node", AWKWARD],
      variables: { A: AWKWARD },
      secrets: { B: "]]>" },
    });
    const read = "import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))";
    const plist = JSON.parse(spawnSync("python3", ["-c", read], { input: text, encoding: "utf8" }).stdout);
    assert.deepEqual(plist.ProgramArguments, ["/node", AWKWARD]);
    assert.deepEqual(plist.EnvironmentVariables, { A: AWKWARD, B: "]]>" });
  },
);

test("a systemd service is installed with the shell's settings, and removed", posix, async (t) => {
  const place = withManagers({
    config: "{ clients: { phone: { token: process.env.PHONE } } }",
    env: {
      MYNOTE_TOKEN: 's3cret"$\\',
      PHONE: "s3cret2",
      MYNOTE_READONLY: "1",
      TZ: "Asia/Tokyo",
      OTHER: "no",
    },
  });
  const service = (action) => run(t, place, ["service", action]);
  const unit = path.join(place.home, "config/systemd/user/mynote-mcp.service");
  const secrets = path.join(place.home, ".local/state/mynote/service.env");

  const printed = await service("print");
  assert.ok(!fs.existsSync(unit));
  assert.equal((await service("install")).status, 0);
  assert.deepEqual(place.calls(), [
    "--user daemon-reload",
    "--user enable mynote-mcp.service",
    "--user restart mynote-mcp.service",
  ]);
  const text = fs.readFileSync(unit, "utf8");
  assert.equal(printed.stdout, text);
  for (const setting of ["MYNOTE_READONLY=1", "TZ=Asia/Tokyo", place.vault, secrets])
    assert.ok(text.includes(setting));
  assert.doesNotMatch(text + printed.stderr, /s3cret|OTHER/);
  assert.equal(fs.readFileSync(secrets, "utf8"), 'MYNOTE_TOKEN="s3cret\\"\\$\\\\"\nPHONE="s3cret2"\n');
  assert.equal(modeOf(secrets), 0o600);

  assert.equal((await service("status")).status, 0);
  fs.rmSync(path.join(place.home, "up"));
  assert.match((await service("status")).stdout, /not running \(failed\)/);
  writeFiles(place.home, { up: "" });
  await service("uninstall");
  assert.ok([unit, secrets, path.join(place.home, "up")].every((file) => !fs.existsSync(file)));
  assert.equal((await service("status")).status, 1);
});

test("a launchd agent is private, and replaces one written by hand", posix, async (t) => {
  const place = withManagers({ env: { PLATFORM: "darwin", MYNOTE_TOKEN: "s3cret" } });
  const plist = path.join(place.home, "Library/LaunchAgents/com.mynote.mcp.plist");
  writeFiles(place.home, { "Library/LaunchAgents/com.mynote.mcp.plist": "by hand", up: "" });
  assert.doesNotMatch((await run(t, place, ["service", "print"])).stdout, /s3cret/);
  assert.equal((await run(t, place, ["service", "install"])).status, 0);
  const verbs = place.calls().map((call) => call.split(" ")[0]);
  assert.deepEqual(verbs, ["print", "bootout", "print", "enable", "bootstrap"]);
  assert.match(fs.readFileSync(plist, "utf8"), /s3cret/);
  assert.equal(modeOf(plist), 0o600);
  assert.equal(fs.readFileSync(`${plist}.mynote-backup`, "utf8"), "by hand");
  assert.match((await run(t, place, ["service", "status"])).stdout, /is running/);
  await run(t, place, ["service", "uninstall"]);
  assert.ok(!fs.existsSync(plist) && !fs.existsSync(path.join(place.home, "up")));
});

test("a service that could not start is refused, and a manager's failure is passed on", posix, async (t) => {
  const place = withManagers();
  const install = (env) => run(t, place, ["service", "install"], { env });
  assert.match((await install({ MYNOTE_ALLOWED_HOSTS: "notes.example" })).stderr, /needs a token/);
  assert.match((await install({ MYNOTE_WRITE_PATHS: "a\nExecStart=b" })).stderr, /control characters/);
  assert.ok(!fs.existsSync(path.join(place.home, "config/systemd")));
  const { status, stderr } = await install({ BROKEN: "1" });
  assert.equal(status, 1);
  assert.match(stderr, /daemon-reload` failed: Failed to connect to bus/);
});

test("the server's unit is valid", { skip: isMissing("systemd-analyze") }, () => {
  const text = fs.readFileSync("deploy/mynote-mcp.service", "utf8");
  const folder = scratch({ "test.service": text.replace("/usr/local/bin/mynote-mcp", "/bin/true") });
  const { status, stderr } = spawnSync("systemd-analyze", ["verify", `${folder}/test.service`], {
    encoding: "utf8",
  });
  assert.equal(status, 0, stderr);
  assert.doesNotMatch(stderr, /test\.service/);
});

test("the server's example settings need a token, and offer nothing that moves or deletes", async (t) => {
  const place = site({}, { env: { MYNOTE_ENV_FILE: path.resolve("deploy/mynote-mcp.env.example") } });
  const [serve, tools] = await Promise.all([run(t, place, ["serve"]), run(t, place, ["tools"])]);
  assert.match(serve.stderr, /needs a token/);
  assert.match(tools.stdout, /^write_note /m);
  assert.doesNotMatch(tools.stdout, /^(?:move_note|delete_note|mv|rm|vault) /m);
});
