// Objects with the same prototype, the same keys and the same kind of value in each are one shape.

import { Type } from "./output.js";
import { escapeKey } from "./tags.js";

/** @typedef {import("./packer.js").Packer} Packer */
/** @typedef {"number" | "bool" | "text" | "any"} Kind */
/** @typedef {(packer: Packer, object: any, depth: number) => boolean} Writer */

/**
 * @param {unknown} value
 * @returns {Kind}
 */
export function kindOf(value) {
  if (typeof value === "number") return "number";
  return typeof value === "boolean" ? "bool" : typeof value === "string" ? "text" : "any";
}

const usesBeforeCompiling = 64;
let mayCompile = true;

export class Shape {
  #uses = 0;
  /** @type {Writer | undefined} */
  #compiled;

  /**
   * @param {object | null} prototype
   * @param {string[]} keys In the objects' own order.
   * @param {{key: string, kind: Kind}[]} fields In the order in which they are written.
   * @param {string | undefined} className
   */
  constructor(prototype, keys, fields, className) {
    this.prototype = prototype;
    this.keys = keys;
    this.fields = fields;
    const members = fields.map(({ key, kind }) => `${JSON.stringify(escapeKey(key))}:"${kind}"`);
    if (className !== undefined) members.unshift(`"$class":{"const":${JSON.stringify(className)}}`);
    this.type = new Type(`{"struct":{${members}}}`);
    this.listType = new Type(`{"list":${this.type.text}}`);
    /** Whether a list of these alone can do without a tag for each. */
    this.makesRows = fields.length > 0 && fields.every(({ kind }) => kind !== "any");
  }

  /**
   * Writes the fields of `object`. If it has another shape, this writes nothing and returns false.
   * @type {Writer}
   */
  write(packer, object, depth) {
    if (this.#compiled !== undefined && !packer.isExplaining) {
      return this.#compiled(packer, object, depth);
    }
    if (Object.getPrototypeOf(object) !== this.prototype) return false;
    let count = 0;
    for (const key in object) {
      if (Object.prototype.hasOwnProperty.call(object, key) && key !== this.keys[count++]) {
        return false;
      }
    }
    if (count !== this.keys.length) return false;
    for (const { key, kind } of this.fields) if (kindOf(object[key]) !== kind) return false;
    this.writeFields(packer, object, depth);
    if (++this.#uses === usesBeforeCompiling && mayCompile) this.#compile();
    return true;
  }

  /**
   * @param {Packer} packer
   * @param {any} object
   * @param {number} depth
   */
  writeFields(packer, object, depth) {
    for (const { key, kind } of this.fields) {
      if (kind === "number") packer.output.number(object[key]);
      else if (kind === "bool") packer.output.byte(object[key] ? 1 : 0);
      else packer.part(key, object[key], depth, kind === "text");
    }
  }

  /**
   * Makes a function that does what write() does. It names each field, so an engine reads a number
   * without making an object for it.
   */
  #compile() {
    const tests = { number: '=== "number"', bool: '=== "boolean"', text: '=== "string"' };
    const checks = this.fields.map(({ key, kind }, index) => {
      const fits =
        kind === "any" ? `kindOf(v${index}) === "any"` : `typeof v${index} ${tests[kind]}`;
      return `const v${index} = object[${JSON.stringify(key)}]; if (!(${fits})) return false;`;
    });
    const writes = this.fields.map(({ kind }, index) => {
      const value = `v${index}`;
      if (kind === "any") return `packer.field(${value}, depth);`;
      if (kind === "text") return `output.text(${value});`;
      if (kind === "bool") return `output.byte(${value} ? 1 : 0);`;
      return `at = output.size;
        if (at + 8 > output.bytes.length) output.extend(8); else output.size = at + 8;
        if (${value} === ${value}) output.view.setFloat64(at, ${value}, true);
        else output.setNaN(at);`;
    });
    const source = `return (packer, object, depth) => {
      let at = 0;
      for (const key in object) {
        if (Object.prototype.hasOwnProperty.call(object, key) && key !== keys[at++]) return false;
      }
      if (at !== ${this.keys.length}) return false;
      ${checks.join("\n")}
      if (Object.getPrototypeOf(object) !== prototype) return false;
      const output = packer.output;
      ${writes.join("\n")}
      return true;
    }`;
    try {
      const create = new Function("prototype", "keys", "kindOf", source);
      this.#compiled = create(this.prototype, this.keys, kindOf);
    } catch {
      mayCompile = false; // A Content-Security-Policy forbids it.
    }
  }
}
