// Finds the parts of an object that packing would miss.

import { UnstorableError } from "../errors.js";

const remedy = "leave it out of the state, or let the game's standIn() give what to store";
const stringsAndComments = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\/\/.*|\/\*[^]*?\*\//g;
const privateField = /\.(#[\p{ID_Continue}$]+)(?![\p{ID_Continue}$]|\s*\()/u;

/** @type {WeakMap<object, string>} */
const privateFields = new WeakMap();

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
      privateField.exec(source.replace(stringsAndComments, ""))?.[1] ??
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
 * Throws if a collection has a property besides its elements.
 * @param {object} collection
 * @param {number} elementCount How many of its keys are indexes.
 */
export function requireOnlyElements(collection, elementCount) {
  const name =
    Object.keys(collection)[elementCount] ?? privateFieldOf(Object.getPrototypeOf(collection));
  if (name) throw cannotStore(`has the property ${name} besides its elements`);
}
