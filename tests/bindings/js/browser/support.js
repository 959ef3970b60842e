// What the tests with browsers share. REPLAY_PROGRAM and REPLAY_JS_PACKAGE name what is tested.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const checkout = fileURLToPath(new URL("../../../..", import.meta.url));
export const program = resolve(process.env.REPLAY_PROGRAM);

/** A game's folder with the packages installed and these files, which is removed at the end. */
export function newProject(files = {}) {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "game-")));
  after(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  const install = (name, from) =>
    fs.cpSync(from, join(folder, "node_modules", name), { recursive: true, dereference: true });
  install("libreplay", process.env.REPLAY_JS_PACKAGE);
  install("planck", join(checkout, "build-node/node_modules/planck"));
  files["package.json"] = '{"type": "module", "dependencies": {"planck": "*"}}';
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
    fs.writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** Runs `replay`, which must exit with `status`, and gives all that it printed. */
export function replay(folder, words, status = 0, variables = {}) {
  const ran = spawnSync(program, typeof words === "string" ? words.split(" ") : words, {
    cwd: folder,
    encoding: "utf8",
    env: { ...process.env, ...variables },
  });
  assert.equal(ran.status, status, `replay ${words}\n${ran.stdout}${ran.stderr}`);
  return words.includes("--json") ? JSON.parse(ran.stdout) : ran.stdout + ran.stderr;
}

/** The ids of the running processes whose command line or environment has `text`. */
export function processesWith(text) {
  return fs.readdirSync("/proc").filter((id) => {
    try {
      const has = (part) => fs.readFileSync(`/proc/${id}/${part}`, "utf8").includes(text);
      return /^\d+$/.test(id) && (has("cmdline") || has("environ"));
    } catch {
      return false;
    }
  });
}

export async function waitUntil(isTrue) {
  for (let tries = 0; !isTrue(); tries++) {
    assert.ok(tries < 2400, `never true: ${isTrue}`);
    await setTimeout(50);
  }
}
