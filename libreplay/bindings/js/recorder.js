// Recording from a game's own loop.

import { watchForCrashes } from "./crashes.js";
import { engineName } from "./engine.js";
import { ReplayError } from "./errors.js";
import { readWhole } from "./files/descriptors.js";
import { MemoryFile, MemoryFiles } from "./files/memory.js";
import { StoredCopy } from "./files/storage.js";
import { Native, bytesOf, loadModule } from "./native.js";
import { diskFiles, isNode, pathOf } from "./platform.js";
import { Plugin } from "./plugin.js";
import { describeThrown, framesOf } from "./stack.js";
import { splitOptions, wholeNumber } from "./start.js";
import * as c from "./structs.js";

/** @typedef {import("./native.js").Data} Data */

/**
 * From `overwrite` on, these are the library's options.
 * @typedef {object} RecorderOptions
 * @property {number | bigint} [seed]
 * @property {unknown} [config]
 * @property {unknown} [startState] The game loads this, and the replay starts there.
 * @property {number} [firstTick]
 * @property {Record<string, string | number>} [metadata]
 * @property {Record<string, Data>} [attachments]
 * @property {import("./game.js").Game} [spareGame] A second instance that shares no state. With
 *   keepLastTicks, the game's load is checked on it.
 * @property {boolean} [store] False keeps the recording only in memory, for pack().
 * @property {(failure: ReplayError) => void} [onFailure] Takes the place of console.warn.
 * @property {boolean} [overwrite]
 * @property {boolean} [history]
 * @property {number} [historyBudget]
 * @property {"fast" | "max" | "archive"} [compression]
 * @property {number} [hashBits]
 * @property {number} [hashInterval]
 * @property {number} [keyframeInterval]
 * @property {number} [keepLastTicks]
 * @property {number} [rollbackWindow]
 * @property {boolean} [keepDiscardedPlays]
 * @property {number} [recentStateTicks]
 * @property {number} [recentStateBudget]
 * @property {boolean} [noteSystem]
 */

/**
 * Starts a game and records it. A refused path or a call out of order throws ReplayError. Any other
 * failure, such as a full disk, gives a warning and sets `failure`, and the game plays on.
 * @template [C=any] The game's commands.
 */
export class Recorder {
  /** How many ticks finish() has left out of the file, since they were not final. */
  ticksLeftOut = 0;

  #plugin;
  #callbacks;
  #onFailure;
  #native = /** @type {Native} */ (/** @type {unknown} */ (undefined));
  #handle = 0;
  /** @type {"recorder" | "flight"} */
  #moduleName = "recorder";
  /** @type {number[] | undefined} How the library has asked for its journal to be packed. */
  #packing;
  /** The file's whole path, or its name in memory. It is empty for a function. */
  #path = "";
  /** @type {StoredCopy | undefined} */
  #storedCopy;
  /** @type {ReplayError | undefined} */
  #failure;
  /** @type {ReplayError | undefined} */
  #writeFailure;
  /** @type {Set<string>} */
  #reported = new Set();
  /** @type {{value: unknown} | undefined} The last exception that was noted as a crash. */
  #noted;
  #hasCommands = false;
  #hasTick = false;
  #isFinished = false;
  /** @type {boolean | undefined} Whether the path still named this recording at its end. */
  #ownsPath;
  /** @type {string | undefined} How this recorder has left its file. */
  #lastStamp;
  #stopWatching = () => {};
  /** @type {Promise<void> | undefined} */
  #closing;

  /**
   * @template [C=any]
   * @param {string | URL | ((bytes: Uint8Array) => void)} to A path in Node, a name in the
   *   browser's storage, or a function that takes the bytes as they come.
   * @param {import("./game.js").Game<C>} game
   * @param {RecorderOptions} options
   * @returns {Promise<Recorder<C>>}
   */
  static async open(to, game, options = {}) {
    const recorder = new Recorder(game, options);
    await recorder.#open(typeof to === "function" ? to : await pathOf(to), options);
    return recorder;
  }

  /**
   * @private
   * @param {import("./game.js").Game} game
   * @param {RecorderOptions} options
   */
  constructor(game, { spareGame, onFailure = (failure) => console.warn(`${failure}`) }) {
    if (spareGame === game) throw new ReplayError("spareGame is the game; give a second instance");
    this.#plugin = new Plugin(game, true);
    this.#plugin.onStepThrows = (native, thrown) => this.#noteCrash(native, thrown);
    this.#callbacks = Plugin.callbacks(this.#plugin, ...(spareGame ? [new Plugin(spareGame)] : []));
    this.#callbacks.askToPack = (_, ...how) => void (this.#packing = how);
    this.#onFailure = onFailure;
  }

