// What a game is.

/**
 * @template [C=any]
 * @typedef {object} Command
 * @property {string} source Who gave it, such as "p1".
 * @property {C} command
 */

/**
 * What a game's step may return.
 * @typedef {object} Outcome
 * @property {Record<number, string>} [rejections] The reason for each command that the game
 *   refused, by its position in the tick.
 * @property {string[]} [markers]
 * @property {string} [brokenInvariant] What is wrong with the state. It gives the verdict "failed".
 */

/** @typedef {Record<string, {prototype: object}>} Classes */

/**
 * A deterministic game. None of its functions may be async.
 * @template [C=any] Its commands.
 * @template [S=any] Its state.
 * @typedef {{
 *   name: string,
 *   start(seed: any, config: any): void,
 *   step(commands: Command<C>[], microseconds?: number): Outcome | void,
 *   state(): S,
 *   load?(state: S): void,
 *   channels?(): Record<string, unknown>,
 *   ownHash?(): number | bigint,
 *   createAi?(source: string, style: string, seed: any): ((tick: number) => C[]) | undefined,
 *   drawPicture?(): object | undefined,
 *   standIn?(value: any): unknown,
 *   call?(name: string, args: any): unknown,
 *   classes?: Classes,
 *   version?: string | number,
 *   content?: string,
 *   tickRate?: number | [ticks: number, seconds: number],
 * }} Game
 */

/** @param {any} game */
export function checkGame(game) {
  if (typeof game === "function")
    throw new TypeError("the game is a class; give an instance of it");
  const missing =
    typeof game?.name !== "string"
      ? "name"
      : ["start", "step", "state"].find((name) => typeof game[name] !== "function");
  if (missing === undefined) return;
  throw new TypeError(
    `the game has no ${missing}; it needs a name, start(seed, config), step(commands) and state()`,
  );
}

/** @param {Game} game */
export function tickRateOf(game) {
  const [ticks, seconds] = Array.isArray(game.tickRate) ? game.tickRate : [game.tickRate ?? 60, 1];
  if ([ticks, seconds].every((part) => Number.isInteger(part) && part > 0 && part < 2 ** 32)) {
    return { ticks, seconds };
  }
  throw new RangeError(`tickRate is ${game.tickRate}; use a whole number, or [ticks, seconds]`);
}

/**
 * A seed is a number, unless a number cannot hold it exactly.
 * @param {bigint} bits
 */
export function seedFrom(bits) {
  const seed = BigInt.asUintN(64, bits);
  return seed <= Number.MAX_SAFE_INTEGER ? Number(seed) : seed;
}
