// `replay blame` on games in JavaScript.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { checkout, newProject, replay } from "./support.js";

// Engines disagree on a few angles in a hundred, so each table has some. Only one is ever used.
const tables = (atLoad, atStart) => `const sin = Math.sin;
const harmless = () => Array.from({ length: 100 }, (_, at) => Math.cos(at * 0.71));
function waves() {
  return Array.from({ length: 300 }, (_, at) => sin(at * 0.37));
}
let table = ${atLoad}, shown, tick;
export default {
  name: "waves",
  start() { harmless(); ${atStart}; shown = []; tick = 0; },
  step() { if (tick++ === 20) shown = table; harmless(); },
  state: () => ({ tick, shown }),
};`;

const dice = (draws) => `import { note } from "libreplay";
interface Dice {
  seed: number;
}
const dice: Dice = { seed: 1 };
let tick = 0;
function roll(): number {
  dice.seed = (dice.seed * 75) % 65537;
  return note("roll", dice.seed);
}
export default {
  name: "dice",
  start() { dice.seed = 1; tick = 0; },
  step() {
    roll();
    if (++tick === 12) ${draws};
  },
  state: () => ({ dice, tick }),
};`;

const folder = newProject({
  "at_load.js": tables("waves()", ""),
  "at_start.js": tables("[]", "table = waves()"),
  "served.js": `import game from "./at_start.js";
    import { serve } from "libreplay";
    await serve(game);`,
  "operator.js": tables("[typeof document]", ""),
  "old/dice.ts": dice("{}"),
  "new/dice.ts": dice("roll()"),
  "bad/dice.ts": dice("throw new Error('loaded dice')"),
});
replay(folder, "record -o load.rply --ticks 30 --model node:at_load.js");

function assertNamesSine({ tick, leads: [lead] }, file, when) {
  assert.equal(tick, 20);
  assert.deepEqual([lead.file, lead.line], [join(folder, file), 4]);
  assert.match(lead.why, when);
  const [{ name, a, b }] = lead.values;
  assert.equal(b, `${Math.sin(Number(/^Math\.sin\((.*)\)$/.exec(name)[1]))}`);
  assert.ok(a !== b && Math.abs(a - b) < 1e-15);
}

test("a call that the game made while it loaded is named, and no harmless one", () => {
  const words = "blame load.rply --model node:at_load.js --against chromium:at_load.js --json";
  assertNamesSine(replay(folder, words, 1), "at_load.js", /while the game loads/);
});

test("a red verify names a call in start, also for a game that serves itself", () => {
  const words = ["verify", "load.rply", "--model", "exec:node served.js", "--json"];
  const report = replay(folder, [...words, "--against", "chromium:served.js"], 1);
  assertNamesSine({ ...report, tick: report.failingTick }, "at_start.js", /in the game's start/);
});

test("a replay from another engine leads to blame, and not to bless", () => {
  replay(folder, "record -o other.rply --ticks 30 --model chromium:operator.js");
  const said = replay(folder, "verify other.rply --model node:operator.js", 1);
  assert.match(said, /recorded in Chromium \d+, and played in Node \d+/);
  assert.doesNotMatch(said, /bless/);
  const [, command] = /Blame: +\S+ (.*--against chromium:operator.js)/.exec(said);
  assert.match(replay(folder, command, 1), /calls of Math do not explain.*operator \*\*/);
  replay(folder, "bless other.rply --model node:operator.js");
  assert.match(replay(folder, "inspect other.rply --json").metadata.engine, /^Node/);
});

test("notes and crashes have the lines of the TypeScript source", () => {
  const compiler = join(checkout, "build-node/node_modules/.bin/tsc");
  const options = "--noCheck --sourceMap --target es2022 --module es2022 --outDir out".split(" ");
  execFileSync(compiler, [...options, "old/dice.ts", "new/dice.ts", "bad/dice.ts"], {
    cwd: folder,
  });
  replay(folder, "record -o dice.rply --ticks 30 --model node:out/old/dice.js");
  const words =
    "blame dice.rply --model chromium:out/new/dice.js --against node:out/old/dice.js --json";
  const { tick, leads } = replay(folder, words, 1);
  assert.equal(tick, 11);
  assert.deepEqual([leads[0].file, leads[0].line], [join(folder, "new/dice.ts"), 16]);
  const { stack } = replay(folder, "verify dice.rply --model node:out/bad/dice.js --json", 1);
  assert.deepEqual(stack, [{ function: "step", file: join(folder, "bad/dice.ts"), line: 16 }]);
});
