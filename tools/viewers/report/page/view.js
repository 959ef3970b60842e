import { clamp } from "./sorted.js";

/** @typedef {"source" | "kind" | "text" | "side" | "lanes" | "field" | "show" | "plot"} Setting */
/** @typedef {Setting | "tick" | "span"} Aspect */

/** @type {Setting[]} */
const settingNames = ["source", "kind", "text", "side", "lanes", "field", "show", "plot"];

/**
 * What the reader is looking at: the tick at the cursor, the filters, and the span of ticks that
 * the charts show. The page's address holds all three.
 */
export class View {
  /** @type {[Aspect[], () => void][]} */
  #listeners = [];
  /** @type {Map<Setting, string>} */
  #settings = new Map();
  #isAddressResting = false;

  /**
   * @param {Replay[]} replays @param {import("./clock.js").Clock[]} clocks One for each.
   * @param {number | null} openingTick Where the cursor is if the address names no tick.
   */
  constructor(replays, clocks, openingTick) {
    this.clocks = clocks;
    /** That of the longer replay, which has a time for more ticks. */
    this.clock = clocks[replays.length > 1 && replays[1].ticks > replays[0].ticks ? 1 : 0];
    this.first = Math.min(...replays.map((replay) => replay.firstTick));
    this.last = Math.max(this.first, ...replays.map((each) => each.firstTick + each.ticks - 1));
    this.openingTick = openingTick ?? this.first;
    this.tick = this.first;
    this.from = this.first;
    this.span = this.last - this.first + 1;
    this.#readAddress();
    addEventListener("hashchange", () => {
      this.#readAddress();
      for (const [, listener] of this.#listeners) listener();
    });
  }

  /**
   * Calls `listener` now, and after each change.
   * @param {Aspect[]} aspects @param {() => void} listener
   */
  watch(aspects, listener) {
    this.#listeners.push([aspects, listener]);
    listener();
  }

  /** @param {Setting} name */
  get(name) {
    return this.#settings.get(name) ?? "";
  }

  /** @param {Setting} name @param {string} value */
  set(name, value) {
    this.#settings.set(name, value);
    this.#announce(name);
  }

  /**
   * Keeps a control and a setting in step. A menu shows its first choice for an unknown value.
   * @param {Setting} name @param {HTMLInputElement | HTMLSelectElement} control
   */
  bind(name, control) {
    control.oninput = () => this.set(name, control.value);
    this.watch([name], () => {
      if (control.value !== this.get(name)) control.value = this.get(name);
      if (control instanceof HTMLSelectElement && control.selectedIndex < 0) {
        control.selectedIndex = 0;
        this.#settings.delete(name);
      }
    });
  }

  /** @param {number} tick */
  moveTo(tick) {
    this.tick = clamp(Math.floor(tick), this.first, this.last);
    const isInSpan = this.tick + 1 > this.from && this.tick < this.from + this.span;
    if (!isInSpan) this.showSpan(this.tick - this.span / 2, this.span);
    this.#announce("tick");
  }

  /** @param {number} from @param {number} span */
  showSpan(from, span) {
    this.#setSpan(from, span);
    this.#announce("span");
  }

  /** The first and the last tick that the charts show. */
  get ticksInSpan() {
    return [Math.floor(this.from), Math.ceil(this.from + this.span) - 1];
  }

  /** @param {number} from @param {number} span */
  #setSpan(from, span) {
    const whole = this.last - this.first + 1;
    this.span = clamp(span, Math.min(20, whole), whole);
    this.from = clamp(from, this.first, this.first + whole - this.span);
  }

  /** A factor below 1 zooms in. @param {number} factor */
  zoom(factor, around = this.tick + 0.5) {
    const span = Math.max(this.span * factor, 20);
    this.showSpan(around - ((around - this.from) * span) / this.span, span);
  }

  /** @param {Aspect} aspect */
  #announce(aspect) {
    for (const [aspects, listener] of this.#listeners) if (aspects.includes(aspect)) listener();
    this.#writeAddress();
  }

  #readAddress() {
    const given = new URLSearchParams(location.hash.slice(1));
    for (const name of settingNames) this.#settings.set(name, given.get(name) ?? "");
    const tick = this.clock.parse(given.get("tick") ?? "") ?? this.openingTick;
    this.tick = clamp(tick, this.first, this.last);
    const [from, to] = ["from", "to"].map((name) => this.clock.parse(given.get(name) ?? ""));
    this.#setSpan(from ?? this.first, (to ?? this.last) - (from ?? this.first) + 1);
  }

  /** Browsers refuse more than a few changes of the address a second. */
  #writeAddress() {
    if (this.#isAddressResting) return;
    const address = () =>
      `#${new URLSearchParams([
        ["tick", String(this.tick)],
        ...(this.span <= this.last - this.first
          ? this.ticksInSpan.map((tick, end) => [end ? "to" : "from", String(tick)])
          : []),
        ...[...this.#settings].filter(([, value]) => value !== ""),
      ])}`;
    const written = address();
    history.replaceState(null, "", written);
    this.#isAddressResting = true;
    setTimeout(() => {
      this.#isAddressResting = false;
      if (address() !== written) this.#writeAddress();
    }, 120);
  }
}
