// Files in memory, for a page and for a replay that is given as bytes.

import { fileError } from "./descriptors.js";

let fileCount = 0;

/** It only ever grows at its end. */
export class MemoryFile {
  inode = ++fileCount;

  /** @param {Uint8Array} bytes */
  constructor(bytes = new Uint8Array()) {
    this.room = bytes;
    this.size = bytes.length;
  }

  get bytes() {
    return this.room.subarray(0, this.size);
  }

  /** @param {Uint8Array} bytes */
  append(bytes) {
    if (this.size + bytes.length > this.room.length) {
      try {
        const larger = new Uint8Array(Math.ceil(1.5 * (this.size + bytes.length)));
        larger.set(this.bytes);
        this.room = larger;
      } catch {
        throw fileError("ENOSPC");
      }
    }
    this.room.set(bytes, this.size);
    this.size += bytes.length;
  }
}

export class MemoryFiles {
  /** @type {Map<string, MemoryFile>} */
  byPath = new Map();
  onChange = () => {};

  /** @param {string} path */
  open(path) {
    const file = this.byPath.get(path);
    if (file === undefined) throw fileError("ENOENT");
    return file;
  }

  /** @param {string} path */
  create(path) {
    if (this.byPath.has(path)) throw fileError("EEXIST");
    return this.byPath.set(path, new MemoryFile()).get(path);
  }

  /**
   * @param {MemoryFile} file
   * @param {Uint8Array} into
   * @param {number | null} offset
   */
  read(file, into, offset) {
    const part = file.bytes.subarray(offset ?? 0).subarray(0, into.length);
    into.set(part);
    return part.length;
  }

  /**
   * @param {MemoryFile} file
   * @param {Uint8Array} bytes
   */
  write(file, bytes) {
    file.append(bytes);
    this.onChange();
    return bytes.length;
  }

  /** @param {string | MemoryFile} which */
  status(which) {
    const file = typeof which === "string" ? this.byPath.get(which) : which;
    if (file === undefined) return undefined;
    return {
      device: 1,
      inode: file.inode,
      size: file.size,
      modified: 0,
      links: 1,
      isRegular: true,
    };
  }

  /**
   * @param {string} from
   * @param {string} to
   */
  rename(from, to) {
    this.byPath.set(to, this.open(from)).delete(from);
    this.onChange();
  }

  /** @param {string} path */
  remove(path) {
    this.byPath.delete(path);
  }

  /** @param {string} path */
  resolve(path) {
    return path;
  }

  close() {}
  sync() {}
  checkWritable() {}
}
