// A JavaScript game as a replay_plugin. The one table serves recording, verifying and serving.

import { UnstorableError } from "./errors.js";
import { checkGame, seedFrom, tickRateOf } from "./game.js";
import { bytesOf } from "./native.js";
import { describeThrown, framesOf } from "./stack.js";
import * as c from "./structs.js";
import { Packer } from "./values/packer.js";
import { parse } from "./values/parse.js";

/** @typedef {import("./native.js").Native} Native */
/** @typedef {import("./game.js").Game} Game */

/** No exception may cross the library, so each becomes a failure of the call, and is kept. */
export class Plugin {
  /** @type {{value: unknown} | undefined} The first exception since takeThrown(). */
  thrown;
  /** @type {import("./game.js").Outcome | void} */
  outcome = undefined;
  /** @type {(native: Native, thrown: unknown) => void} */
  onStepThrows = () => {};
  isInCall = false;

  #game;
  #isRecorded;
  // The view's keys are sorted, so their order does not change a hash. A load needs that order.
  #views;
  #saves;
  // A packer goes round the objects of one value, so these others would set it back.
  #channels;
  #messages;
  #ticksPlayed = 0;
  #stateSchema = "packed";
  #hostAddress = 0;
  /** @type {Record<string, number>} */
  #host = {};
  /** @type {{value: unknown} | undefined} What a recorded game's state() gave in this tick. */
  #state;
  #owesChannels = false;
  /** @type {unknown} */
  #lastThrown;
  /** @type {((tick: number) => Iterable<unknown>)[]} */
  #ais = [];

  /** @param {Game} game */
  constructor(game, isRecorded = false) {
    checkGame(game);
    this.#game = game;
    this.#isRecorded = isRecorded;
    this.#views = new Packer(game, false);
    this.#saves = new Packer(game, true);
    this.#channels = new Packer(game, false);
    this.#messages = new Packer(game, true);
  }

  /**
   * The module's imports.
   * @param {Plugin[]} plugins By the pointer that the library has for each game.
   */
  static callbacks(...plugins) {
    /** @type {Record<string, (plugin: Plugin, native: Native, ...rest: any[]) => unknown>} */
    const calls = {
      describe: (plugin, native, _, info) => plugin.#describe(native, info),
      start: (plugin, native, _, seed, config) => plugin.#start(seed, native.text(config)),
      step: (plugin, native, _, tick) => plugin.#step(native, tick),
      hash: (plugin, native) => plugin.#hash(native),
      view: (plugin, native) => plugin.#giveState(native, plugin.#views),
      save: (plugin, native) => plugin.#giveState(native, plugin.#saves),
      load: (plugin, native, _, save, size) => plugin.#load(native.text(save, size)),
      createAi: (plugin, native, _, source, style, seed) =>
        plugin.#createAi(native.text(source), native.text(style), seed),
      propose: (plugin, native, ai, tick) => plugin.#propose(native, ai, Number(tick)),
      drawPicture: (plugin, native) => plugin.#drawPicture(native),
      call: (plugin, native, _, name, text) =>
        plugin.#answer(native, native.text(name), native.text(text)),
    };
    /** @type {Record<string, import("./native.js").Callback>} */
    const callbacks = {};
    for (const [name, call] of Object.entries(calls)) {
      callbacks[name] = (native, ...values) => {
        const plugin = plugins[name === "propose" ? 0 : values[0]];
        plugin.#useHost(native, values.at(-1));
        const wasInCall = plugin.isInCall;
        plugin.isInCall = true;
        try {
          return call(plugin, native, ...values);
        } catch (thrown) {
          plugin.#fail(native, thrown, name === "step");
          return name === "hash" ? 0n : 0;
        } finally {
          plugin.isInCall = wasInCall;
        }
      };
    }
    return callbacks;
  }

  /**
   * Returns a pointer to the game's table.
   * @param {Native} native
   * @returns {number}
   */
  tableIn(native) {
    const { load, ownHash, createAi, drawPicture } = this.#game;
    return native.call("js_plugin", !!load, !!ownHash, !!createAi, !!drawPicture);
  }

