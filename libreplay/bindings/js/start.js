// How a game starts and the library's options, for a recorder and for the referee.

import * as c from "./structs.js";

/**
 * @typedef {object} Start
 * @property {number | bigint} [seed]
 * @property {unknown} [config]
 * @property {unknown} [startState] The game loads this, and the replay starts there.
 * @property {number} [firstTick]
 */

/**
 * @param {number | bigint} value
 * @param {string} name
 */
export function wholeNumber(value, name) {
  const isWhole = typeof value === "bigint" ? value < 2n ** 64n : Number.isSafeInteger(value);
  if (isWhole && value >= 0) return BigInt(value);
  throw new RangeError(`${name} is ${String(value)}; use a whole number that is not negative`);
}

/**
 * Gives the members of a replay_header, and the other options as the library's JSON.
 * @param {import("./native.js").Native} native
 * @param {import("./plugin.js").Plugin} plugin
 * @param {Start & Record<string, unknown>} given
 */
export function splitOptions(native, plugin, given) {
  const { seed = 0, config, startState, firstTick = 0, ...others } = given;
  const save =
    startState === undefined ? undefined : plugin.jsonOf(native, startState, "startState");
  const header = {
    abiVersion: c.abiVersion,
    seed: wholeNumber(seed, "the seed"),
    config: config === undefined ? "" : plugin.jsonOf(native, config, "config"),
    firstTick: wholeNumber(firstTick, "firstTick"),
    startState: save,
    startStateSize: save?.length,
  };
  const options = Object.entries(others).map(([name, value]) => [
    name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
    value,
  ]);
  return { header, options: JSON.stringify(Object.fromEntries(options)) };
}
