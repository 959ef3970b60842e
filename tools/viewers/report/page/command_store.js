import { commandText, fieldsIn } from "./command_text.js";
import { cached, unpack } from "./packing.js";
import { Search } from "./search.js";
import { countBefore } from "./sorted.js";

/**
 * @typedef {object} Command
 * @property {number} number Its position among the commands on the page.
 * @property {number} tick
 * @property {string} source
 * @property {string} kind
 * @property {string} json
 * @property {string | null} rejection
 */
/** @typedef {import("./search.js").NamedValue} NamedValue */
/** @typedef {{source: string, kind: string, text: string}} CommandFilter */

/** What the list shows of a command, after its kind. @param {Command} command */
export function wordingOf({ json, kind, rejection }) {
  const text = commandText(json, kind);
  return rejection === null ? text : `${text} — rejected: ${rejection}`;
}

/** One replay's commands, and those of them that pass the filter. */
export class CommandStore {
  /** @type {number[] | null} The numbers of the commands that pass; null if all do. */
  #matches = null;
  #filterKey = "";

  /** @param {Replay} replay @param {import("./clock.js").Clock} clock */
  constructor(replay, clock) {
    this.clock = clock;
    this.pages = replay.pages;
    /** The number of each page's first command, and last the count of all. */
    this.starts = [0];
    for (const page of this.pages)
      this.starts.push(this.starts[this.starts.length - 1] + page.count);
    this.total = this.starts[this.pages.length];
    this.page = cached((number) => this.#load(number), 64);
  }

  /** @param {number} page @returns {Promise<Command[]>} */
  async #load(page) {
    /** @type {PackedCommands} */
    const [tickSteps, sources, kinds, jsons, rejections] = await unpack(this.pages[page].columns);
    let tick = this.pages[page].firstTick;
    return tickSteps.map((step, index) => ({
      number: this.starts[page] + index,
      tick: (tick += step),
      source: sources[index],
      kind: kinds[index],
      json: jsons[index],
      rejection: rejections[index],
    }));
  }

  get count() {
    return this.#matches?.length ?? this.total;
  }

  /** @param {CommandFilter} filter */
  async setFilter({ source, kind, text }) {
    const search = new Search(text);
    const key = JSON.stringify([source, kind, search.words]);
    if (key === this.#filterKey) return;
    this.#filterKey = key;
    this.#matches = source || kind || !search.isEmpty ? [] : null;
    for (let page = 0; this.#matches && page < this.pages.length; ++page) {
      const isFound = this.#testFor(search);
      for (const command of await this.page(page)) {
        if ((source && command.source !== source) || (kind && command.kind !== kind)) continue;
        if (search.isEmpty || isFound(command)) this.#matches.push(command.number);
      }
    }
  }

  /** Whether a search matches a command's row. @param {Search} search */
  #testFor(search) {
    const asksForTick = /(^| )tick -?\d/.test(search.words.join(" "));
    const asksForTime = search.words.some((word) => /\d:\d/.test(word));
    /** @type {Map<string, {wording: string, fields?: NamedValue[]}>} */
    const known = new Map();
    return (/** @type {Command} */ command) => {
      const { tick, source, kind, json, rejection } = command;
      // Input frames repeat, and are put into words only once.
      const key = rejection === null ? json : `${json} ${rejection}`;
      const entry = known.get(key) ?? { wording: wordingOf(command) };
      known.set(key, entry);
      const time = asksForTime ? this.clock.timeOf(tick) : "";
      return search.matches(
        `${asksForTick ? "tick " : ""}${tick} ${time} ${source} ${kind} ${entry.wording}`,
        () => [["tick", String(tick)], ...(entry.fields ??= fieldsIn(json, kind))],
      );
    };
  }

  /** The number of the first command at or after a tick, filtered or not. @param {number} tick */
  async numberAt(tick) {
    const page = countBefore(this.pages.length, (each) => this.pages[each].lastTick < tick);
    if (page === this.pages.length) return this.total;
    const commands = await this.page(page);
    return this.starts[page] + countBefore(commands.length, (each) => commands[each].tick < tick);
  }

  /** @param {number} tick */
  async countAt(tick) {
    return (await this.numberAt(tick + 1)) - (await this.numberAt(tick));
  }

  /** How many of the commands before that one pass the filter. @param {number} number */
  positionOf(number) {
    const matches = this.#matches;
    return matches ? countBefore(matches.length, (each) => matches[each] < number) : number;
  }

  /** @param {number} number */
  async commandAt(number) {
    const page = countBefore(this.pages.length, (each) => this.starts[each + 1] <= number);
    return (await this.page(page))[number - this.starts[page]];
  }

  /**
   * Of the commands that pass, those from one position up to another.
   * @param {number} from @param {number} to
   */
  async slice(from, to) {
    const commands = [];
    for (let position = from; position < Math.min(to, this.count); ++position) {
      commands.push(await this.commandAt(this.#matches?.[position] ?? position));
    }
    return commands;
  }
}
