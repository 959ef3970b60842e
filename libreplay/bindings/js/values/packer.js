// Writes a JavaScript value in the packed form. The bytes depend on the value alone, and not on the
// engine or on what was packed before.

import { UnstorableError } from "../errors.js";
import {
  UnlistedClasses,
  cannotStore,
  requireNothingHidden,
  requireOnlyElements,
} from "./hidden.js";
import { Output, Type } from "./output.js";
import { Shape, kindOf } from "./shape.js";
import { elementTypes, escapeKey } from "./tags.js";

const tagged = (/** @type {string} */ name, /** @type {string} */ type) =>
  new Type(`{"struct":{"$${name}":${type}}}`);
const types = {
  block: new Type('{"block":"any"}'),
  null: new Type('{"const":null}'),
  bool: new Type('"bool"'),
  number: new Type('"number"'),
  text: new Type('"text"'),
  numbers: new Type('{"list":"number"}'),
  list: new Type('{"list":"any"}'),
  dictionary: new Type('{"map":"any","key":"text"}'),
  undefined: tagged("undefined", '{"const":true}'),
  bigint: tagged("BigInt", '"text"'),
  date: tagged("Date", '"number"'),
  buffer: tagged("ArrayBuffer", '{"list":"uint8"}'),
  set: tagged("Set", '{"list":"any"}'),
  // The tools pair the elements of two lists by their `id`.
  map: tagged("Map", '{"list":{"struct":{"id":"any","value":"any"}}}'),
};
const typedArrays = new Map(
  [...elementTypes].map(([name, type]) => [name, tagged(name, `{"list":"${type}"}`)]),
);

// The format allows 128 levels, and a Map's value is three below the Map.
const deepest = 124;
const tooDeep = `is nested past the limit of ${deepest} levels; flatten it`;
const mostFields = 64;
const mostShapes = 4096;
const mostCandidates = 16;
/** Looking for hidden properties makes garbage, so each value has this many objects looked at. */
const inspectedAtOnce = 16;
/** Listing an array's keys makes a string for each element. A thorough pack lists this many. */
const mostListed = 2 ** 18;
/** A vector or a matrix is copied by its elements, since a view of its bytes would be garbage. */
const longestVector = 16;

export class Packer {
  output = new Output();
  /** Whether a value has failed, and is being packed again to find the path. */
  isExplaining = false;

  #game;
  #keepsOrder;
  /** @type {Map<object, string>} */
  #classNames = new Map();
  /** @type {Map<object | null, Map<string, Shape>>} */
  #shapes = new Map();
  #shapeCount = 0;
  /** @type {Map<string, Shape[]>} The shapes that were met last, by their first key. */
  #candidates = new Map();
  /** @type {(string | number)[]} */
  #path = [];
  /** @type {unknown[]} */
  #holders = [];
  #objectCount = 0;
  #firstInspected = 0;
  #isThorough = false;
  #listed = 0;
  #unlistedClasses = new UnlistedClasses();

  /**
   * @param {Pick<import("../game.js").Game, "classes" | "standIn">} game
   * @param {boolean} keepsOrder Otherwise an object's keys are sorted, as a hash needs them.
   */
  constructor(game, keepsOrder) {
    this.#game = game;
    this.#keepsOrder = keepsOrder;
    for (const [name, each] of Object.entries(game.classes ?? {})) {
      this.#classNames.set(each.prototype, name);
    }
  }

  /**
   * The result is valid until the next call.
   * @param {unknown} value
   * @param {string} name What an error calls the value.
   * @param {boolean} isThorough Whether to look at every object for hidden properties.
   */
  pack(value, name, isThorough) {
    this.#isThorough = isThorough;
    try {
      return this.#packWhole(value);
    } catch (error) {
      if (!(error instanceof UnstorableError)) throw error;
      throw this.#explain(value, name, error);
    }
  }

