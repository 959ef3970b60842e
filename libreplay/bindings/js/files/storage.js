// Recordings in the browser's IndexedDB. The store "recordings" says which version of a name is
// current. The store "pieces" holds the bytes, each under [name, version, offset].

import { ReplayError } from "../errors.js";

/** @typedef {import("./memory.js").MemoryFile} MemoryFile */

const saveMilliseconds = 500;
const stores = ["recordings", "pieces"];
/** @type {Promise<IDBDatabase> | undefined} */
let opening;
/** @type {Map<string, number>} How many of this page's recorders have overwritten each name. */
const overwriteCounts = new Map();
const taken = "another recorder has taken the name";

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @param {IDBTransaction} transaction */
const completionOf = (transaction) =>
  new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });

/** @param {string[]} start */
const keysBelow = (...start) => IDBKeyRange.bound(start, [...start, []]);

function openDatabase() {
  opening ??= (async () => {
    const request = indexedDB.open("libreplay", 1);
    request.onupgradeneeded = () =>
      stores.forEach((name) => request.result.createObjectStore(name));
    const database = await resultOf(request);
    database.onclose = database.onversionchange = () => {
      database.close();
      opening = undefined;
    };
    return database;
  })().catch((cause) => {
    opening = undefined;
    throw new ReplayError(`the browser's storage cannot be used: ${cause}`, { cause });
  });
  return opening;
}

/**
 * @typedef {object} StoredRecording
 * @property {string} name
 * @property {number} size In bytes.
 * @property {Date} started
 * @property {boolean} isFinished False while it is recorded, and after its tab was killed.
 */

/**
 * Lists the recordings in the browser's storage, the oldest first.
 * @returns {Promise<StoredRecording[]>}
 */
export async function storedRecordings() {
  const transaction = (await openDatabase()).transaction(stores);
  const all = await resultOf(transaction.objectStore("recordings").getAll());
  const pieces = transaction.objectStore("pieces");
  const described = all.map(async ({ name, version, started, isFinished }) => {
    const last = await resultOf(pieces.openCursor(keysBelow(name, version), "prev"));
    return {
      name,
      size: last ? last.value.offset + last.value.bytes.length : 0,
      started,
      isFinished,
    };
  });
  return (await Promise.all(described)).sort((a, b) => a.started - b.started);
}

/**
 * Gives a stored recording as a .rply file, or nothing if there is none of this name.
 * @param {string} name
 * @returns {Promise<Uint8Array<ArrayBuffer> | undefined>}
 */
export async function storedRecording(name) {
  const transaction = (await openDatabase()).transaction(stores);
  const found = await resultOf(transaction.objectStore("recordings").get(name));
  if (found === undefined) return undefined;
  const range = keysBelow(name, found.version);
  const parts = [];
  let size = 0;
  for (const { offset, bytes } of await resultOf(transaction.objectStore("pieces").getAll(range))) {
    // A piece that the storage refused leaves a gap, and one that was sent again may overlap.
    if (offset > size) break;
    parts.push(bytes.subarray(size - offset));
    size = Math.max(size, offset + bytes.length);
  }
  return new Uint8Array(await new Blob(parts).arrayBuffer());
}

/** @param {string} name */
export async function deleteStoredRecording(name) {
  const transaction = (await openDatabase()).transaction(stores, "readwrite");
  transaction.objectStore("recordings").delete(name);
  transaction.objectStore("pieces").delete(keysBelow(name));
  await completionOf(transaction);
}

/** Keeps a copy of a growing file in the storage. */
export class StoredCopy {
  /** @type {ReplayError | undefined} Why the copy is behind. */
  failure;
  onFailure = () => {};

  #name;
  #files;
  #started = new Date();
  /** @type {IDBDatabase | undefined} */
  #database;
  /** @type {{file: MemoryFile, version: string, sent: number, stored: number} | undefined} */
  #copy;
  /** Otherwise the name may be another tab's by now, and is only taken if it is free. */
  #mayReplace;
  #lastSave = Promise.resolve();
  #overwriteCount = 0;
  #dueAt = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #saveNow = () => void this.save();

  /**
   * @param {string} name
   * @param {import("./memory.js").MemoryFiles} files
   * @param {boolean} overwrite
   */
  constructor(name, files, overwrite) {
    this.#mayReplace = overwrite;
    this.#name = name;
    this.#files = files;
  }

