// Runs the models node:FILE, chromium:FILE and firefox:FILE for the `replay` program.

import { writeSync } from "node:fs";
import { relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Stacks } from "../node/stacks.js";

const NO_GAME = "it exports no game and serves none; add `export default game`";
const NEEDS_BUILD = /Unknown file extension|^Directory import|^Cannot find module/;
const NEEDS_PAGE = /^(window|document|navigator|self|localStorage|Image) is not defined/;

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
  const isServing = () => Symbol.for("libreplay.serving") in globalThis;
  let lack = "it awaits something that never comes";
  process.once("beforeExit", () => isServing() || giveUp(lack));
  const { default: exported } = await import(pathToFileURL(resolve(path)).href);
  // A compiler to CommonJS puts the default export one level down.
  const game = await (exported?.__esModule ? exported.default : exported);
  // CommonJS always exports an object, also when it goes on to call serve.
  if (["name", "start", "step", "state"].some((member) => game?.[member] !== undefined)) {
    return (await import("../index.js")).serve(game);
  }
  lack = NO_GAME;
  // A timer may keep the process alive. `replay` then shows this line when it stops waiting.
  setTimeout(() => isServing() || console.error(`So far ${NO_GAME}`), 2000).unref();
}

/** @param {any} error */
function remedyFor(error) {
  if (NEEDS_BUILD.test(error?.message)) return "; if the game needs a build, name what that makes";
  if (NEEDS_PAGE.test(error?.message)) return "; keep the page out of the game, or use chromium:";
  return "";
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
  // Node tells where a module's syntax is wrong only if nothing catches the error.
  if (!frame && error instanceof SyntaxError) throw Object.assign(error, { stack: `${error}` });
  const why = frame ? `${relative(".", frame.file)}:${frame.line}: ${error}` : error?.message;
  giveUp(`${why ?? error}`.replaceAll("\n", ". ") + remedyFor(error));
}
