// Opens the library on a replay that is to be read.

import { ReplayError } from "../errors.js";
import { Native, bytesOf, loadModule } from "../native.js";
import { diskFiles, isNode, pathOf } from "../platform.js";
import { MemoryFile, MemoryFiles } from "./memory.js";
import { storedRecording } from "./storage.js";

/**
 * A path in Node, a name in the browser's storage, or the file's bytes.
 * @typedef {string | URL | Blob | ArrayBuffer | ArrayBufferView} Source
 */

/**
 * @param {string} name
 * @param {number | bigint} size
 */
function checkSize(name, size) {
  if (size < 2 ** 31) return;
  throw new ReplayError(
    `${name}: it is too large for WebAssembly's 32 bits, at ${size} bytes where the limit is ` +
      "2 GiB; use the `replay` program, or cut it with that",
  );
}

/**
 * @param {Source} source
 * @param {Record<string, import("../native.js").Callback>} [callbacks]
 */
export async function openSource(source, callbacks) {
  const isNamed = typeof source === "string" || source instanceof URL;
  const name = isNamed
    ? await pathOf(source)
    : (Reflect.get(Object(source), "name") ?? "the replay");
  const files = isNamed && isNode ? await diskFiles() : new MemoryFiles();
  if (files instanceof MemoryFiles) {
    if (source instanceof Blob) checkSize(name, source.size);
    const data = isNamed ? await storedRecording(name) : source;
    const bytes = data instanceof Blob ? await data.arrayBuffer() : data;
    if (bytes !== undefined) files.byPath.set(name, new MemoryFile(bytesOf(bytes)));
  }
  let size;
  try {
    size = files.status(name)?.size;
  } catch {
    // The library names what is wrong with the path.
  }
  checkSize(name, size ?? 0);
  const native = await Native.create(await loadModule("player"), files, callbacks);
  return { native, path: native.keep(name) };
}

/**
 * The limit as the library takes it, where 0 is the default.
 * @param {number | undefined} maxExpansion
 */
export function expansionLimit(maxExpansion) {
  if (maxExpansion === undefined) return 0;
  if (maxExpansion >= 1) return Math.min(maxExpansion, 2 ** 32 - 1);
  throw new RangeError(`maxExpansion is ${maxExpansion}; use 1 or more`);
}
