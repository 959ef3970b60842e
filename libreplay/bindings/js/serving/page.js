import { instrument } from "./instrument.js";

/**
 * Serves the game to the launcher that has opened this page. It never returns, so that the page
 * does not go on to play the same game.
 * @param {Promise<import("../server.js").Answer>} opening
 * @returns {Promise<never>}
 */
export function serveInPage(opening) {
  const page = Reflect.get(globalThis, Symbol.for("libreplay.page"));
  page.serve(opening.then((answer) => instrument(answer)));
  return new Promise(() => {});
}
