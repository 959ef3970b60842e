import { isNode } from "./platform.js";

/**
 * @typedef {object} Transport
 * @property {AsyncIterable<string> | Iterable<string>} lines The requests.
 * @property {(line: string) => void} send Takes each answer, without a line break.
 */

/**
 * Lets `--model 'exec:node game.js'` use `game`, and resolves when that has ended. In a page it
 * resolves at once, unless `replay` has opened that page.
 * @param {import("./game.js").Game} game
 * @param {Transport} [transport] Carries the protocol's lines, in place of this process's streams.
 * @returns {Promise<void>}
 */
export async function serve(game, transport) {
  if (!transport && Symbol.for("libreplay.page") in globalThis) {
    return (await import("./serving/page.js")).serveInPage(game);
  }
  if (!transport && !isNode) return;
  const answer = await (await import("./server.js")).openServer(game);
  if (!transport) return (await import("./node/serve.js")).serveProcess(answer);
  for await (const request of transport.lines) answer(request, (line) => transport.send(line));
}
