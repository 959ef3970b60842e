import { commandText } from "./command_text.js";
import { cached, unpack } from "./packing.js";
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

  /** @param {Replay} replay */
  constructor(replay) {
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
    const words = text.toLowerCase().split(/\s+/).filter(Boolean);
    const key = JSON.stringify([source, kind, words]);
    if (key === this.#filterKey) return;
    this.#filterKey = key;
    this.#matches = source || kind || words.length > 0 ? [] : null;
    for (let page = 0; this.#matches && page < this.pages.length; ++page) {
      /** @type {Map<string, string>} Input frames repeat, and are put into words only once. */
      const wordings = new Map();
      for (const command of await this.page(page)) {
        if ((source && command.source !== source) || (kind && command.kind !== kind)) continue;
        if (words.length > 0) {
          const known = command.rejection === null ? wordings.get(command.json) : undefined;
          const wording = known ?? wordingOf(command);
          if (command.rejection === null) wordings.set(command.json, wording);
          const line = `${command.source} ${command.kind} ${wording}`.toLowerCase();
          if (!words.every((word) => line.includes(word))) continue;
        }
        this.#matches.push(command.number);
      }
    }
  }

  /** The number of the first command at or after a tick, filtered or not. @param {number} tick */
  async numberAt(tick) {
    const page = countBefore(this.pages.length, (each) => this.pages[each].lastTick < tick);
    if (page === this.pages.length) return this.total;
    const commands = await this.page(page);
    return this.starts[page] + countBefore(commands.length, (each) => commands[each].tick < tick);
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
