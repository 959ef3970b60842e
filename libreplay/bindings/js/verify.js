// Lets the library play a replay on a game, in this process.

import { expansionLimit, openSource } from "./files/source.js";
import { Plugin } from "./plugin.js";
import * as c from "./structs.js";
import { parse } from "./values/parse.js";

/**
 * @typedef {object} Result
 * @property {boolean} ok Whether the verdict is "ok".
 * @property {"ok" | "diverged" | "failed" | "crashed" | "incomplete" | "unchecked" |
 *   "incompatible" | "corrupt"} verdict
 * @property {string} cause
 * @property {string} description The whole result, as lines for a test's failure message.
 * @property {number} ticks
 * @property {number} hashesChecked
 * @property {number | undefined} failingTick
 * @property {number | undefined} fieldsTick The first tick that differs if the replay has history,
 *   and otherwise the next keyframe.
 * @property {{path: string, expected: any, actual: any}[]} fields
 * @property {unknown} exception The first that the game threw.
 */

/**
 * Plays a replay on `game`. A damaged file and an exception are verdicts.
 * @param {import("./files/source.js").Source} source
 * @param {import("./game.js").Game} game
 * @param {{maxExpansion?: number}} options As for a Reader.
 */
export async function verify(source, game, { maxExpansion } = {}) {
  const limit = expansionLimit(maxExpansion);
  const plugin = new Plugin(game);
  const { native, path } = await openSource(source, Plugin.callbacks(plugin));
  try {
    const table = plugin.tableIn(native);
    const address = native.pointerFrom("replay_verify_limited", path, table, 0, limit);
    return resultAt(native, address, plugin);
  } finally {
    native.descriptors.closeAll();
  }
}

/**
 * @param {import("./native.js").Native} native
 * @param {number} address
 * @param {Plugin} plugin
 * @returns {Result}
 */
function resultAt(native, address, plugin) {
  const found = native.read(c.result, address);
  const verdict = /** @type {Result["verdict"]} */ (native.text(found.verdict));
  const tickOf = (/** @type {bigint} */ tick) => (tick < 0 ? undefined : Number(tick));
  return {
    ok: verdict === "ok",
    verdict,
    cause: native.text(found.cause),
    description: native.text(found.description),
    ticks: Number(found.ticks),
    hashesChecked: Number(found.hashesChecked),
    failingTick: tickOf(found.failingTick),
    fieldsTick: tickOf(found.fieldsTick),
    fields: native.readList(c.field, found.fields, found.fieldCount).map((each) => ({
      path: native.text(each.path),
      expected: parse(native.text(each.expected)),
      actual: parse(native.text(each.actual)),
    })),
    exception: plugin.thrown?.value,
  };
}
