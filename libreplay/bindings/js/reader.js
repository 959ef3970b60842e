// Reading a .rply file.

import { ReplayError } from "./errors.js";
import { expansionLimit, openSource } from "./files/source.js";
import { seedFrom } from "./game.js";
import * as c from "./structs.js";
import { parse } from "./values/parse.js";

/** @type {FinalizationRegistry<import("./files/descriptors.js").Descriptors>} */
const forgotten = new FinalizationRegistry((descriptors) => descriptors.closeAll());

/**
 * @typedef {object} Header
 * @property {string} name
 * @property {string} version
 * @property {string} content
 * @property {[ticks: number, seconds: number]} tickRate
 * @property {string} commandSchema Either "json", "raw", or a struct's types as JSON.
 * @property {number | bigint} seed
 * @property {any} config As `start` gets it, or its text if that is not JSON.
 * @property {number} firstTick
 * @property {Uint8Array | undefined} startState The save that a clip or a resumed game starts from.
 * @property {Record<string, string>} metadata
 * @property {Record<string, Uint8Array>} attachments
 */

/**
 * @typedef {object} Keyframe
 * @property {any} state
 * @property {Uint8Array | undefined} save What the game resumes from, if it can.
 */

/**
 * @typedef {object} Tick
 * @property {number} number
 * @property {number | undefined} microseconds Its length, if tick lengths vary.
 * @property {import("./game.js").Command[]} commands
 * @property {Record<number, string>} rejections
 * @property {{name: string, byGame: boolean}[]} markers
 * @property {Record<string, Uint8Array>} hashes By channel. "" has the game's, or a mix of it.
 * @property {Record<string, Uint8Array>} attachments
 * @property {Keyframe | undefined} keyframe
 */

/**
 * @typedef {object} Crash
 * @property {"exception" | "signal" | "error"} kind
 * @property {string} [type]
 * @property {string} [message]
 * @property {number} [tick]
 * @property {{function?: string, file?: string, line?: number}[]} [stack]
 */

/** Iterates over a replay's ticks. It throws ReplayError for a damaged file. */
export class Reader {
  #native;
  #handle;
  #classes;
  #stateSchema;
  /** Room for what a call gives through a pointer. */
  #result;

  /**
   * @param {import("./files/source.js").Source} source
   * @param {{classes?: import("./game.js").Classes, maxExpansion?: number}} options The game's
   *   classes, or the game. `maxExpansion` raises the limit on time and memory for each byte of a
   *   file that you trust.
   */
  static async open(source, { classes, maxExpansion } = {}) {
    const limit = expansionLimit(maxExpansion);
    const { native, path } = await openSource(source);
    return new Reader(
      native,
      native.pointerFrom("replay_reader_open_limited", path, 0, limit),
      classes,
    );
  }

  /**
   * @private
   * @param {import("./native.js").Native} native
   * @param {number} handle
   * @param {import("./game.js").Classes | undefined} classes
   */
  constructor(native, handle, classes) {
    this.#native = native;
    this.#handle = handle;
    forgotten.register(this, native.descriptors);
    this.#classes = classes;
    this.#result = native.allocate(c.bytes.size);
    const found = native.read(c.header, native.pointerFrom("replay_reader_header", handle));
    this.#stateSchema = native.text(found.stateSchema);
    let config;
    try {
      config = parse(native.text(found.config) || "{}", classes);
    } catch {
      config = native.text(found.config);
    }
    const metadata = native.readList(c.entry, found.metadata, found.metadataCount);
    /** @type {Header} */
    this.header = {
      name: native.text(found.name),
      version: native.text(found.version),
      content: native.text(found.content),
      tickRate: [found.ticks, found.seconds],
      commandSchema: native.text(found.commandSchema),
      seed: seedFrom(found.seed),
      config,
      firstTick: Number(found.firstTick),
      startState: this.#bytes(found.startState, found.startStateSize),
      metadata: Object.fromEntries(
        metadata.map(({ name, data, size }) => [native.text(name), native.text(data, size)]),
      ),
      attachments: this.#entries(found.attachments, found.attachmentCount),
    };
  }

