// Follows the tutorial, and plays its game in real browsers.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { Player } from "./player.js";
import { checkout, newProject, program, replay } from "./support.js";

const folder = newProject();
const example = join(checkout, "tools/examples/browser");
const tutorial = readFileSync(join(checkout, "docs/tutorial-browser.md"), "utf8");
const [building, verifying, verifyingAgain] = tutorial.split(/^## Play.*$/m);

function follow(part) {
  writeFileSync(join(folder, "part.md"), `${part}\n\`\`\`console\n$ true\n\`\`\`\n`);
  execFileSync("python3", [join(checkout, "tests/docs/follow_tutorial.py"), "part.md"], {
    cwd: folder,
    env: { ...process.env, PATH: dirname(program) + delimiter + process.env.PATH },
  });
}

async function play(context, browser) {
  const player = new Player(browser, folder);
  context.after(() => player.close());
  writeFileSync(join(folder, "match.rply"), await player.play());
  return player;
}

function assertVerifiedAndRead(engine) {
  const report = replay(folder, "verify match.rply --model node:game.js --json");
  assert.ok(report.hashesChecked >= 180);
  const summary = replay(folder, "inspect match.rply --json");
  assert.match(summary.metadata.engine, engine);
  assert.ok(summary.commands >= 3);
}

test("the tutorial's first game diverges in Node, and blame names the call", async (context) => {
  follow(building);
  await (await play(context, "chromium")).close();
  follow(verifying);
});

test("the tutorial ends in the example, which attaches in 20 lines", () => {
  for (const name of readdirSync(example).filter((each) => /\.(js|html)$/.test(each))) {
    assert.equal(
      readFileSync(join(folder, name), "utf8"),
      readFileSync(join(example, name), "utf8"),
    );
  }
  assert.ok(readFileSync(join(example, "main.js"), "utf8").trim().split("\n").length <= 20);
});

test("a Chromium recording passes in Node, and survives a kill", async (context) => {
  const player = await play(context, "chromium");
  const { played, stored } = await player.killAndRecover();
  await player.close();
  follow(verifyingAgain);
  assertVerifiedAndRead(/^Chromium \d+$/);

  writeFileSync(join(folder, "killed.rply"), stored);
  const report = replay(folder, "verify killed.rply --model node:game.js --json", 3);
  assert.equal(report.verdict, "incomplete");
  // The page reports only every tenth tick.
  assert.ok(report.hashesChecked >= played + 10 - 120, `${report.hashesChecked} of ${played}`);
});

test("a Firefox recording passes in Node and in Firefox", async (context) => {
  await (await play(context, "firefox")).close();
  assertVerifiedAndRead(/^Firefox \d+$/);
  replay(
    folder,
    "verify match.rply match.rply --model node:game.js --against firefox:index.html -j 1",
  );
});
