// Adds to the library's answers what only JavaScript knows: the engine, stacks, notes and Math.

import { engineName } from "../engine.js";
import { NoteTrace } from "./note_trace.js";

/**
 * An answer is its line, or an object whose stacks are still the engine's own text. Only Node can
 * read source maps, so lineOf() makes a line of that.
 * @typedef {string | Record<string, any>} Answer
 * @typedef {(request: string, send: (answer: Answer) => void) => void} Responder
 */

/**
 * @param {(request: string, send: (line: string, thrown?: any) => void) => void} answer
 * @param {string} [preload] The URL of the module that watches Math in a Node process.
 * @returns {Responder}
 */
export function instrument(answer, preload) {
  /** @type {import("./math_watch.js").MathWatch | undefined} */
  const math = Reflect.get(globalThis, Symbol.for("libreplay.math"));
  const trace = new NoteTrace();
  let tracesNext = false;
  /** @type {Map<string, (given: any) => object | undefined>} */
  const calls = new Map();
  calls.set("trace", () => {
    tracesNext = true;
    return {};
  });
  calls.set("takeTrace", () => trace.take());
  calls.set("takeMath", () => math?.take());
  calls.set("evaluateMath", (given) => math && { results: given.calls.map(math.evaluate) });
  Object.assign(Error, { stackTraceLimit: 100 });

  return (request, send) => {
    const operation = /"op"\s*:\s*"(\w+)"/.exec(request)?.[1];
    if (operation === "call") {
      const call = JSON.parse(request);
      const result = calls.get(call.name)?.(call.arguments);
      if (result) return send({ result });
    }
    const plays = operation === "start" || operation === "step";
    if (math && plays) math.step = operation === "start" ? 0 : math.step + 1;
    if (plays && tracesNext) trace.begin();
    answer(request, (line, thrown) => {
      if (plays) {
        tracesNext = false;
        trace.end();
        if (math) math.step++;
      }
      if (operation === "hello") {
        const engine = JSON.stringify({ name: engineName(), preload });
        send(`{"engine":${engine},${line.slice(1)}`);
      } else {
        send(
          typeof thrown?.stack === "string" ? { ...JSON.parse(line), stack: thrown.stack } : line,
        );
      }
    });
    if (math && plays) math.step--;
  };
}
