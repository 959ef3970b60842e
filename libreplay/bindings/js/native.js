// An instance of the C library. Each recorder, reader and check has its own, so what goes wrong in
// one cannot reach another, and its memory is freed with it.

import { ReplayError } from "./errors.js";
import { Descriptors } from "./files/descriptors.js";
import { isNode, nodeModule } from "./platform.js";

/** @typedef {import("./structs.js").Struct} Struct */
/** @typedef {(native: Native, ...rest: any[]) => unknown} Callback */

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
/** @type {Map<string, Promise<WebAssembly.Module>>} */
const modules = new Map();

/** @param {URL} url */
async function compile(url) {
  if (isNode && url.protocol === "file:") {
    return new WebAssembly.Module(await (await nodeModule("fs/promises")).readFile(url));
  }
  // Vite's development server moves a dependency's scripts, and leaves its other files behind.
  const response = await fetch(url.href.replace("/.vite/deps/wasm/", "/libreplay/wasm/"));
  const bytes = await response.arrayBuffer();
  if (response.ok && new Uint8Array(bytes)[0] === 0) return WebAssembly.compile(bytes);
  throw new ReplayError(
    `${url} gave no WebAssembly; serve the package's folder wasm/ as it is, ` +
      `or tell the bundler not to prebundle libreplay`,
  );
}

// A bundler finds the files by these expressions.
const urls = {
  recorder: () => new URL("./wasm/recorder.wasm", import.meta.url),
  flight: () => new URL("./wasm/flight.wasm", import.meta.url),
  packer: () => new URL("./wasm/packer.wasm", import.meta.url),
  player: () => new URL("./wasm/player.wasm", import.meta.url),
};

/** @param {keyof urls} name */
export function loadModule(name) {
  const module = modules.get(name) ?? compile(urls[name]());
  modules.set(name, module);
  module.catch(() => modules.delete(name));
  return module;
}

export class Native {
  /** @type {any} */
  #exports;
  #bytes = new Uint8Array();
  #view = new DataView(this.#bytes.buffer);
  #scratch = { address: 0, size: 0 };
  /** @type {ReplayError | undefined} */
  #fault;

  /**
   * @param {WebAssembly.Module} module
   * @param {import("./files/descriptors.js").Files} files
   * @param {Record<string, Callback>} game
   */
  static async create(module, files, game = {}) {
    const native = new Native(files);
    /** @type {Record<string, any>} */
    const given = {
      ...native.descriptors.callsFor(native),
      emscripten_resize_heap: (/** @type {number} */ size) => native.#growTo(size >>> 0),
      environ_sizes_get: () => 1, // It fails, so the C library has no environment.
      clock_time_get: (
        /** @type {number} */ _,
        /** @type {bigint} */ __,
        /** @type {number} */ to,
      ) => native.view.setBigInt64(to, BigInt(Math.round(performance.now() * 1e6)), true),
    };
    /** @type {Record<string, Record<string, any>>} */
    const imports = {};
    for (const { module: from, name } of WebAssembly.Module.imports(module)) {
      // The C library's other imports serve only to abort.
      const abort = () => {
        throw new WebAssembly.RuntimeError(`the library called ${name}`);
      };
      (imports[from] ??= {})[name] =
        (from === "game" ? game[name]?.bind(null, native) : given[name]) ?? abort;
    }
    // Node 20 can deadlock if its event loop has nothing to wait for but V8's own threads.
    const instance = isNode
      ? new WebAssembly.Instance(module, imports)
      : await WebAssembly.instantiate(module, imports);
    native.#exports = instance.exports;
    native.call("__wasm_call_ctors");
    return native;
  }

  /** @param {import("./files/descriptors.js").Files} files */
  constructor(files) {
    this.descriptors = new Descriptors(files);
  }

