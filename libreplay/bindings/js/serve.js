import { ReplayError } from "./errors.js";
import { isNode } from "./platform.js";

/**
 * @typedef {object} Transport
 * @property {AsyncIterable<string> | Iterable<string>} lines The requests.
 * @property {(line: string) => void} send Takes each answer, without a line break.
 */

/**
 * Lets `--model 'exec:node game.js'` use `game`, and resolves when that has ended.
 * @param {import("./game.js").Game} game
 * @param {Transport} [transport] Carries the protocol's lines, in place of this process's streams.
 * @returns {Promise<void>}
 */
export async function serve(game, transport) {
  const answer = await (await import("./server.js")).openServer(game);
  if (transport) {
    for await (const request of transport.lines) answer(request, (line) => transport.send(line));
  } else if (isNode) {
    await (await import("./node/serve.js")).serveProcess(answer);
  } else {
    throw new ReplayError("a page has no streams to serve on; give serve() a transport");
  }
}