  /**
   * Runs `work`, in which a copy of the library asks for the state, so that the library itself can
   * still be given this tick's channels.
   * @param {() => void} work
   */
  keepingChannels(work) {
    const owesChannels = this.#owesChannels;
    work();
    this.#owesChannels = owesChannels;
  }

  /** Call this when the game has loaded by itself. */
  forgetState() {
    this.#state = undefined;
  }

  takeThrown() {
    const thrown = this.thrown;
    this.thrown = undefined;
    return thrown;
  }

  /**
   * A command or the like as JSON.
   * @param {Native} native
   * @param {unknown} value
   * @param {string} name
   */
  jsonOf(native, value, name) {
    const packed = this.#messages.pack(value, name, true);
    const text = native.pointerFrom("js_print", native.stage(packed), packed.length);
    return native.copy(text, native.bytes.indexOf(0, text) - text);
  }

  /**
   * @param {Native} native
   * @param {number} address
   */
  #useHost(native, address) {
    if (address !== this.#hostAddress) this.#host = native.read(c.host, address);
    this.#hostAddress = address;
  }

  /**
   * @param {Native} native
   * @param {string} name
   * @param {unknown[]} values
   */
  #tell(native, name, ...values) {
    native.call(this.#host[name], this.#hostAddress, ...values);
  }

