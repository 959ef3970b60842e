// Runs the models node:FILE, chromium:FILE and firefox:FILE for the `replay` program.

import { writeSync } from "node:fs";
import { relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Stacks } from "../node/stacks.js";

/** @param {string} why @returns {never} */
function giveUp(why) {
  writeSync(1, `${JSON.stringify({ protocol: 1, error: why })}\n`);
  process.exit(1);
}

/** @param {string} path */
async function serveModule(path) {
  if (/\.html?$/i.test(path)) {
    giveUp("Node cannot run a page; name the game's module, or use chromium: or firefox:");
  }
  // `node -e` makes these global, and a library would take them for CommonJS.
  for (const name of ["require", "module", "exports", "__filename", "__dirname"]) {
    Reflect.deleteProperty(globalThis, name);
  }
  await import("./preload.js");
  const { default: game } = await import(pathToFileURL(resolve(path)).href);
  const { serve } = await import("../index.js");
  if (game) await serve(game);
  else process.once("beforeExit", () => giveUp("it exports no game; add `export default game`"));
}

const [engine, path] = process.argv.slice(1);
try {
  if (engine === "chromium" || engine === "firefox") {
    const { relayToBrowser } = await import("./relay.js");
    await relayToBrowser(engine, path, giveUp);
  } else {
    await serveModule(path);
  }
} catch (/** @type {any} */ error) {
  const [frame] = (await Stacks.create()).framesOf(error?.stack ?? "");
  giveUp(frame ? `${relative(".", frame.file)}:${frame.line}: ${error}` : `${error?.message}`);
}