  /** Returns whether the name is taken. */
  async open() {
    const look = async () => {
      const database = await openDatabase();
      const recordings = database.transaction("recordings").objectStore("recordings");
      return { database, count: await resultOf(recordings.count(this.#name)) };
    };
    try {
      // A browser may leave the request open for good, and the game has to start.
      const never = new Promise((_, reject) => setTimeout(reject, 10000, "it does not answer"));
      const { database, count } = await Promise.race([look(), never]);
      this.#database = database;
      return count > 0;
    } catch (cause) {
      this.#fail(cause);
      return false;
    }
  }

  follow() {
    if (this.#database === undefined) return;
    this.#overwriteCount = overwriteCounts.get(this.#name) ?? 0;
    if (this.#mayReplace) overwriteCounts.set(this.#name, ++this.#overwriteCount);
    this.#files.onChange = () => {
      // A worker's loop may never let a timer run.
      if (performance.now() >= this.#dueAt + saveMilliseconds) this.save();
      else this.#timer ??= setTimeout(this.#saveNow, this.#dueAt - performance.now());
    };
    globalThis.addEventListener?.("pagehide", this.#saveNow);
    globalThis.document?.addEventListener("visibilitychange", this.#saveNow);
    this.save();
  }

  /** @param {boolean} isFinished */
  async end(isFinished) {
    this.#files.onChange = () => {};
    globalThis.removeEventListener?.("pagehide", this.#saveNow);
    globalThis.document?.removeEventListener("visibilitychange", this.#saveNow);
    await this.#lastSave; // It shows whether the name is this recording's.
    if (isFinished) this.#copy = undefined;
    await this.save(isFinished);
  }

  /** Stores what is new. It never fails, and it sends the bytes off before it first waits. */
  save(isFinished = false) {
    const saves = [this.#lastSave, this.#send(isFinished)];
    return (this.#lastSave = Promise.all(saves).then(() => {}));
  }

  /**
   * @param {boolean} isFinished
   * @returns {Promise<void>}
   */
  async #send(isFinished) {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#dueAt = performance.now() + saveMilliseconds;
    const name = this.#name;
    const file = this.#files.byPath.get(name);
    if (file === undefined || this.#database === undefined) return;
    if ((overwriteCounts.get(name) ?? 0) !== this.#overwriteCount) return this.#fail(taken);
    if (this.#copy?.file !== file) {
      this.#copy = { file, version: `${Math.random()}`, sent: 0, stored: 0 };
    }
    const copy = this.#copy;
    const { version, sent: offset } = copy;
    const end = (copy.sent = file.size);
    if (offset === end) return;
    const takesName = offset === 0 && !this.#mayReplace;
    try {
      const transaction = this.#database.transaction(stores, "readwrite");
      const [recordings, pieces] = stores.map((store) => transaction.objectStore(store));
      if (offset === 0) {
        // The old version goes in the same transaction, so it stays if the new one does not fit.
        if (!takesName) pieces.delete(keysBelow(name));
        const entry = { name, version, started: this.#started, isFinished };
        recordings[takesName ? "add" : "put"](entry, name);
        this.#mayReplace = true;
      }
      const current = recordings.get(name);
      pieces.put({ offset, bytes: file.bytes.slice(offset) }, [name, version, offset]);
      transaction.commit();
      await completionOf(transaction);
      if (offset > copy.stored) return;
      const isCurrent = current.result?.version === version;
      // Firefox completes a committed transaction even if its add() has failed.
      if (takesName && !isCurrent) throw new DOMException(taken, "ConstraintError");
      if (!isCurrent && this.#copy === copy) {
        // Another tab has deleted or replaced it.
        this.#copy = undefined;
        this.#mayReplace = false;
        return await this.#send(isFinished);
      }
      copy.stored = Math.max(copy.stored, end);
      this.failure = undefined;
    } catch (/** @type {any} */ cause) {
      if (takesName) this.#mayReplace = false;
      copy.sent = copy.stored;
      this.#dueAt = performance.now() + 10 * saveMilliseconds;
      this.#fail(cause?.name === "ConstraintError" ? taken : cause);
    }
  }

  /** @param {any} cause */
  #fail(cause) {
    this.failure = new ReplayError(
      `${this.#name}: the browser's storage does not take it (${cause?.cause ?? cause}), so it ` +
        "will be lost with the tab; pack() still gives it",
      { cause },
    );
    this.onFailure();
  }
}