  /**
   * @param {Native} native
   * @param {Uint8Array} bytes
   */
  #write(native, bytes) {
    this.#tell(native, "write", native.stage(bytes), bytes.length);
  }

  /**
   * @param {Native} native
   * @param {unknown} thrown
   * @param {boolean} isStep
   */
  #fail(native, thrown, isStep) {
    const { type, message } = describeThrown(thrown);
    const isOwn = thrown instanceof UnstorableError;
    if (!isOwn) this.thrown ??= { value: thrown };
    if (!isOwn && isStep) this.onStepThrows(native, thrown);
    this.#lastThrown = thrown;
    const text = isOwn || type === "" ? message : `${type}: ${message}`;
    native.lend([text], (address) => this.#tell(native, "fail", address));
  }

  /**
   * @param {Native} native
   * @param {number} info
   */
  #describe(native, info) {
    const { name, version = "", content = "" } = this.#game;
    const schemas = { commandSchema: "json", stateSchema: "packed" };
    const members = { name, version: `${version}`, content: `${content}`, ...schemas };
    native.write(c.info, { ...members, ...tickRateOf(this.#game) }, info);
    native.call("js_set_call", this.#hostAddress);
  }

  /**
   * @param {bigint} seed
   * @param {string} config
   */
  #start(seed, config) {
    this.#ticksPlayed = 0;
    this.#state = undefined;
    refusePromise(this.#game.start(seedFrom(seed), this.#parse(config || "{}")), "start");
  }

  /** @param {string} save */
  #load(save) {
    this.#state = undefined;
    refusePromise(this.#game.load?.(this.#parse(save)), "load");
    return 1;
  }

  /** @param {string} text */
  #parse(text) {
    return parse(text, this.#game.classes);
  }

  /**
   * @param {Native} native
   * @param {number} address
   */
  #step(native, address) {
    const tick = native.read(c.tick, address);
    const commands = native.readList(c.command, tick.commands, tick.commandCount).map((each) => ({
      source: native.text(each.source),
      command: this.#parse(native.text(each.payload, each.size)),
    }));
    this.#state = this.outcome = undefined;
    this.#ticksPlayed++;
    const length = tick.microseconds < 0 ? undefined : Number(tick.microseconds);
    this.outcome = refusePromise(this.#game.step(commands, length), "step");
    if (this.outcome) this.#report(native, this.outcome);
    // A recorder gets the channels with the hash, and so only in the ticks that store one.
    this.#owesChannels = this.#game.channels !== undefined;
    if (!this.#isRecorded) this.#giveChannels(native);
  }

  /**
   * @param {Native} native
   * @param {import("./game.js").Outcome} outcome
   */
  #report(native, { rejections = {}, markers = [], brokenInvariant }) {
    for (const [index, reason] of Object.entries(rejections)) {
      native.lend([`${reason}`], (text) => this.#tell(native, "reject", Number(index), text));
    }
    for (const name of markers)
      native.lend([`${name}`], (text) => this.#tell(native, "mark", text));
    if (brokenInvariant) {
      native.lend([`${brokenInvariant}`], (text) => this.#tell(native, "breakInvariant", text));
    }
  }

  /** @param {Native} native */
  #giveChannels(native) {
    if (!this.#owesChannels) return;
    this.#owesChannels = false;
    for (const [channel, part] of Object.entries(this.#game.channels?.() ?? {})) {
      const packed = this.#channels.pack(part, `channels.${channel}`, this.#isThorough());
      native.lend([channel, this.#stateSchema, new Uint8Array(8)], (name, schema, hash) => {
        native.check("replay_hash_state", schema, native.stage(packed), packed.length, hash);
        native.bytes.subarray(hash, hash + 8).reverse();
        this.#tell(native, "hashChannel", name, hash, 8);
      });
    }
  }

  /** @param {Native} native */
  #hash(native) {
    this.#giveChannels(native);
    return BigInt.asIntN(64, BigInt(/** @type {number} */ (this.#game.ownHash?.())));
  }

  /**
   * @param {Native} native
   * @param {Packer} packer
   */
  #giveState(native, packer) {
    const state = this.#state ?? { value: this.#game.state() };
    // A check asks the game each time, since it may be looking for a call that changes the state.
    if (this.#isRecorded) this.#state = state;
    this.#write(native, packer.pack(state.value, "state", this.#isThorough()));
    this.#giveChannels(native);
  }

  /** A live game has time to look at every object only at its start. A check has more. */
  #isThorough() {
    const ticks = this.#ticksPlayed;
    if (this.#isRecorded) return ticks === 0;
    return (ticks & (ticks - 1)) === 0 || ticks % 256 === 0;
  }

  /**
   * @param {string} source
   * @param {string} style
   * @param {bigint} seed
   */
  #createAi(source, style, seed) {
    const propose = this.#game.createAi?.(source, style, seedFrom(seed));
    return propose ? this.#ais.push(propose) : 0;
  }

  /**
   * @param {Native} native
   * @param {number} ai
   * @param {number} tick
   */
  #propose(native, ai, tick) {
    for (const command of this.#ais[ai - 1](tick)) {
      this.#write(native, this.jsonOf(native, command, "command"));
    }
  }

  /** @param {Native} native */
  #drawPicture(native) {
    /** @type {any} */
    const picture = this.#game.drawPicture?.();
    if (!picture) return;
    const { width, height, rgb } = picture.image ?? {};
    // Anything else that is wrong with the picture is left for the library to name.
    const hasBytes =
      ArrayBuffer.isView(rgb) && rgb.byteLength === 3 * (width >>> 0) * (height >>> 0);
    if (hasBytes) this.#tell(native, "setImage", width, height, native.stage(bytesOf(rgb)));
    this.#write(
      native,
      bytesOf(JSON.stringify(hasBytes ? { ...picture, image: undefined } : picture)),
    );
  }

  /**
   * @param {Native} native
   * @param {string} name
   * @param {string} text
   */
  #answer(native, name, text) {
    let answer;
    if (name === "useStateSchema") {
      this.#stateSchema = JSON.parse(text) === "json" ? "json" : "packed";
    } else if (name === "takeStack") {
      answer = { stack: framesOf(this.#lastThrown) };
      this.#lastThrown = undefined;
    } else {
      answer = this.#game.call?.(name, this.#parse(text));
    }
    if (answer !== undefined) this.#write(native, this.jsonOf(native, answer, "answer"));
  }
}

/**
 * What an async function does after it has returned would be in no tick.
 * @template T
 * @param {T} result
 * @param {string} name
 */
function refusePromise(result, name) {
  if (!(result instanceof Promise)) return result;
  throw new TypeError(`the game's ${name} is async; await what it needs before the game is used`);
}
