/**
 * @typedef {object} MathWatch
 * @property {number} step What the game is doing: -1 is its loading, 0 its start, and so on.
 * @property {() => object} take The result of the call `takeMath`.
 * @property {(call: string) => string} evaluate This engine's result for a call.
 */

/**
 * Wraps each function of Math that engines may round differently. This has to happen before the
 * game loads, since a library may keep `Math.sin` in a variable. A page gets this function as text,
 * so it must use nothing outside itself.
 * @param {{calls: string[], results: string[]}} imposed What those calls are to return.
 */
export function watchMath(imposed) {
  const names = `acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp expm1 hypot log log10
    log1p log2 pow sin sinh tan tanh`.split(/\s+/);
  const mostInLog = 200_000;
  const math = /** @type {Record<string, (...numbers: number[]) => number>} */ (
    /** @type {unknown} */ (Math)
  );
  const originals = new Map(names.map((name) => [name, math[name]]));
  const textOf = (/** @type {number} */ number) => (Object.is(number, -0) ? "-0" : `${number}`);
  const results = new Map(imposed.calls.map((call, at) => [call, Number(imposed.results[at])]));
  const wanted = imposed.calls.at(-1);
  /** @type {Map<string, number>[]} The first calls, and up to two lots of the latest. */
  const logs = [new Map()];
  let isCut = false;
  let use = {};

  /** @param {string} call @param {number} result */
  function log(call, result) {
    if (logs.some((each) => each.has(call))) return;
    if (logs[logs.length - 1].set(call, result).size < mostInLog) return;
    if (logs.push(new Map()) <= 3) return;
    logs.splice(1, 1);
    isCut = true;
  }

  /** @type {MathWatch} */
  const watch = {
    step: -1,
    take: () => ({
      calls: logs.flatMap((each) => [...each.keys()]),
      results: logs.flatMap((each) => [...each.values()].map(textOf)),
      isCut,
      ...use,
    }),
    evaluate(call) {
      const [, name, ...numbers] = call.split(/^Math\.|[(), ]+/).slice(0, -1);
      return textOf(originals.get(name)?.(...numbers.map(Number)) ?? NaN);
    },
  };

  for (const [name, original] of originals) {
    math[name] = (...values) => {
      // A function may be given more than it reads, as by Array.map().
      const numbers = (name === "hypot" ? values : values.slice(0, original.length)).map(Number);
      const call = `Math.${name}(${numbers.map(textOf).join(", ")})`;
      const result = results.get(call) ?? original(...numbers);
      if (wanted === undefined) log(call, result);
      if (call === wanted && !("stack" in use))
        use = { stack: new Error().stack, step: watch.step };
      return result;
    };
  }
  Object.assign(Error, { stackTraceLimit: 100 });
  Object.assign(globalThis, { [Symbol.for("libreplay.math")]: watch });
}
