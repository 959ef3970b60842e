// Node as the model: the forms of a game's module, and the packages of another revision.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { newProject, replay } from "./support.js";

const game = `{ name: "counter", start() { this.count = 0; }, step() { this.count++; },
  state() { return { count: this.count }; } }`;
const served = `import { serve } from "libreplay"; const game = ${game}; serve(game);`;

const accepted = {
  "compiled.cjs": `exports.__esModule = true; exports.default = ${game};`,
  "serves.cjs": `import("libreplay").then(({ serve }) => serve(${game}));`,
  "promised.js": `export default Promise.resolve(${game});`,
  "both.js": `${served} export default game;`,
};
const refused = {
  "eager.js": [`${served} game.start();`, /write await serve\(game\)/],
  "named.js": [`export const game = ${game};`, /add `export default game`/],
  "stuck.js": ["await new Promise(() => {});", /never comes/],
  "syntax.js": ["\n\nexport default {{", /syntax.js:3/],
  "text.js": ["throw 'no level';", /did not start: no level/],
  "page.js": ["document.title;", /or use chromium:/],
  "unbuilt.js": ["import './rules';", /needs a build/],
};
const folder = newProject({
  "good.js": `export default ${game};`,
  "own_state.js": `export default new (class {
    name = "own"; start() { this.count = 0; } step() { this.count++; } state() { return this; }
  })();`,
  ...accepted,
  ...Object.fromEntries(Object.entries(refused).map(([name, [text]]) => [name, text])),
});
replay(folder, "record -o good.rply --ticks 10 --model node:good.js");

test("a module may export or serve its game in any usual way", () => {
  for (const name in accepted) replay(folder, `verify good.rply --model node:${name}`);
  replay(folder, "record -o own.rply --ticks 10 --model node:own_state.js");
  assert.match(replay(folder, "verify own.rply --model node:own_state.js"), /10 hashes checked/);
});

test("a mistake in a module gets its place or its remedy", () => {
  const verify = (model) => replay(folder, ["verify", "good.rply", "--model", model], 2);
  for (const [name, [, said]] of Object.entries(refused))
    assert.match(verify(`node:${name}`), said);
  assert.match(verify("exec:node eager.js"), /write await serve\(game\)/);
  assert.match(verify("./good.js"), /as in node:.\/good.js/);
});

test("another revision never runs on packages that are not its own", () => {
  const project = newProject({
    "game.js": `export default ${game};`,
    "package-lock.json": "1",
    ".gitignore": "node_modules",
    "rules/index.js": "",
    "client/game.js": `export default ${game};`,
    "replay.toml": 'model = "node:game.js"\n',
  });
  const shell = (command) => execSync(command, { cwd: project });
  const against = (status, more = "") =>
    replay(project, `verify a.rply --against git:HEAD${more}`, status);
  shell(`cp ${join(folder, "good.rply")} a.rply && git init -q && git add . &&
    git -c user.name=a -c user.email=a@b.c commit -qm first`);
  against(0);

  shell("mkdir client/node_modules && cp -r node_modules/libreplay client/node_modules");
  assert.match(against(2, " --model node:client/game.js"), /has no npm packages.*npm ci/);
  shell("mkdir node_modules/@our && ln -s ../../rules node_modules/@our/rules");
  assert.match(against(2), /would use @our\/rules from your own tree/);
  shell("rm -r node_modules/@our && echo 2 > package-lock.json");
  assert.match(against(2), /its package-lock.json differs/);
  shell(`echo 'build = "cp -r ../../../node_modules ."' >> replay.toml`);
  against(0);
});
