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
  /** @type {number | null} The position of the first row, once the reader has scrolled to it. */
  #scrolledTo = null;
  #update = updater(() => this.#show());

  /**
   * @param {Replay[]} replays @param {import("./clock.js").Clock[]} clocks
   * @param {import("./view.js").View} view @param {string[]} prefixes Name the replays.
   */
  constructor(replays, clocks, view, prefixes) {
    this.replays = replays;
    this.clocks = clocks;
    this.view = view;
    this.stores = replays.map((replay, side) => new CommandStore(replay, clocks[side]));
    const names = replays.flatMap(({ sources }) => sources.map((source) => source.name));
    const longest = Math.max(...names.map((name) => name.length), 1);
    byId("list").style.setProperty("--source", `${Math.min(longest, 24)}ch`);
    const optionsOf = (/** @type {string[]} */ names) =>
      [...new Set(names)].map((name) => new Option(name, name));
    selectById("source").append(...optionsOf(names));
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
    view.watch(["tick", "source", "kind", "side", "text"], () => {
      this.#scrolledTo = null;
      this.#update();
    });
  }

  /**
   * Lists the side that has a command in which the replays differ.
   * @param {FindingRow} row @param {number} tick
   */
  async showSideWith([, a, b], tick) {
    const counts = await Promise.all(this.stores.map((store) => store.countAt(tick)));
    const isInB = a === "" || (b !== "" && counts[1] > counts[0]);
    this.view.set("side", isInB ? "B" : "");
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
    const isScrolled = this.#scrolledTo !== null;
    const lastFrom = Math.max(store.count - 2 * listReach, 0);
    const from = clamp(this.#scrolledTo ?? cursor - listReach, 0, lastFrom);
    const commands = await store.slice(from, from + 2 * listReach);
    const details = this.#chosen
      ? [this.#chosen]
      : await Promise.all(
          Array.from({ length: Math.min(end - first, mostInDetail) }, (_, index) =>
            store.commandAt(first + index),
          ),
        );

    const rows = commands.map((command) => this.#rowOf(command, tick));
    // At the very edge, the cursor belongs to the rows that scrolling will bring.
    const hasCursor = cursor >= from && (cursor < from + rows.length || from === lastFrom);
    if (hasCursor && commands[cursor - from]?.tick !== tick)
      rows.splice(cursor - from, 0, this.#cursorRow(tick));
    if (isScrolled) this.#list.showInPlace(rows);
    else this.#list.show(rows, rows[cursor - from].key);
    this.#list.onEdge = (direction) => {
      if (from === (direction < 0 ? 0 : lastFrom)) return;
      this.#scrolledTo = from + (direction * listReach) / 2;
      this.#update();
    };
    this.#showDetails(details, end - first, tick);
    this.#showCounts(store, from, commands);
    await this.#offerOtherSide(end - first, tick);
  }

  /** @param {number} ownCount @param {number} tick */
  async #offerOtherSide(ownCount, tick) {
    const other = 1 - this.#side;
    const count = (await this.stores[other]?.countAt(tick)) ?? 0;
    const button = byId("other-side");
    button.hidden = count <= ownCount;
    button.textContent = `${"AB"[other]} has ${counted(count, "command")} at this tick`;
    button.onclick = () => {
      this.view.set("side", other === 0 ? "" : "B");
      byId("list").focus();
    };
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
