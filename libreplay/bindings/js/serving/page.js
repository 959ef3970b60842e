import { openServer } from "../server.js";
import { instrument } from "./instrument.js";

/**
 * Serves the game to the launcher that has opened this page. It never returns, so that the page
 * does not go on to play the same game.
 * @param {Parameters<typeof openServer>[0]} game
 * @returns {Promise<never>}
 */
export function serveInPage(game) {
  const page = Reflect.get(globalThis, Symbol.for("libreplay.page"));
  page.serve(openServer(game).then((answer) => instrument(answer)));
  return new Promise(() => {});
}
