import { unpack } from "./packing.js";
import { countBefore } from "./sorted.js";

/**
 * As `replay inspect` writes it: 1:30, 1:30.50 or 2:01:30.
 * @param {number} microseconds @param {number} digits How many a fraction has.
 */
export function formatTime(microseconds, digits = 2) {
  const seconds = Math.floor(Math.max(microseconds, 0) / 1e6);
  const fraction = Math.floor((Math.max(microseconds, 0) % 1e6) / 10 ** (6 - digits));
  const minutes = Math.floor(seconds / 60);
  const two = (/** @type {number} */ number) => String(number).padStart(2, "0");
  const start = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`;
  const end = fraction === 0 ? "" : `.${String(fraction).padStart(digits, "0")}`;
  return `${start}:${two(seconds % 60)}${end}`;
}

/** Converts between the ticks of one replay and its game time. */
export class Clock {
  /**
   * @param {Stretch[]} stretches Empty if the replay has no game time.
   * @param {number} error How many microseconds a time may be off.
   */
  constructor(stretches, error) {
    this.error = error;
    this.stretches = stretches;
    this.isKnown = stretches.length > 0;
  }

  /** @param {Replay} replay */
  static async of({ times }) {
    /** @type {Stretch[]} */
    const stretches = times ? await unpack(times.stretches) : [];
    for (let index = 1; index < stretches.length; ++index) {
      stretches[index][0] += stretches[index - 1][0];
      stretches[index][1] += stretches[index - 1][1];
    }
    return new Clock(stretches, times?.errorMicroseconds ?? 0);
  }

  /**
   * The last stretch whose first tick (column 0) or start (column 1) is at most `value`.
   * @param {0 | 1} column @param {number} value
   */
  #stretchAt(column, value) {
    const { stretches } = this;
    return stretches[
      Math.max(countBefore(stretches.length, (index) => stretches[index][column] <= value) - 1, 0)
    ];
  }

  /**
   * When the tick starts. Without a game time, there are 60 ticks a second.
   * @param {number} tick
   */
  microsecondsAt(tick) {
    if (!this.isKnown) return (tick * 1e6) / 60;
    const [first, start, length] = this.#stretchAt(0, tick);
    // The start of a stretch was rounded down, and a product of floats may fall just short.
    return start + (tick - first) * length + (Number.isInteger(length) ? 0 : 0.99);
  }

  /** The tick that is running at that time. @param {number} microseconds */
  tickAt(microseconds) {
    if (!this.isKnown) return Math.floor((microseconds * 60) / 1e6 + 1e-6);
    const [first, start, length] = this.#stretchAt(1, microseconds);
    // A tick's start counts in whole microseconds, rounded down, as on the command line.
    return (
      first + (length > 0 ? Math.floor((Math.floor(microseconds) + 0.999 - start) / length) : 0)
    );
  }

  /**
   * A time that leads back to the tick, here and on the command line: its start, rounded up. Where
   * there is none, as for a tick that takes no time, "~" marks the nearest.
   * @param {number} tick
   */
  timeOf(tick) {
    if (!this.isKnown) return "";
    const [start, end] = [tick, tick + 1].map((each) => Math.floor(this.microsecondsAt(each)));
    for (const digits of [2, 3, 6]) {
      const unit = 10 ** (6 - digits);
      const time = Math.ceil((start + this.error) / unit) * unit;
      if (time + 1 < end - this.error) return formatTime(time, digits);
    }
    return `~${formatTime(start)}`;
  }

  /** Such as "tick 40 (0:02)". @param {number} tick */
  describe(tick) {
    return `tick ${tick}${this.isKnown ? ` (${this.timeOf(tick)})` : ""}`;
  }

  /**
   * The tick for "1800", "tick 1,800", "1:30.5" or what describe() gives; null for anything else.
   * @param {string} typed
   */
  parse(typed) {
    const text = typed.trim().replace(/^tick\s*|^~|\s*\(.*\)$/gi, "");
    if (/^-?(\d+|\d{1,3}([, ]\d{3})+)$/.test(text)) return Number(text.replace(/[, ]/g, ""));
    if (!this.isKnown || !/^\d+(:[0-5]?\d){1,2}([.,]\d+)?$/.test(text)) return null;
    const seconds = text
      .replace(",", ".")
      .split(":")
      .reduce((sum, part) => sum * 60 + +part, 0);
    return this.tickAt(Math.round(seconds * 1e6));
  }
}
