// A browser as the model: failures, fresh pages, and what is left behind.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import {
  chmodSync,
  copyFileSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { newProject, processesWith, program, replay, waitUntil } from "./support.js";

const game = (step, start = "") => `let count;
export default {
  name: "counter",
  start() { count = 0; ${start} },
  step(commands) {
    count += 1 + commands.length; ${step}
  },
  state: () => ({ count }),
};`;

const folder = newProject({
  "good.js": game(""),
  "throws.js": game("if (count === 40) null.field;"),
  "hangs.js": game("while (count === 40);"),
  "fails_to_load.js": "\nthrow new Error('no level');",
  "idle.html": "<!doctype html><p>Press any key",
  "unbuilt.html": '<script type="module" src="main.ts"></script>',
  "main.ts": "let count: number;",
  "eager.html": `<script type="module">
    import { serve } from "/node_modules/libreplay/index.js";
    import game from "./good.js";
    serve(game);
    setInterval(() => game.step([]));
    </script>`,
  "moves.jsonl": '{"tick":3,"source":"p1","command":{"type":"go"}}\n',
  // It counts its loads in all that a page could leave to the next.
  "suite/leaky.js": `const loads = Number(localStorage.loads ?? 0) + document.cookie.length;
    localStorage.loads = 1;
    document.cookie = "seen=1";
    let starts = 0;
    ${game("", "count += loads + starts++;")}`,
  "suite/replay.toml": 'model = "chromium:leaky.js"\n',
  "site/index.html": `<script type="module">
    import { serve } from "/node_modules/libreplay/index.js";
    const statuses = [];
    for (const path of ["/level.txt", "/..%2Fgood.js", "/.env", "/link.js", "/env.txt"]) {
      statuses.push((await fetch(path)).status);
    }
    const stranger = "http://other.localhost:" + location.port + "/picture.svg";
    const loads = (src) => Object.assign(new Image(), { src }).decode().then(() => 1, () => 0);
    statuses.push(await loads("/picture.svg"), await loads(stranger));
    await serve({ name: "site", start() {}, step() {}, state: () => ({ statuses }) });
    </script>`,
  "site/level.txt": "1",
  "site/.env": "secret",
  "site/picture.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>',
  // It counts the starts of the browser.
  "count-starts": '#!/bin/sh\necho >> "$STARTS"\nexec chromium "$@"\n',
});
replay(folder, "record -o good.rply --ticks 100 --model node:good.js");

function newTemporaryFolder(name) {
  mkdirSync(join(folder, name));
  return join(folder, name);
}

async function assertNothingIsLeftIn(temporary) {
  await waitUntil(() => processesWith(temporary).length + readdirSync(temporary).length === 0);
}

test("an exception is a crash with its tick and its stack", () => {
  for (const engine of ["node", "chromium", "firefox"]) {
    const report = replay(folder, `verify good.rply --model ${engine}:throws.js --json`, 1);
    assert.deepEqual([report.verdict, report.failingTick], ["crashed", 39]);
    assert.deepEqual(report.stack, [
      { function: "step", file: join(folder, "throws.js"), line: 6 },
    ]);
  }
});

test("a hang is a timeout at its tick, and leaves no browser or profile", async () => {
  const TMPDIR = newTemporaryFolder("t1");
  const words = "verify good.rply --model chromium:hangs.js --timeout 4 --json";
  const report = replay(folder, words, 1, { TMPDIR });
  assert.deepEqual([report.verdict, report.failingTick], ["timeout", 39]);
  await assertNothingIsLeftIn(TMPDIR);
});

test("kill -9 leaves no browser or profile", async () => {
  const TMPDIR = newTemporaryFolder("t2");
  const run = spawn(program, ["verify", "good.rply", "--model", "firefox:hangs.js"], {
    cwd: folder,
    env: { ...process.env, TMPDIR },
  });
  await waitUntil(() => processesWith(join(TMPDIR, "replay-browser-")).length > 3);
  run.kill("SIGKILL");
  await assertNothingIsLeftIn(TMPDIR);
});

test("each replay gets a fresh page in one browser", () => {
  for (const name of ["a", "b", "c"]) {
    copyFileSync(join(folder, "good.rply"), join(folder, `suite/${name}.rply`));
  }
  const STARTS = join(folder, "starts");
  chmodSync(join(folder, "count-starts"), 0o755);
  replay(folder, "verify suite --suite suite/replay.toml -j 1", 0, {
    REPLAY_CHROMIUM: join(folder, "count-starts"),
    STARTS,
  });
  assert.equal(readFileSync(STARTS, "utf8"), "\n");
});

test("a page gets only the files of its folder, and only under its own address", () => {
  symlinkSync("../good.js", join(folder, "site/link.js"));
  symlinkSync(".env", join(folder, "site/env.txt"));
  replay(
    folder,
    "record -o site.rply --ticks 5 --script moves.jsonl --model chromium:site/index.html",
  );
  assert.match(
    replay(folder, "state site.rply --at 4").replace(/\s/g, ""),
    /\[200,404,404,404,404,1,0\]/,
  );
  assert.match(replay(folder, "inspect site.rply --json").metadata.engine, /^Chromium/);
});

test("a page that does not await serve cannot step the served game", () => {
  replay(folder, "synctest good.rply --model chromium:eager.html --check twice");
  replay(folder, "verify good.rply --model chromium:eager.html");
});

test("a game that cannot start gets its remedy", () => {
  const verify = (model, variables) =>
    replay(folder, `verify good.rply --model ${model}`, 2, variables);
  assert.match(verify("chromium:idle.html"), /let it call `await serve\(game\)`/);
  assert.match(verify("chromium:fails_to_load.js"), /fails_to_load.js:2: Error: no level/);
  assert.match(verify("node:fails_to_load.js"), /fails_to_load.js:2: Error: no level/);
  assert.match(verify("firefox:good.js", { REPLAY_FIREFOX: "/nowhere" }), /set REPLAY_FIREFOX/);
  assert.match(verify("chromium:unbuilt.html"), /main.ts needs a build/);
  assert.match(verify("chromium:missing.js"), /no such file/);
  assert.match(verify("node:idle.html"), /Node cannot run a page/);
});
