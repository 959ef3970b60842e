import { CommandStore, wordingOf } from "./command_store.js";
import { commandText } from "./command_text.js";
import { byId, counted, element, grouped, inputById, selectById, updater } from "./dom.js";
import { RowList } from "./row_list.js";
import { clamp } from "./sorted.js";

/** @typedef {import("./command_store.js").Command} Command */
/** @typedef {import("./row_list.js").Row} Row */

/** How many commands are listed on either side of the cursor. */
const listReach = 40;
const mostInDetail = 8;

/** The commands around the cursor, and the whole of those that are at it. */
export class CommandList {
  #list = new RowList(byId("list"), true);
  /** @type {Command | null} The one that the reader chose. It counts while the cursor is there. */
  #chosen = null;

  /**
   * @param {Replay[]} replays @param {import("./clock.js").Clock[]} clocks
   * @param {import("./view.js").View} view @param {string[]} prefixes Name the replays.
   */
  constructor(replays, clocks, view, prefixes) {
    this.replays = replays;
    this.clocks = clocks;
    this.view = view;
    this.stores = replays.map((replay) => new CommandStore(replay));
    const optionsOf = (/** @type {string[]} */ names) =>
      [...new Set(names)].map((name) => new Option(name, name));
    selectById("source").append(
      ...optionsOf(replays.flatMap(({ sources }) => sources.map((source) => source.name))),
    );
    selectById("kind").append(...optionsOf(replays.flatMap((replay) => replay.kinds)));
    selectById("side").append(
      ...replays.map(({ name }, side) => new Option(prefixes[side] + name, side === 0 ? "" : "B")),
    );
    byId("side").hidden = replays.length < 2;
    view.bind("source", selectById("source"));
    view.bind("kind", selectById("kind"));
    view.bind("side", selectById("side"));
    view.bind("text", inputById("search"));
    view.watch(["side"], () => (this.#chosen = null));
    view.watch(
      ["tick", "source", "kind", "side", "text"],
      updater(() => this.#show()),
    );
  }

  get #side() {
    return this.view.get("side") === "B" ? this.replays.length - 1 : 0;
  }

  async #show() {
    const { view } = this;
    const { tick } = view;
    const store = this.stores[this.#side];
    if (this.#chosen?.tick !== tick) this.#chosen = null;
    await store.setFilter({
      source: view.get("source"),
      kind: view.get("kind"),
      text: view.get("text"),
    });
    const [first, end] = [await store.numberAt(tick), await store.numberAt(tick + 1)];
    const cursor = store.positionOf(this.#chosen?.number ?? first);
    const from = clamp(cursor - listReach, 0, Math.max(store.count - 2 * listReach, 0));
    const commands = await store.slice(from, from + 2 * listReach);
    const details = this.#chosen
      ? [this.#chosen]
      : await Promise.all(
          Array.from({ length: Math.min(end - first, mostInDetail) }, (_, index) =>
            store.commandAt(first + index),
          ),
        );

    const rows = commands.map((command) => this.#rowOf(command, tick));
    if (commands[cursor - from]?.tick !== tick)
      rows.splice(cursor - from, 0, this.#cursorRow(tick));
    this.#list.show(rows, rows[cursor - from].key);
    this.#showDetails(details, end - first, tick);
    this.#showCounts(store, from, commands);
  }

  /** @param {Command} command */
  #choose(command) {
    this.#chosen = command;
    this.view.moveTo(command.tick);
  }

  /** @param {Command} command @param {number} tick @returns {Row} */
  #rowOf(command, tick) {
    const hasKinds = this.replays[this.#side].kinds.length > 1;
    const row = element(
      "div",
      { className: "row", role: "option" },
      element("span", { className: "tick" }, String(command.tick)),
      element("span", { className: "time" }, this.clocks[this.#side].timeOf(command.tick)),
      element("span", { className: "source" }, command.source),
      element(
        "span",
        { className: "what" },
        element("b", {}, hasKinds ? `${command.kind} ` : ""),
        wordingOf(command).slice(0, 400) || (hasKinds ? "" : "–"),
      ),
    );
    row.classList.toggle("now", command.tick === tick);
    row.classList.toggle("rejected", command.rejection !== null);
    return { key: String(command.number), element: row, activate: () => this.#choose(command) };
  }

  /** @param {number} tick @returns {Row} */
  #cursorRow(tick) {
    const row = element(
      "div",
      { className: "cursor-row now", role: "option" },
      `the cursor, ${this.clocks[this.#side].describe(tick)}`,
    );
    return { key: "cursor", element: row, activate: () => {} };
  }

  /** @param {Command[]} commands @param {number} countAtTick @param {number} tick */
  #showDetails(commands, countAtTick, tick) {
    const { pages, commands: all } = this.replays[this.#side];
    const isUnlisted =
      this.stores[this.#side].total < all &&
      (tick < pages[0]?.firstTick || tick > pages[pages.length - 1]?.lastTick);
    const count = isUnlisted
      ? "its commands are not on the page"
      : (commands.length < countAtTick ? `${commands.length} of ` : "") +
        counted(countAtTick, "command");
    byId("detail").replaceChildren(
      element("h3", {}, `At ${this.clocks[this.#side].describe(tick)}: ${count}`),
      ...commands.map(({ source, kind, json, rejection }) =>
        element(
          "p",
          {},
          element("b", {}, `${source}, ${kind}: `),
          commandText(json, kind, true),
          rejection === null ? "" : element("em", {}, ` Rejected: ${rejection}`),
        ),
      ),
    );
  }

  /** @param {CommandStore} store @param {number} from @param {Command[]} listed */
  #showCounts(store, from, listed) {
    const { pages, total, count } = store;
    byId("found").textContent =
      (count < total ? `${grouped(count)} of ` : "") + counted(total, "command");
    byId("unlisted").textContent =
      total === this.replays[this.#side].commands
        ? ""
        : `To keep the page small, only ticks ${pages[0]?.firstTick} to ` +
          `${pages.at(-1)?.lastTick} are ` +
          "listed. The timeline counts every command, and `replay inspect --commands` lists them.";
    byId("earlier").ariaDisabled = String(from === 0);
    byId("later").ariaDisabled = String(from + listed.length === count);
    byId("earlier").onclick = () => from > 0 && this.#choose(listed[0]);
    byId("later").onclick = () =>
      from + listed.length < count && this.#choose(listed[listed.length - 1]);
  }
}