  /** @returns {Generator<Tick, void>} */
  *[Symbol.iterator]() {
    const native = this.#native;
    while (native.check("replay_reader_next", this.#opened(), this.#result) === 1) {
      const tick = native.read(c.tick, native.read(c.word, this.#result).value);
      const details = this.#details();
      const rejections = native.readList(c.rejection, details.rejections, details.rejectionCount);
      yield {
        number: Number(tick.number),
        microseconds: tick.microseconds < 0 ? undefined : Number(tick.microseconds),
        commands: native.readList(c.command, tick.commands, tick.commandCount).map((each, at) => ({
          source: native.text(each.source),
          command:
            this.header.commandSchema === "raw"
              ? native.copy(each.payload, each.size)
              : this.#json("replay_reader_command_json", at),
        })),
        rejections: Object.fromEntries(
          rejections.map(({ command, reason }) => [command, native.text(reason)]),
        ),
        markers: native
          .readList(c.marker, details.markers, details.markerCount)
          .map(({ name, byGame }) => ({ name: native.text(name), byGame: byGame !== 0 })),
        hashes: this.#entries(details.hashes, details.hashCount),
        attachments: this.#entries(details.attachments, details.attachmentCount),
        keyframe: this.#keyframe(details),
      };
    }
  }

  tickCount() {
    return this.#native.check("replay_reader_tick_count", this.#opened());
  }

  /**
   * Moves past the last keyframe up to `tick` that a game can load, or else to the start.
   * @param {number} tick
   */
  seek(tick) {
    this.#native.check("replay_reader_seek", this.#opened(), BigInt(tick), this.#result);
    const hasSave = this.#native.read(c.bytes, this.#result).data !== 0;
    return hasSave ? this.#keyframe(this.#details()) : undefined;
  }

  /** After the last tick: false if the file was cut off. */
  isComplete() {
    return this.#native.check("replay_reader_is_complete", this.#opened()) === 1;
  }

  /** After the last tick: the attachments that end the file. */
  finalAttachments() {
    this.isComplete(); // It throws before the end.
    const { attachments, attachmentCount } = this.#details();
    return this.#entries(attachments, attachmentCount);
  }

  /**
   * After the last tick: what ended the recording, or with `survived` the first crash that the game
   * went on after.
   * @returns {Crash | undefined}
   */
  crash({ survived = false } = {}) {
    return this.#json("replay_reader_crash", survived) ?? undefined;
  }

  close() {
    this.#handle = 0;
    this.#native.descriptors.closeAll();
  }

  #opened() {
    if (this.#handle === 0) throw new ReplayError("the reader is closed; open a new one");
    return this.#handle;
  }

  #details() {
    const address = this.#native.pointerFrom("replay_reader_details", this.#opened());
    return this.#native.read(c.details, address);
  }

  /**
   * @param {string} name
   * @param {unknown[]} values
   */
  #json(name, ...values) {
    const text = this.#native.text(this.#native.pointerFrom(name, this.#opened(), ...values));
    return parse(text, this.#classes);
  }

  /**
   * @param {number} data
   * @param {number} size
   */
  #bytes(data, size) {
    return data === 0 ? undefined : this.#native.copy(data, size);
  }

  /**
   * @param {number} address
   * @param {number} count
   * @returns {Record<string, Uint8Array>}
   */
  #entries(address, count) {
    const native = this.#native;
    const entries = native.readList(c.entry, address, count);
    return Object.fromEntries(
      entries.map(({ name, data, size }) => [native.text(name), native.copy(data, size)]),
    );
  }

  /**
   * @param {Record<string, number>} details
   * @returns {Keyframe | undefined}
   */
  #keyframe({ save, saveSize, view, viewSize }) {
    if (view === 0) return undefined;
    const saved = this.#bytes(save, saveSize);
    if (this.#stateSchema === "raw") return { state: this.#bytes(view, viewSize), save: saved };
    const native = this.#native;
    const viewText = native.text(native.pointerFrom("replay_reader_view_json", this.#opened()));
    const saveText = this.#stateSchema === "packed" ? native.text(save, saveSize) : "";
    // The save of a game in JavaScript is its view with the keys in the game's own order.
    const state = parse(saveText.length === viewText.length ? saveText : viewText, this.#classes);
    return { state, save: saved };
  }
}