  /** @param {unknown} value */
  #packWhole(value) {
    const output = this.output;
    output.begin();
    this.#firstInspected += inspectedAtOnce;
    if (this.#firstInspected >= this.#objectCount) this.#firstInspected = 0;
    this.#objectCount = this.#listed = 0;
    if (typeof value !== "object") {
      this.#value(value, 0);
      return output.end();
    }
    // A block is hashed as bytes, which is much faster.
    output.tag(types.block);
    const start = output.extend(4) + 4;
    this.#value(value, 0);
    output.view.setUint32(start - 4, output.size - start, true);
    return output.end();
  }

  /**
   * @param {unknown} value
   * @param {string} name
   * @param {Error} fault
   */
  #explain(value, name, fault) {
    this.isExplaining = this.#isThorough = true;
    this.#holders = [value];
    try {
      this.#packWhole(value);
    } catch (error) {
      if (error instanceof UnstorableError) fault = error;
    }
    const steps = this.#path.map((key) =>
      /^[A-Za-z_$][\w$]*$/.test(`${key}`) ? `.${key}` : `[${JSON.stringify(key)}]`,
    );
    this.isExplaining = false;
    this.#path = [];
    this.#holders = [];
    return new UnstorableError(`${name}${steps.join("")} ${fault.message}`);
  }

  /**
   * Writes what an object or a Map holds under `key`.
   * @param {string | number} key
   * @param {any} value
   * @param {number} depth
   * @param {boolean} isText Whether its type is already given.
   */
  part(key, value, depth, isText = false) {
    if (this.isExplaining) this.#enter(key, value);
    if (isText) this.output.text(value);
    else this.field(value, depth);
    if (this.isExplaining) this.#leave();
  }

  /**
   * @param {unknown} value
   * @param {number} depth
   */
  field(value, depth) {
    if (value === undefined) this.output.tag(types.undefined);
    else this.#value(value, depth + 1);
  }

  /**
   * @param {number} index
   * @param {unknown} value
   * @param {number} depth
   */
  #element(index, value, depth) {
    if (this.isExplaining) this.#enter(index, value);
    this.#value(value, depth + 1);
    if (this.isExplaining) this.#leave();
  }

  /**
   * @param {string | number} key
   * @param {unknown} value
   */
  #enter(key, value) {
    this.#path.push(key);
    if (typeof value === "object" && this.#holders.includes(value)) {
      throw new UnstorableError("refers back to an object that holds it; store an id in its place");
    }
    this.#holders.push(value);
  }

  #leave() {
    this.#path.pop();
    this.#holders.pop();
  }

  /**
   * @param {any} value
   * @param {number} depth
   */
  #value(value, depth) {
    const output = this.output;
    if (typeof value === "number") {
      output.tag(types.number);
      output.number(value);
    } else if (typeof value === "string") {
      output.tag(types.text);
      output.text(value);
    } else if (typeof value === "boolean") {
      output.tag(types.bool);
      output.byte(value ? 1 : 0);
    } else if (typeof value === "bigint") {
      output.tag(types.bigint);
      output.text(`${value}`);
    } else if (value === null) {
      output.tag(types.null);
    } else if (value === undefined) {
      throw new UnstorableError("is undefined; use null");
    } else if (depth > deepest) {
      throw new UnstorableError(tooDeep);
    } else {
      const standIn = this.#standInFor(value);
      if (standIn !== undefined) this.#value(standIn, depth + 1);
      else if (typeof value !== "object") throw cannotStore(`is a ${typeof value}`);
      else if (Array.isArray(value)) this.#array(value, depth);
      else if (ArrayBuffer.isView(value)) this.#view(value);
      else if (!this.#knownObject(value, depth)) this.#otherObject(value, depth);
    }
  }

  /** @param {any} value */
  #standInFor(value) {
    if (this.#game.standIn === undefined || Array.isArray(value)) return undefined;
    if (Object.getPrototypeOf(value) === Object.prototype) return undefined;
    const standIn = this.#game.standIn(value);
    return standIn === value ? undefined : standIn;
  }

  #isToBeInspected() {
    const position = this.#objectCount++ - this.#firstInspected;
    return (position >= 0 && position < inspectedAtOnce) || this.#isThorough;
  }

  /** @param {ArrayLike<unknown>} array */
  #inspectArray(array) {
    if (!this.#isToBeInspected()) return;
    if (array.length > mostFields) {
      if (!this.#isThorough || this.#listed + array.length > mostListed) return;
      this.#listed += array.length;
    }
    requireOnlyElements(array, array.length);
  }

  /**
   * @param {any[]} array
   * @param {number} depth
   */
  #array(array, depth) {
    const output = this.output;
    const start = output.extend(4);
    output.word(array.length);
    let type = typeof array[0] === "number" ? this.#numbers(array) : this.#rows(array, depth);
    if (type === undefined) {
      type = types.list;
      output.size = start + 8;
      for (let index = 0; index < array.length; index++) this.#element(index, array[index], depth);
    }
    output.view.setUint32(start, output.tagOf(type), true);
    this.#inspectArray(array);
  }

  /** @param {any[]} array */
  #numbers(array) {
    const output = this.output;
    let at = output.extend(8 * array.length);
    const view = output.view;
    for (let index = 0; index < array.length; index++, at += 8) {
      const value = array[index];
      if (typeof value !== "number") return undefined;
      if (value === value) view.setFloat64(at, value, true);
      else output.setNaN(at);
    }
    return types.numbers;
  }

  /**
   * Writes a list of like records as a table, and returns its type. It gives up at any other.
   * @param {any[]} array
   * @param {number} depth
   */
  #rows(array, depth) {
    if (this.isExplaining || array.length < 8) return undefined;
    /** @type {Shape | undefined} */
    let shape;
    for (let index = 0; index < array.length; index++) {
      const row = array[index];
      if (typeof row !== "object" || row === null) return undefined;
      if (this.#standInFor(row) !== undefined) return undefined;
      if (shape === undefined || !shape.write(this, row, depth + 1)) {
        // The same fields in another order have another shape, and may have the same type.
        const other = isRecord(row) ? this.#shapeOf(row) : undefined;
        if (!other?.makesRows || (shape && other.type.text !== shape.type.text)) return undefined;
        shape = other;
        shape.writeFields(this, row, depth + 1);
      }
      if (this.#isToBeInspected()) requireNothingHidden(row);
    }
    return shape?.listType;
  }

  /**
   * @param {any} object
   * @param {number} depth
   */
  #knownObject(object, depth) {
    const shapes = this.#candidates.get(firstKey(object));
    if (shapes === undefined) return false;
    const output = this.output;
    const start = output.extend(4);
    for (let index = 0; index < shapes.length; index++) {
      const shape = shapes[index];
      if (!shape.write(this, object, depth)) continue;
      output.view.setUint32(start, output.tagOf(shape.type), true);
      if (this.#isToBeInspected()) requireNothingHidden(object);
      return true;
    }
    output.size = start;
    return false;
  }

  /**
   * @param {any} object
   * @param {number} depth
   */
  #otherObject(object, depth) {
    const output = this.output;
    // Unlike instanceof, this also knows an object from another frame or context.
    const label = Object.prototype.toString.call(object);
    if (label === "[object Object]") return this.#record(object, depth);
    if (label === "[object ArrayBuffer]") {
      this.#typedArray(types.buffer, new Uint8Array(object));
    } else if (label === "[object Date]") {
      output.tag(types.date);
      output.number(object.getTime());
    } else if (label === "[object Set]" || label === "[object Map]") {
      this.#collection(object, label === "[object Map]", depth);
    } else {
      throw cannotStore(`is of the type ${label.slice(8, -1)}`);
    }
    requireOnlyElements(object, 0);
  }

  /**
   * Its order is kept, since a game can depend on it.
   * @param {Map<unknown, unknown> | Set<unknown>} collection
   * @param {boolean} isMap
   * @param {number} depth
   */
  #collection(collection, isMap, depth) {
    this.output.tag(isMap ? types.map : types.set);
    this.output.word(collection.size);
    let index = 0;
    collection.forEach((value, key) => {
      this.#element(index, key, depth + (isMap ? 2 : 1));
      const isNamed = typeof key === "string" || typeof key === "number";
      if (isMap) this.part(isNamed ? key : index, value, depth + 2);
      index++;
    });
  }

  /** @param {any} array */
  #view(array) {
    const kind = array[Symbol.toStringTag];
    const type = typedArrays.get(kind);
    if (type === undefined) throw cannotStore(`is of the type ${kind}`);
    if (kind === "Float32Array" && array.length <= longestVector) this.#singles(type, array);
    else this.#typedArray(type, array);
    this.#inspectArray(array);
  }

  /**
   * @param {Type} type
   * @param {Float32Array} array
   */
  #singles(type, array) {
    const output = this.output;
    output.tag(type);
    output.word(array.length);
    let at = output.extend(4 * array.length);
    for (let index = 0; index < array.length; index++, at += 4) {
      const value = array[index];
      if (value === value) output.view.setFloat32(at, value, true);
      else output.view.setUint32(at, 0x7fc00000, true);
    }
  }

  /**
   * @param {Type} type
   * @param {any} array
   */
  #typedArray(type, array) {
    const output = this.output;
    output.tag(type);
    output.word(array.length);
    const start = output.size;
    if (array.length > 0) {
      output.append(new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
    }
    const view = output.view;
    const end = output.size;
    const kind = array[Symbol.toStringTag];
    // The exponent is read first, since code that is not yet optimised makes garbage for a float.
    if (kind === "Float64Array") {
      for (let at = start; at < end; at += 8) {
        if ((view.getUint16(at + 6, true) & 0x7ff0) !== 0x7ff0) continue;
        if (Number.isNaN(view.getFloat64(at, true))) output.setNaN(at);
      }
    } else if (kind === "Float32Array") {
      for (let at = start; at < end; at += 4) {
        if ((view.getUint16(at + 2, true) & 0x7f80) !== 0x7f80) continue;
        if (Number.isNaN(view.getFloat32(at, true))) view.setUint32(at, 0x7fc00000, true);
      }
    }
  }

  /**
   * @param {any} object
   * @param {number} depth
   */
  #record(object, depth) {
    const output = this.output;
    const shape = this.#shapeOf(object);
    if (shape !== undefined) {
      const start = output.extend(4);
      shape.writeFields(this, object, depth);
      output.view.setUint32(start, output.tagOf(shape.type), true);
      return;
    }
    const keys = Object.keys(object);
    output.tag(types.dictionary);
    output.word(keys.length);
    for (const key of this.#keepsOrder ? keys : keys.sort()) {
      output.text(escapeKey(key));
      this.part(key, object[key], depth);
    }
  }

  /**
   * Returns nothing for a dictionary, whose keys are data and would each make new shapes.
   * @param {any} object
   */
  #shapeOf(object) {
    requireNothingHidden(object);
    const keys = Object.keys(object);
    const prototype = Object.getPrototypeOf(object);
    const className = this.#classNames.get(prototype);
    const isDictionary = keys.length > mostFields || keys.some((key) => /^\d|\p{Cs}/u.test(key));
    if (isDictionary && className === undefined) return undefined;

    if (this.#shapeCount > mostShapes) {
      this.#shapes.clear();
      this.#candidates.clear();
      this.#unlistedClasses.clear();
      this.#shapeCount = 0;
    }
    const fields = keys.map((key) => ({ key, kind: kindOf(object[key]) }));
    const signature = JSON.stringify(fields);
    const shapes = this.#shapes.get(prototype) ?? new Map();
    let shape = shapes.get(signature);
    if (shape === undefined) {
      if (className === undefined) this.#unlistedClasses.requireDistinct(prototype, keys);
      if (!this.#keepsOrder) fields.sort((a, b) => (a.key < b.key ? -1 : 1));
      shape = new Shape(prototype, keys, fields, className);
      this.#shapes.set(prototype, shapes.set(signature, shape));
      this.#shapeCount++;
    }
    const others = this.#candidates.get(firstKey(object)) ?? [];
    if (!others.includes(shape)) {
      this.#candidates.set(firstKey(object), [...others.slice(1 - mostCandidates), shape]);
    }
    return /** @type {Shape} */ (shape);
  }
}

/** @param {object} object */
function firstKey(object) {
  for (const key in object) return key;
  return "";
}

/** @param {object} object */
const isRecord = (object) => Object.prototype.toString.call(object) === "[object Object]";
