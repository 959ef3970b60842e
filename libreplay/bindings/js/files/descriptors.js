// The library's calls on files, as native/imports.h declares them.

import { isNode } from "../platform.js";

/**
 * @typedef {object} Status
 * @property {bigint | number} device
 * @property {bigint | number} inode
 * @property {bigint | number} size
 * @property {bigint | number} modified
 * @property {bigint | number} links
 * @property {boolean} isRegular
 */

/**
 * Where files are kept. A call that fails throws an error with a `code` such as "ENOENT".
 * @typedef {{
 *   open(path: string, toWrite: boolean): any,
 *   create(path: string, model: string): any,
 *   close(file: any): void,
 *   read(file: any, into: Uint8Array, offset: number | null): number,
 *   write(file: any, bytes: Uint8Array): number,
 *   sync(file: any): void,
 *   status(pathOrFile: any): Status | undefined,
 *   rename(from: string, to: string, replaces: boolean): void,
 *   remove(path: string): void,
 *   checkWritable(path: string): void,
 *   resolve(path: string): string,
 * }} Files
 */

/** @type {Record<string, number>} Emscripten's numbers, which are those of WASI. */
const errorNumbers = {
  EACCES: 2,
  EBUSY: 10,
  EDQUOT: 19,
  EEXIST: 20,
  EFBIG: 22,
  EIO: 29,
  EISDIR: 31,
  ELOOP: 32,
  EMFILE: 33,
  ENAMETOOLONG: 37,
  ENOENT: 44,
  ENOSPC: 51,
  ENOTDIR: 54,
  EPERM: 63,
  EPIPE: 64,
  EROFS: 69,
};

/** @param {string} code */
export const fileError = (code) => Object.assign(new Error(code), { code });

/**
 * @param {Files} files
 * @param {any} file
 */
export function readWhole(files, file) {
  const bytes = new Uint8Array(Number(files.status(file)?.size));
  for (let at = 0, count = 1; at < bytes.length && count > 0; at += count) {
    count = files.read(file, bytes.subarray(at), at);
  }
  return bytes;
}

export class Descriptors {
  /** @type {Map<number, any>} Each open descriptor's file, the newest last. */
  open = new Map();
  next = 3;

  /** @param {Files} files */
  constructor(files) {
    this.files = files;
  }

  /** @param {any} file */
  #add(file) {
    this.open.set(this.next, file);
    return this.next++;
  }

  /** @param {number} number */
  #close(number) {
    const file = this.open.get(number);
    this.open.delete(number);
    if (![...this.open.values()].includes(file)) this.files.close(file);
  }

  closeAll() {
    for (const number of this.open.keys()) this.#close(number);
  }

  /** @param {import("../native.js").Native} native */
  callsFor(native) {
    const { files, open } = this;
    const text = (/** @type {number} */ address) => native.text(address);
    /** @type {(value: string, to: number, room: number) => number} */
    const give = (value, to, room) => {
      const bytes = new TextEncoder().encode(value);
      if (bytes.length > room) return -errorNumbers.ENAMETOOLONG;
      native.bytes.set(bytes, to);
      return bytes.length;
    };
    /** @type {Record<string, (...values: number[]) => number | void>} */
    const calls = {
      open: (path, purpose, model) =>
        this.#add(
          purpose === 2 ? files.create(text(path), text(model)) : files.open(text(path), !!purpose),
        ),
      duplicate: (number) => this.#add(open.get(number)),
      close: (number) => this.#close(number),
      read: (number, at, size, offset) =>
        files.read(
          open.get(number),
          native.bytes.subarray(at, at + size),
          offset < 0 ? null : offset,
        ),
      write: (number, at, size) =>
        files.write(open.get(number), native.bytes.subarray(at, at + size)),
      sync: (number) => files.sync(open.get(number)),
      status(path, number, to) {
        const found = path !== 0 || open.has(number);
        const status = found && files.status(path !== 0 ? text(path) : open.get(number));
        if (!status) return -errorNumbers.ENOENT;
        const { device, inode, size, modified, links, isRegular } = status;
        [device, inode, size, modified, links, isRegular].forEach((value, index) =>
          native.view.setBigInt64(to + 8 * index, BigInt(value), true),
        );
      },
      rename: (from, to, replaces) => files.rename(text(from), text(to), replaces !== 0),
      remove: (path) => files.remove(text(path)),
      checkWritable: (path) => files.checkWritable(text(path)),
      resolve: (path, to, room) => give(files.resolve(text(path)), to, room),
      variable: (name, to, room) => give((isNode && process.env[text(name)]) || "", to, room),
    };
    for (const [name, call] of Object.entries(calls)) {
      calls[name] = (a, b, c, d) => {
        try {
          return call(a, b, c, d) ?? 0;
        } catch (/** @type {any} */ error) {
          return -(errorNumbers[error?.code] ?? errorNumbers.EIO);
        }
      };
    }
    return calls;
  }
}
