// Plays a stranger's replay, to learn what its commands achieve.

import { openSource } from "./files/source.js";
import { seedFrom } from "./game.js";
import { Plugin } from "./plugin.js";
import { splitOptions } from "./start.js";
import * as c from "./structs.js";
import { parse } from "./values/parse.js";

/**
 * @typedef {object} Rules
 * @property {string[]} [values] The paths of the fields to give from the final state.
 * @property {string[]} [sources] Who may give commands.
 * @property {number} [maxTicks]
 * @property {number} [maxCommands]
 * @property {number} [maxExpansion]
 * @property {boolean} [anySeed]
 */

/**
 * @typedef {object} Ruling
 * @property {boolean} ok Whether the verdict is "ok".
 * @property {import("./verify.js").Result["verdict"]} verdict
 * @property {string} cause
 * @property {string} refused The part that is refused, such as "seed". Otherwise it is empty.
 * @property {Record<string, any>} values There are none unless every tick was played.
 * @property {number} ticks
 * @property {number} commands
 * @property {number} rejected
 * @property {number | undefined} failingTick
 * @property {number | bigint} seed
 * @property {string} recordedVersion
 * @property {string} modelVersion
 */

/**
 * Plays only the replay's commands on `game`, from this start, and refuses any other. Whatever is
 * wrong with the replay's contents is a verdict.
 * @param {import("./files/source.js").Source} source
 * @param {import("./game.js").Game} game
 * @param {import("./start.js").Start & Rules} rules
 * @returns {Promise<Ruling>}
 */
export async function referee(source, game, rules = {}) {
  const plugin = new Plugin(game);
  const { native, path } = await openSource(source, Plugin.callbacks(plugin));
  const { header, options } = splitOptions(native, plugin, { ...rules });
  const given = [
    path,
    plugin.tableIn(native),
    0,
    native.write(c.header, header),
    native.keep(options),
  ];
  let found;
  try {
    found = native.read(c.ruling, native.pointerFrom("replay_referee", ...given));
  } finally {
    native.descriptors.closeAll();
  }
  const verdict = /** @type {Ruling["verdict"]} */ (native.text(found.verdict));
  const values = native
    .readList(c.entry, found.values, found.valueCount)
    .map(({ name, data, size }) => [
      native.text(name),
      parse(native.text(data, size), game.classes),
    ]);
  return {
    ok: verdict === "ok",
    verdict,
    cause: native.text(found.cause),
    refused: native.text(found.refused),
    values: Object.fromEntries(values),
    ticks: Number(found.ticks),
    commands: Number(found.commands),
    rejected: Number(found.rejected),
    failingTick: found.failingTick < 0 ? undefined : Number(found.failingTick),
    seed: seedFrom(found.seed),
    recordedVersion: native.text(found.recordedVersion),
    modelVersion: native.text(found.modelVersion),
  };
}
