// Finds the parts of an object that packing would miss.

import { UnstorableError } from "../errors.js";

const remedy = "leave it out of the state, or let the game's standIn() give what to store";
const stringsAndComments = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\/\/.*|\/\*[^]*?\*\//g;
const privateName = /(\.|static\s*)?(#[\p{ID_Continue}$]+)(\s*\()?/gu;
// For an older target, TypeScript, esbuild, Babel and SWC keep a private field in a WeakMap.
const compiledField = /private_?(?:field)?_?get\w*\(this,\s*(?![\w$]*_instances)([\w$]+)/i;

/** @type {WeakMap<object, string>} */
const privateFields = new WeakMap();

/**
 * A field is declared with no parentheses after it. It may still hold a function that is called.
 * @param {string} source
 */
function privateFieldIn(source) {
  const names = [...source.matchAll(privateName)];
  const used = new Set(names.map(([, before, name]) => before === "." && name));
  const field = names.find(([, before, name, after]) => !before && !after && used.has(name));
  return field?.[2] ?? compiledField.exec(source)?.[1];
}

/**
 * Only a class's source shows its private fields.
 * @param {any} prototype
 * @returns {string}
 */
function privateFieldOf(prototype) {
  if (prototype === null) return "";
  let name = privateFields.get(prototype);
  if (name === undefined) {
    const owner = Object.hasOwn(prototype, "constructor") && prototype.constructor;
    const source = typeof owner === "function" ? Function.prototype.toString.call(owner) : "";
    name =
      privateFieldIn(source.replace(stringsAndComments, "")) ??
      privateFieldOf(Object.getPrototypeOf(prototype));
    privateFields.set(prototype, name);
  }
  return name;
}

/** @param {string} what */
export const cannotStore = (what) => new UnstorableError(`${what}; ${remedy}`);

/**
 * Throws unless the object's own enumerable keys are all that it has.
 * @param {object} object
 */
export function requireNothingHidden(object) {
  const name = privateFieldOf(Object.getPrototypeOf(object));
  if (name) throw cannotStore(`has the private field ${name}, which cannot be read`);
  for (const key of Reflect.ownKeys(object)) {
    if (typeof key === "symbol") throw cannotStore(`has the key ${String(key)}`);
    if (!Object.prototype.propertyIsEnumerable.call(object, key)) {
      throw cannotStore(`has the property ${key}, which is not enumerable`);
    }
  }
}

/**
 * A class that the game does not list is not stored, since a minifier changes its name. So two of
 * those with the same fields would hash alike.
 */
export class UnlistedClasses {
  /** @type {Map<string, string>} The first class that had each set of keys. */
  #names = new Map();

  /**
   * @param {any} prototype
   * @param {string[]} keys
   */
  requireDistinct(prototype, keys) {
    const name = prototype === null ? "Object" : nameOf(prototype);
    if (name === "Object") return;
    const signature = JSON.stringify([...keys].sort());
    const other = this.#names.get(signature) ?? name;
    this.#names.set(signature, other);
    if (other === name) return;
    throw new UnstorableError(
      `is of the class ${name}, which has the same fields as ${other} and would hash alike; ` +
        "list both in the game's classes, or give each a field that says what it is",
    );
  }

  clear() {
    this.#names.clear();
  }
}

/**
 * A game may make its classes anew at each start, so the prototype itself cannot stand for one.
 * @param {any} prototype
 */
function nameOf(prototype) {
  if (Object.hasOwn(prototype, "constructor")) return `${prototype.constructor?.name}`;
  const parts = Object.entries(Object.getOwnPropertyDescriptors(prototype));
  const shown = parts.map(([key, { value }]) =>
    Object(value) === value ? key : `${key}: ${String(value)}`,
  );
  return `{${shown.join(", ")}}`;
}

/**
 * Throws if a collection has a property besides its elements.
 * @param {object} collection
 * @param {number} elementCount How many of its keys are indexes.
 */
export function requireOnlyElements(collection, elementCount) {
  const name =
    Object.keys(collection)[elementCount] ?? privateFieldOf(Object.getPrototypeOf(collection));
  if (name) throw cannotStore(`has the property ${name} besides its elements`);
}