  /**
   * Makes this instance go on from where `other` is, which must be in no call.
   * @param {Native} other
   */
  copyMemoryOf(other) {
    if (other.#fault) throw other.#fault;
    if (!this.#growTo(other.bytes.length)) throw new ReplayError("out of memory");
    this.bytes.set(other.bytes);
  }

  /** @param {number} size */
  #growTo(size) {
    const pages = Math.ceil((size - this.bytes.length) / 65536);
    // Growing is slow, so it is first tried with room to spare.
    for (const spare of [Math.ceil(size / 65536 / 4), 0]) {
      try {
        if (pages > 0) this.#exports.memory.grow(pages + spare);
        return 1;
      } catch {
        continue;
      }
    }
    return 0;
  }

  /** All of the memory. It is valid until the next call of the library. */
  get bytes() {
    if (this.#bytes.length === 0) {
      this.#bytes = new Uint8Array(this.#exports.memory.buffer);
      this.#view = new DataView(this.#bytes.buffer);
    }
    return this.#bytes;
  }

  get view() {
    return this.bytes && this.#view;
  }

  /**
   * @param {string | number} name An export's name, or a pointer to a function.
   * @param {unknown[]} values
   * @returns {any}
   */
  call(name, ...values) {
    if (this.#fault) throw this.#fault;
    const exports = this.#exports;
    try {
      const target =
        typeof name === "string" ? exports[name] : exports.__indirect_function_table.get(name);
      return target(...values);
    } catch (cause) {
      // The library's stack and its objects may now be in any state.
      throw (this.#fault ??= new ReplayError(`the library has stopped: ${cause}`, { cause }));
    }
  }

  /**
   * The same, but it throws the library's error if the result is -1.
   * @param {string} name
   * @param {unknown[]} values
   */
  check(name, ...values) {
    const result = Number(this.call(name, ...values));
    if (result < 0) throw this.lastError();
    return result;
  }

  /**
   * The same, for a result that is a pointer.
   * @param {string} name
   * @param {unknown[]} values
   */
  pointerFrom(name, ...values) {
    const result = this.check(name, ...values);
    if (result === 0) throw this.lastError();
    return result;
  }

  lastError() {
    return new ReplayError(this.text(this.call("replay_last_error")));
  }

  /** @param {number} size */
  allocate(size) {
    const address = size < 2 ** 31 ? this.call("malloc", size) : 0;
    if (address !== 0) return /** @type {number} */ (address);
    throw new ReplayError(`${size} bytes do not fit in WebAssembly's 32 bits of memory; use less`);
  }

  /**
   * Copies a value in for good, with a zero after it.
   * @param {string | Uint8Array} value
   */
  keep(value) {
    const bytes = typeof value === "string" ? bytesOfName(value) : value;
    const address = this.allocate(bytes.length + 1);
    this.bytes.set(bytes, address);
    this.bytes[address + bytes.length] = 0;
    return address;
  }

  /**
   * Calls `work` with a copy of each value, and frees those.
   * @template T
   * @param {(string | Uint8Array)[]} values
   * @param {(...addresses: number[]) => T} work
   */
  lend(values, work) {
    const addresses = [];
    try {
      for (const value of values) addresses.push(this.keep(value));
      return work(...addresses);
    } finally {
      for (const address of addresses) this.call("free", address);
    }
  }

  /**
   * Copies bytes in, until the next call of this.
   * @param {Uint8Array} bytes
   */
  stage(bytes) {
    if (bytes.length >= this.#scratch.size) {
      const size = Math.ceil(bytes.length * 1.25) + 64;
      const address = this.allocate(size);
      this.call("free", this.#scratch.address);
      this.#scratch = { address, size };
    }
    this.bytes.set(bytes, this.#scratch.address);
    return this.#scratch.address;
  }

  /**
   * @param {number} address
   * @param {number} [size] Without it, the text ends at a zero.
   */
  text(address, size) {
    if (address === 0) return "";
    const end = size === undefined ? this.bytes.indexOf(0, address) : address + size;
    return decoder.decode(this.bytes.subarray(address, end));
  }

  /**
   * @param {number} address
   * @param {number} size
   */
  copy(address, size) {
    return this.bytes.slice(address, address + size);
  }

  /**
   * A member of 64 bits is a BigInt.
   * @param {Struct} struct
   * @param {number} address
   */
  read(struct, address) {
    const view = this.view;
    /** @type {Record<string, any>} */
    const members = {};
    for (const { name, offset, isWide } of struct.fields) {
      const at = address + offset;
      members[name] = isWide ? view.getBigInt64(at, true) : view.getUint32(at, true);
    }
    return members;
  }

  /**
   * @param {Struct} struct
   * @param {number} address
   * @param {number} count
   */
  readList(struct, address, count) {
    const list = [];
    for (let at = 0; at < count; at++) list.push(this.read(struct, address + at * struct.size));
    return list;
  }

  /**
   * Fills in a struct. A member that is not given is zero, and a text or bytes are kept for good.
   * @param {Struct} struct
   * @param {Record<string, any>} members
   */
  write(struct, members, address = this.allocate(struct.size)) {
    for (const { name, offset, isWide } of struct.fields) {
      let value = members[name] ?? 0;
      if (typeof value === "string" || value instanceof Uint8Array) value = this.keep(value);
      if (isWide) this.view.setBigInt64(address + offset, BigInt(value), true);
      else this.view.setUint32(address + offset, value, true);
    }
    return address;
  }

  /**
   * @param {Struct} struct
   * @param {Record<string, any>[]} list
   */
  writeList(struct, list) {
    const address = this.allocate(struct.size * list.length + 1);
    list.forEach((members, at) => this.write(struct, members, address + at * struct.size));
    return address;
  }
}

/** @param {string} name */
function bytesOfName(name) {
  if (!name.includes("\0")) return encoder.encode(name);
  throw new ReplayError(`${JSON.stringify(name)} has a zero character; remove it`);
}

/** @typedef {string | ArrayBuffer | ArrayBufferView} Data A string stands for its UTF-8. */

/** @param {Data} data */
export function bytesOf(data) {
  if (typeof data === "string") return encoder.encode(data);
  if (ArrayBuffer.isView(data))
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (Object.prototype.toString.call(data) === "[object ArrayBuffer]") return new Uint8Array(data);
  throw new TypeError("the data is neither bytes nor a string; give a Uint8Array");
}
