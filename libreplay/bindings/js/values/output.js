// The bytes of a packed value, and the types that they use. See formats/packed.md.

import { UnstorableError } from "../errors.js";

const encoder = new TextEncoder();
const mostBytes = 256 * 2 ** 20;

export class Type {
  /** The tag that it has in the value with the number `usedIn`. */
  tag = 0;
  usedIn = 0;

  /** @param {string} text */
  constructor(text) {
    this.text = text;
    // The state's hash covers the tags and not the types, so a tag has to stand for the names.
    let hash = 0x811c9dc5;
    for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 16777619);
    this.hash = hash >>> 2;
    /** @type {Uint8Array | undefined} */
    this.entry = undefined;
  }
}

let valueCount = 0;

export class Output {
  bytes = new Uint8Array(1024);
  view = new DataView(this.bytes.buffer);
  size = 0;
  #number = 0;
  /** @type {Map<number, Type>} */
  #types = new Map();

  begin() {
    this.#number = ++valueCount;
    this.#types.clear();
    this.size = 0;
    this.word(0x316b70ff);
    this.word(0);
  }

  /** The result is valid until the next value begins. */
  end() {
    this.view.setUint32(4, this.size - 8, true);
    let separator = 0x7b;
    for (const type of this.#types.values()) {
      this.byte(separator);
      this.append((type.entry ??= encoder.encode(`"${type.tag}":${type.text}`)));
      separator = 0x2c;
    }
    this.byte(0x7d);
    return this.bytes.subarray(0, this.size);
  }

  /**
   * Takes room at the end, and returns where that starts. It may replace `bytes` and `view`.
   * @param {number} count
   */
  extend(count) {
    const start = this.size;
    if (start + count > this.bytes.length) this.#grow(start + count);
    this.size = start + count;
    return start;
  }

  /** @param {number} needed */
  #grow(needed) {
    if (needed > mostBytes) throw new UnstorableError("takes it past the limit of 256 MiB");
    const larger = new Uint8Array(Math.min(2 * needed, mostBytes));
    larger.set(this.bytes);
    this.bytes = larger;
    this.view = new DataView(larger.buffer);
  }

  /** @param {Type} type */
  tagOf(type) {
    if (type.usedIn === this.#number) return type.tag;
    let tag = type.hash;
    while ((this.#types.get(tag)?.text ?? type.text) !== type.text) tag++;
    if (tag !== type.tag) type.entry = undefined;
    type.tag = tag;
    type.usedIn = this.#number;
    this.#types.set(tag, type);
    return tag;
  }

  /** @param {Type} type */
  tag(type) {
    this.word(this.tagOf(type));
  }

  /** @param {number} value */
  byte(value) {
    const at = this.extend(1);
    this.bytes[at] = value;
  }

  /** @param {number} value */
  word(value) {
    const at = this.extend(4);
    this.view.setUint32(at, value, true);
  }

  /** @param {number} value */
  number(value) {
    const at = this.extend(8);
    if (value === value) this.view.setFloat64(at, value, true);
    else this.setNaN(at);
  }

  /**
   * The bits of a NaN depend on the engine and on the processor.
   * @param {number} at
   */
  setNaN(at) {
    this.view.setUint32(at, 0, true);
    this.view.setUint32(at + 4, 0x7ff80000, true);
  }

  /** @param {Uint8Array} bytes */
  append(bytes) {
    const at = this.extend(bytes.length);
    this.bytes.set(bytes, at);
  }

  /**
   * TextEncoder would make garbage for each string, and would hide half of a surrogate pair.
   * @param {string} text
   */
  text(text) {
    const start = this.extend(4 + 3 * text.length);
    const bytes = this.bytes;
    let at = start + 4;
    for (let index = 0; index < text.length; index++) {
      let code = text.charCodeAt(index);
      if (code < 0x80) {
        bytes[at++] = code;
        continue;
      }
      code = /** @type {number} */ (text.codePointAt(index));
      if (code >> 11 === 0xd800 >> 11) {
        throw new UnstorableError("holds half of a surrogate pair; use toWellFormed()");
      }
      if (code > 0xffff) index++;
      let following = code < 0x800 ? 1 : code <= 0xffff ? 2 : 3;
      bytes[at++] = (0xff80 >> following) | (code >> (6 * following));
      while (following-- > 0) bytes[at++] = 0x80 | ((code >> (6 * following)) & 0x3f);
    }
    this.view.setUint32(start, at - start - 4, true);
    this.size = at;
  }
}
