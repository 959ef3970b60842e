// Turns the library's JSON back into the values that were packed.

import { elementTypes, unescapeKey } from "./tags.js";

const mayNeedMore = /"\$|NaN|Infinity|\d{16}/;
const tokens = /"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity|-?\d[\d.eE+-]*/g;

/** @type {Map<string, (held: any) => unknown>} */
const revivers = new Map(
  Object.entries({
    $ArrayBuffer: (/** @type {number[]} */ bytes) => Uint8Array.from(bytes).buffer,
    $BigInt: BigInt,
    $Date: (/** @type {number} */ time) => new Date(time),
    $Map: (/** @type {any[]} */ entries) => new Map(entries.map(({ id, value }) => [id, value])),
    $Set: (/** @type {unknown[]} */ members) => new Set(members),
    $number: Number,
    $undefined: () => undefined,
  }),
);
for (const name of elementTypes.keys()) {
  const convert = name.startsWith("Big") ? BigInt : Number;
  revivers.set(`$${name}`, (elements) => Reflect.get(globalThis, name).from(elements, convert));
}

/**
 * JSON.parse refuses NaN and the infinities, and would round a long integer.
 * @param {string} token
 */
function tagged(token) {
  if (/^(NaN|-?Infinity)$/.test(token)) return `{"$number":"${token}"}`;
  const isLong = /^-?\d+$/.test(token) && (BigInt(token) > 2 ** 53 || BigInt(token) < -(2 ** 53));
  return isLong ? `{"$BigInt":"${token}"}` : token;
}

/**
 * @param {any} value
 * @param {import("../game.js").Classes} classes
 * @returns {unknown}
 */
function revive(value, classes) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((each) => revive(each, classes));
  const keys = Object.keys(value);
  const reviver = keys.length === 1 && revivers.get(keys[0]);
  // A stranger's {"length":1e9} must not be taken for the elements of a typed array.
  const isTagged = reviver && Array.isArray(value[keys[0]]) === /Array|Map|Set/.test(keys[0]);
  if (isTagged) return reviver(revive(value[keys[0]], classes));
  const isListed = typeof value.$class === "string" && Object.hasOwn(classes, value.$class);
  const object = isListed ? Object.create(classes[value.$class].prototype) : {};
  for (const key of keys) {
    if (isListed && key === "$class") continue;
    // An assignment would run a setter, such as that of __proto__.
    Object.defineProperty(object, unescapeKey(key), {
      value: revive(value[key], classes),
      configurable: true,
      enumerable: true,
      writable: true,
    });
  }
  return object;
}

/**
 * @param {string} text
 * @param {import("../game.js").Classes} classes
 * @returns {any}
 */
export function parse(text, classes = {}) {
  if (!mayNeedMore.test(text)) return JSON.parse(text);
  return revive(JSON.parse(text.replace(tokens, tagged)), classes);
}