  /**
   * @param {string | ((bytes: Uint8Array) => void)} to
   * @param {RecorderOptions} options
   */
  async #open(to, options) {
    const name = typeof to === "string" ? to : "the recording";
    const isStored = typeof to === "string" && options.store !== false;
    this.#moduleName = options.keepLastTicks ? "flight" : "recorder";
    const module = await loadModule(this.#moduleName);
    const files = isStored && isNode ? await diskFiles() : new MemoryFiles();
    if (isStored && files instanceof MemoryFiles) {
      this.#storedCopy = new StoredCopy(name, files, options.overwrite === true);
      this.#storedCopy.onFailure = () => this.#warn(this.#storedCopy?.failure);
      // An empty file stands for the stored one, so that the library refuses to overwrite it.
      if (await this.#storedCopy.open()) files.byPath.set(name, new MemoryFile());
    }
    if (typeof to === "function") this.#callbacks.output = this.#writerInto(to);
    const native = (this.#native = await Native.create(module, files, this.#callbacks));
    const write = typeof to === "function" ? native.call("js_writer") : 0;
    const setup = native.write(c.setup, { ...setupOf(native, this.#plugin, options), write });
    this.#handle = native.call("replay_recorder_start", native.keep(name), setup);
    this.#throwKept();
    if (this.#handle === 0) throw native.lastError();
    if (typeof to === "string") this.#path = files.resolve(to);
    this.#storedCopy?.follow();
    this.#stopWatching = watchForCrashes({
      onUncaught: (thrown) => this.#noteCrash(native, thrown),
      onExit: () => void this.close(),
    });
  }

  /** Why something was not recorded. finish() takes back a failure that has cost nothing. */
  get failure() {
    return this.#failure ?? this.#storedCopy?.failure;
  }

  /**
   * Copies a command into the next tick. The game gets it back just as it will from the replay.
   * @param {string} source
   * @param {C} command
   */
  add(source, command) {
    const handle = this.#opened();
    const native = this.#native;
    if (typeof source !== "string")
      throw new TypeError('the source is no string; use one such as "p1"');
    const json = this.#plugin.jsonOf(native, command, "command");
    native.lend([source], (name) =>
      native.check("replay_recorder_add", handle, name, native.stage(json), json.length),
    );
    this.#hasCommands = true;
  }

  /**
   * Writes the next tick, steps the game, and stores its hash, history and keyframe. What the game
   * throws is thrown on.
   * @param {number} [microseconds] The tick's length, if tick lengths vary.
   */
  step(microseconds) {
    const length = microseconds === undefined ? -1n : wholeNumber(microseconds, "microseconds");
    const handle = this.#opened();
    this.#hasTick = true;
    this.#hasCommands = false;
    const status = this.#native.call("replay_recorder_step", handle, length);
    this.#throwKept();
    if (status < 0) throw this.#native.lastError();
    this.#report(status);
    return this.#plugin.outcome;
  }

  /**
   * Puts a bookmark on the most recent tick.
   * @param {string} name
   */
  mark(name) {
    const handle = this.#withTick();
    const native = this.#native;
    this.#report(
      native.lend([`${name}`], (text) => native.call("replay_recorder_mark", handle, text, 0)),
    );
  }

  /**
   * Stores any bytes with the most recent tick.
   * @param {string} name
   * @param {Data} data
   */
  attach(name, data) {
    const handle = this.#withTick();
    const bytes = bytesOf(data);
    const attach = (/** @type {number[]} */ ...given) =>
      this.#native.call("replay_recorder_attach", handle, ...given, bytes.length);
    this.#report(this.#native.lend([`${name}`, bytes], attach));
  }

  /**
   * Call this when the game has loaded: `tick` is the next to be played again. It needs
   * rollbackWindow. If `tick` is final, it throws and changes nothing.
   * @param {number} tick
   */
  rewind(tick) {
    this.#callWithTick("replay_recorder_rewind", tick);
    this.#plugin.forgetState();
    this.#hasTick = false;
  }

  /**
   * Makes the ticks up to and including `tick` final.
   * @param {number} tick
   */
  confirm(tick) {
    this.#callWithTick("replay_recorder_confirm", tick);
  }

  /**
   * Confirms `tick`, and writes the states that recentStateTicks has kept. If the file then lacks
   * the state of `tick`, it warns and sets `failure`.
   * @param {number} tick
   */
  reportDesync(tick) {
    this.#callWithTick("replay_recorder_report_desync", tick);
  }

  /**
   * Keeps an exception that the game has caught itself as what ended the recording.
   * @param {unknown} thrown
   */
  noteCrash(thrown) {
    this.#opened();
    this.#noteCrash(this.#native, thrown);
  }

  /**
   * Gives the file that finish() would write now, and the recording goes on. Once it has ended,
   * this gives the file as it is.
   * @returns {Promise<Uint8Array<ArrayBuffer>>}
   */
  async pack() {
    if (this.#path === "")
      throw new ReplayError("a function has taken the bytes; record to a name");
    const files = new MemoryFiles();
    /** @type {number[] | undefined} */
    let packing;
    const copy = await Native.create(await loadModule(this.#moduleName), files, {
      ...this.#callbacks,
      askToPack: (_, ...how) => void (packing = how),
    });
    const own = this.#native.descriptors;
    if (this.#handle === 0) {
      await this.#closing;
      if (!this.#isAsLeft()) {
        throw new ReplayError(
          `${this.#path}: it was deleted or replaced; call pack() before the name is used again`,
        );
      }
      const file = own.files.open(this.#path, false);
      try {
        return readWhole(own.files, file);
      } finally {
        own.files.close(file);
      }
    }
    // A copy of the library's memory and of its file is a recorder that can end without this one.
    copy.copyMemoryOf(this.#native);
    copy.descriptors.next = own.next;
    if (own.open.size > 0) {
      const journal = new MemoryFile(readWhole(own.files, [...own.open.values()].at(-1)));
      files.byPath.set(this.#path, journal);
      for (const number of own.open.keys()) copy.descriptors.open.set(number, journal);
    }
    if (this.#hasCommands) {
      copy.call("replay_recorder_close", this.#handle);
      this.#warn(await this.#packIn(files, "js_pack_whole_ticks"));
    } else {
      // A loss is no reason to withhold the rest, and the file itself shows it.
      this.#plugin.keepingChannels(() => copy.call("replay_recorder_finish", this.#handle));
      this.#plugin.takeThrown();
      if (packing) this.#warn(await this.#packIn(files, "js_repack", ...packing));
    }
    return files.open(this.#path).bytes.slice();
  }

  /**
   * Ends the replay and packs it, and returns ticksLeftOut. If commands were added after the last
   * step, it throws and changes nothing.
   */
  async finish() {
    if (this.#handle !== 0 && this.#hasCommands) {
      throw new ReplayError(
        "commands were added after the last step, so the replay is not finished; call step() " +
          "once more for them",
      );
    }
    if (this.#handle === 0) return this.close().then(() => this.ticksLeftOut);
    if (this.#plugin.isInCall) {
      throw new ReplayError("the recorder is in the middle of a tick; call this after its step");
    }
    try {
      this.#failure = undefined;
      this.#checkPath();
      const status = this.#native.call("replay_recorder_finish", this.#handle);
      this.#isFinished = status === 0;
      this.#throwKept();
      this.#report(status);
    } finally {
      await this.close();
    }
    return this.ticksLeftOut;
  }

  /** Without a finish, the replay is left readable but incomplete. */
  async close() {
    const handle = this.#handle;
    if (handle === 0) return this.#closing;
    this.#handle = 0;
    this.#stopWatching();
    this.#checkPath();
    this.ticksLeftOut = Number(this.#native.call("replay_recorder_ticks_left_out", handle));
    this.#native.call("replay_recorder_close", handle);
    return (this.#closing = this.#packAndStore());
  }

  async #packAndStore() {
    // If the game has called close, the library closes the file only after that tick.
    await undefined;
    this.#lastStamp = this.#stampOf(this.#path);
    if (this.#packing && this.#ownsPath) {
      // The tab may be closed before the packer has loaded.
      this.#storedCopy?.save();
      const files = this.#native.descriptors.files;
      const failure = await this.#packIn(files, "js_repack", ...this.#packing);
      this.#failure ??= failure;
      this.#warn(failure);
    }
    await this.#storedCopy?.end(this.#isFinished);
  }

  #isAsLeft() {
    return this.#ownsPath && this.#stampOf(this.#path) === this.#lastStamp;
  }

  #checkPath() {
    const file = [...this.#native.descriptors.open.values()].at(-1);
    this.#ownsPath ??= file === undefined || this.#stampOf(file) === this.#stampOf(this.#path);
  }

  /** @param {unknown} pathOrFile */
  #stampOf(pathOrFile) {
    try {
      const status = this.#native.descriptors.files.status(pathOrFile);
      return status && `${status.inode} ${status.size} ${status.modified}`;
    } catch {
      return undefined;
    }
  }

  /**
   * Packs the journal in `files`. If it cannot, it leaves that as it is and returns the cause.
   * @param {import("./files/descriptors.js").Files} files
   * @param {string} name The packer's function.
   * @param {number[]} how
   */
  async #packIn(files, name, ...how) {
    try {
      const packer = await Native.create(await loadModule("packer"), files);
      const isOwn = files === this.#native.descriptors.files;
      // The next recorder may have taken the name while the packer loaded.
      if (isOwn && !this.#isAsLeft()) return;
      packer.check(name, packer.keep(this.#path), ...how);
      if (isOwn) this.#lastStamp = this.#stampOf(this.#path);
    } catch (cause) {
      const { message } = describeThrown(cause);
      return new ReplayError(`${message} (the replay is whole, but not packed)`, { cause });
    }
  }

  #opened() {
    if (this.#handle === 0) throw new ReplayError("the recorder is closed; open a new one");
    return this.#handle;
  }

  #withTick() {
    if (!this.#hasTick) throw new ReplayError("there is no tick to add this to; call step() first");
    return this.#opened();
  }

  /**
   * @param {string} name
   * @param {number} tick
   */
  #callWithTick(name, tick) {
    const status = this.#native.call(name, this.#opened(), wholeNumber(tick, "the tick"));
    this.#throwKept();
    if (status < 0) throw this.#native.lastError();
    this.#report(status);
  }

  #throwKept() {
    const thrown = this.#plugin.takeThrown();
    if (thrown) throw thrown.value;
  }

  /**
   * @param {Native} native
   * @param {unknown} thrown
   */
  #noteCrash(native, thrown) {
    // What a step throws may also be what nobody catches.
    if (
      this.#handle === 0 ||
      (this.#noted && this.#noted.value === thrown && !this.#plugin.isInCall)
    )
      return;
    this.#noted = { value: thrown };
    const { type, message } = describeThrown(thrown);
    native.lend(["exception", type, message, JSON.stringify(framesOf(thrown))], (...texts) =>
      native.call("replay_recorder_note_crash", this.#handle, ...texts),
    );
    queueMicrotask(() => this.#handle !== 0 && this.#storedCopy?.save());
  }

  /** @param {number} status */
  #report(status) {
    if (status === 0) return;
    this.#failure = this.#writeFailure ?? this.#native.lastError();
    this.#warn(this.#failure);
  }

  /**
   * Warns once of each cause.
   * @param {ReplayError | undefined} failure
   */
  #warn(failure) {
    if (failure === undefined || this.#reported.has(failure.message)) return;
    this.#reported.add(failure.message);
    this.#onFailure(failure);
  }

  /**
   * @param {(bytes: Uint8Array) => void} write
   * @returns {import("./native.js").Callback}
   */
  #writerInto(write) {
    return (native, _, data, size) => {
      try {
        if (!this.#writeFailure) write(native.copy(data, size));
      } catch (cause) {
        const { message } = describeThrown(cause);
        this.#writeFailure = new ReplayError(
          `the recording has ended, since writing it failed: ${message}`,
          { cause },
        );
      }
      return this.#writeFailure ? 1 : 0;
    };
  }
}

/**
 * The members of a replay_recorder_setup.
 * @param {Native} native
 * @param {Plugin} plugin
 * @param {RecorderOptions} given
 */
function setupOf(native, plugin, given) {
  const { metadata, attachments = {}, spareGame, ...others } = given;
  const texts = Object.entries({
    engine: engineName(),
    ...(given.noteSystem && systemNotes()),
    ...metadata,
  });
  const entries = (/** @type {[string, Uint8Array][]} */ list) =>
    native.writeList(
      c.entry,
      list.map(([name, data]) => ({ name, data, size: data.length })),
    );
  const { header, options } = splitOptions(native, plugin, {
    ...others,
    store: undefined,
    onFailure: undefined,
    waitsForKeyframes: true, // There is no other thread to compress one.
  });
  return {
    ...header,
    metadata: entries(texts.map(([key, value]) => [key, bytesOf(`${value}`)])),
    metadataCount: texts.length,
    attachments: entries(Object.entries(attachments).map(([key, data]) => [key, bytesOf(data)])),
    attachmentCount: Object.keys(attachments).length,
    options,
    plugin: plugin.tableIn(native),
    spareGame: spareGame ? 1 : 0,
    hasLateChannels: 1,
  };
}

/** A page is told little about the machine, and that is often untrue. */
function systemNotes() {
  if (!isNode) return {};
  const { arch, platform, versions } = process;
  const names = {
    linux: "Linux",
    win32: "Windows",
    darwin: "macOS",
    x64: "x86_64",
    arm64: "aarch64",
  };
  const usual = (/** @type {string} */ name) => Reflect.get(names, name) ?? name;
  return {
    "build.runtime": `Node ${versions.node}`,
    "system.name": usual(platform),
    "processor.architecture": usual(arch),
  };
}
