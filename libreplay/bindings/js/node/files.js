// The real files of Node.

const syncMilliseconds = 2000;
/** @type {Set<string>} */
const foldersToSync = new Set();

export class DiskFiles {
  #fs;
  #path;
  /** @type {Map<number, ReturnType<typeof setTimeout>>} The files that wait to be synced. */
  #timers = new Map();

  /**
   * @param {typeof import("node:fs")} fs
   * @param {typeof import("node:path")} path
   */
  constructor(fs, path) {
    this.#fs = fs;
    this.#path = path;
  }

  /**
   * @param {string} path
   * @param {boolean} toWrite
   */
  open(path, toWrite) {
    return this.#fs.openSync(path, toWrite ? this.#fs.constants.O_WRONLY : "r");
  }

  /**
   * @param {string} path
   * @param {string} model
   */
  create(path, model) {
    const old = this.#fs.statSync(model, { throwIfNoEntry: false });
    // Whoever opened it before it took a private file's mode could go on reading.
    const file = this.#fs.openSync(path, "wx+", old ? 0o600 : 0o666);
    if (old) {
      ignoringFailure(() => this.#fs.fchownSync(file, old.uid, old.gid));
      ignoringFailure(() => this.#fs.fchmodSync(file, old.mode & 0o777));
    }
    return file;
  }

  /** @param {number} file */
  close(file) {
    clearTimeout(this.#timers.get(file));
    this.#timers.delete(file);
    this.#fs.closeSync(file);
  }

  /**
   * @param {number} file
   * @param {Uint8Array} into
   * @param {number | null} offset
   */
  read(file, into, offset) {
    return this.#fs.readSync(file, into, 0, into.length, offset);
  }

  /**
   * @param {number} file
   * @param {Uint8Array} bytes
   */
  write(file, bytes) {
    if (!this.#timers.has(file)) {
      // Another thread syncs it, so a power cut takes little and the game never waits.
      const sync = () => this.#timers.delete(file) && this.#fs.fdatasync(file, () => {});
      const timer = setTimeout(sync, syncMilliseconds);
      timer.unref?.();
      this.#timers.set(file, timer);
    }
    return this.#fs.writeSync(file, bytes);
  }

  /** @param {number} file */
  sync(file) {
    if (this.status(file)?.isRegular) this.#fs.fsyncSync(file);
  }

  /** @param {string | number} which */
  status(which) {
    const found =
      typeof which === "string"
        ? this.#fs.statSync(which, { bigint: true, throwIfNoEntry: false })
        : this.#fs.fstatSync(which, { bigint: true });
    if (found === undefined) return undefined;
    const { dev: device, ino: inode, size, mtimeNs: modified, nlink: links } = found;
    return { device, inode, size, modified, links, isRegular: found.isFile() };
  }

  /**
   * @param {string} from
   * @param {string} to
   * @param {boolean} replaces
   */
  rename(from, to, replaces) {
    const fs = this.#fs;
    // Unlike a rename, a link fails if another process has just taken the name.
    const fault = replaces ? "unused" : ignoringFailure(() => fs.linkSync(from, to));
    if (fault?.code === "EEXIST") throw fault;
    if (fault) fs.renameSync(from, to);
    else fs.unlinkSync(from);
    // A loop that never yields would otherwise use up the descriptors.
    const path = this.#path.dirname(to);
    if (foldersToSync.has(path)) return;
    foldersToSync.add(path);
    fs.open(path, (error, folder) => {
      foldersToSync.delete(path);
      if (!error) fs.fsync(folder, () => fs.close(folder, () => {}));
    });
  }

  /** @param {string} path */
  remove(path) {
    this.#fs.unlinkSync(path);
  }

  /** @param {string} path */
  checkWritable(path) {
    this.#fs.accessSync(path, this.#fs.constants.W_OK);
  }

  /** @param {string} path */
  resolve(path) {
    const { basename, dirname, join, sep } = this.#path;
    const real = this.#fs.existsSync(path)
      ? this.#fs.realpathSync(path)
      : join(this.#fs.realpathSync(dirname(path)), basename(path));
    return real.replaceAll(sep, "/");
  }
}

/**
 * Returns the error, if there is one.
 * @param {() => void} work
 * @returns {any}
 */
function ignoringFailure(work) {
  try {
    work();
  } catch (error) {
    return error;
  }
}
