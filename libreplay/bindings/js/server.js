// The game's side of the line protocol, with no input or output of its own.

import { MemoryFiles } from "./files/memory.js";
import { Native, bytesOf, loadModule } from "./native.js";
import { Plugin } from "./plugin.js";

/**
 * Takes one answer, without a line break. `thrown` is the game's exception if it reports one.
 * @typedef {(line: string, thrown?: unknown) => void} Send
 */
/** @typedef {(request: string, send: Send) => void} Answer */

/**
 * The result answers one request. It sends each tick's answer before it plays the next tick.
 * @param {import("./game.js").Game} game
 * @returns {Promise<Answer>}
 */
export async function openServer(game) {
  const plugin = new Plugin(game);
  /** @type {Send} */
  let send = () => {};
  /** @type {unknown[]} No exception may cross the library. */
  const faults = [];
  const native = await Native.create(await loadModule("player"), new MemoryFiles(), {
    ...Plugin.callbacks(plugin),
    output(_, __, data, size) {
      try {
        if (faults.length === 0) send(native.text(data, size - 1), plugin.takeThrown()?.value);
      } catch (fault) {
        faults.push(fault);
      }
    },
  });
  const server = native.pointerFrom("js_serve", plugin.tableIn(native));
  return (request, sendTo) => {
    send = sendTo;
    const bytes = bytesOf(request);
    native.lend([bytes], (line) => native.check("js_answer", server, line, bytes.length));
    if (faults.length > 0) throw faults.pop();
  };
}
