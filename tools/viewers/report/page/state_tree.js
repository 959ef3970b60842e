import { byId, counted, element, grouped, inputById, selectById, sideTag, updater } from "./dom.js";
import { numberIn } from "./numbers.js";
import { breakablePath } from "./paths.js";
import { RowList } from "./row_list.js";
import { describeSample, describeThinning } from "./samples.js";
import { Search } from "./search.js";
import { lastUpTo } from "./sorted.js";
import { asInFinding, fieldsThatMatch, fieldsToShow } from "./state_filter.js";
import { changeText, joinStates, valueText } from "./state_rows.js";

/** @typedef {import("./state_rows.js").StateRow} StateRow */
/** @typedef {import("./row_list.js").Row} Row */

const rowsAtOnce = 100;

/** @param {string} value @param {string | null} before */
function valueCell(value, before) {
  return element(
    "span",
    { className: "value" },
    element("span", {}, valueText(value, before)),
    before === null ? "" : element("mark", {}, changeText(value, before)),
  );
}

/** The tree of the state at the cursor, with a column for each side. */
export class StateTree {
  #list = new RowList(byId("tree"), false);
  /** @type {Set<string>} The keys of the rows that are unfolded. */
  #open = new Set();
  /** @type {Map<string, number>} How many children are shown, where the reader asked for more. */
  #shownCounts = new Map();
  /** @type {Set<string>} The keys of rows that are shown however far down their list they are. */
  #revealed = new Set();
  /** @type {string | null} A path to unfold and scroll to. */
  #wantedPath = null;
  /** @type {number[]} The ticks for which both sides have a state. */
  #commonTicks;
  #update = updater(() => this.#show());

  /**
   * @param {PageData} data @param {(import("./state_track.js").StateTrack | null)[]} tracks
   * @param {import("./view.js").View} view
   * @param {OpenTable | undefined} differences The finding's table of the fields that differ.
   */
  constructor({ sides, finding }, tracks, view, differences) {
    this.differences = differences;
    this.sides = sides;
    this.tracks = tracks;
    this.view = view;
    const [a, b = []] = sides.map(({ states }) => states?.ticks ?? []);
    this.#commonTicks = a.filter((tick) => b[lastUpTo(b, tick)] === tick);
    this.isPartial = sides.some((side) => side.states?.isPartial);
    const hasStates = tracks.some((track) => track !== null);
    byId("state").hidden = !hasStates && sides.every((side) => side.notes.length === 0);
    byId("state").classList.toggle("two", sides.length === 2);
    byId("state-body").hidden = !hasStates;
    byId("state-notes").textContent = [
      ...sides.flatMap(({ label, notes }) =>
        notes.map((note) => (label ? `${label}: ${note}` : note)),
      ),
      describeThinning(
        sides.map((side) => side.states),
        "a state",
        finding,
      ),
      this.isPartial
        ? "The state is large, so the page has only the start of each long list, and " +
          "the fields named at the top. `replay state` prints it whole."
        : "",
    ].join(" ");
    if (sides.length === 2) selectById("show").append(new Option("Differing fields", "differing"));
    view.bind("field", inputById("field"));
    view.bind("show", selectById("show"));
    view.watch(["tick", "field", "show", "plot"], this.#update);
  }

  /** Unfolds the tree down to a field. @param {string} path */
  reveal(path) {
    this.#wantedPath = path;
    this.#update();
  }

  async #show() {
    const { view, tracks } = this;
    const samples = tracks.map((track) =>
      Math.max(lastUpTo(track?.states.ticks ?? [], view.tick), 0),
    );
    const ticks = tracks.map((track, side) => track?.states.ticks[samples[side]]);
    const captions = this.sides.map(({ label, states }, side) => {
      const earlier = states?.ticks[samples[side] - 1];
      return element(
        "p",
        {},
        sideTag(label, side),
        states ? describeSample(states, samples[side], view, side) : "no state",
        earlier === undefined ? "" : `. Changes since tick ${earlier} are marked.`,
      );
    });
    const roots = await Promise.all(tracks.map((track, side) => track?.rootAt(samples[side])));
    const compares = tracks.length === 2 && ticks[0] === ticks[1];
    const root = joinStates(roots, samples, compares, this.isPartial);
    byId("state-ticks").replaceChildren(...captions);
    const commonTick = compares ? ticks[0] : undefined;
    this.#offerCommonTick(commonTick);

    const top = root === null ? [] : root.children.length > 0 ? root.children : [root];
    const revealed = this.#wantedPath !== null && this.#unfoldTo(top, this.#wantedPath);
    const search = new Search(view.get("field"));
    const isFiltered = !search.isEmpty || view.get("show") !== "";
    const matches = isFiltered ? this.#filter(top, search, commonTick) : [];
    if (!isFiltered) byId("fields-found").textContent = "";
    this.#list.show(
      this.#rowsOf(isFiltered ? matches : top, "", 0, isFiltered),
      revealed ? (this.#wantedPath ?? undefined) : undefined,
    );
    this.#wantedPath = null;
  }

  /**
   * Returns the fields that pass the filters, and says how many they are.
   * @param {StateRow[]} top @param {Search} search
   * @param {number | undefined} commonTick The tick of both sides, if they are at one.
   */
  #filter(top, search, commonTick) {
    const show = this.view.get("show");
    const table =
      show === "differing" && commonTick === this.differences?.tick ? this.differences : undefined;
    const isListed = table !== undefined && table.total === table.rows.length;
    const fields = fieldsToShow(top, show);
    const matches = fieldsThatMatch(isListed ? asInFinding(fields, table.rows) : fields, search);
    let count = counted(matches.length, "field");
    if (table && matches.length < table.total)
      count = `${grouped(matches.length)} of ${counted(table.total, "field")}`;
    if (show === "differing" && commonTick !== this.view.tick) {
      count =
        commonTick === undefined
          ? `The sides cannot be compared at ${this.#commonTicks.length > 0 ? "this" : "any"} tick`
          : `${count} at tick ${commonTick}`;
    }
    byId("fields-found").textContent = count;
    return matches;
  }

  /** Two sides can be compared only at a tick that both have. @param {number | undefined} shown */
  #offerCommonTick(shown) {
    const { view } = this;
    const next = this.#commonTicks[lastUpTo(this.#commonTicks, view.tick) + 1];
    const isBehind = shown !== view.tick && view.get("show") === "differing";
    const common =
      shown === undefined ? (next ?? this.#commonTicks.at(-1)) : isBehind ? next : undefined;
    const button = byId("common-tick");
    button.hidden = common === undefined;
    if (common === undefined) return;
    const why = shown === undefined ? "The sides are at different ticks. " : "";
    button.textContent = `${why}Compare them at tick ${common}`;
    button.onclick = () => {
      this.view.moveTo(common);
      byId("tree").focus();
    };
  }

  /** @param {StateRow[]} rows @param {string} path @param {string} parentKey @returns {boolean} */
  #unfoldTo(rows, path, parentKey = "") {
    const position = rows.findIndex(
      (row) =>
        row.key === path ||
        (path.startsWith(row.path) && this.#unfoldTo(row.children, path, row.key)),
    );
    if (position < 0) return false;
    this.#open.add(parentKey);
    this.#revealed.add(rows[position].key);
    return true;
  }

  /**
   * @param {StateRow[]} rows @param {string} parentKey @param {number} depth
   * @param {boolean} showsPaths
   * @returns {Row[]}
   */
  #rowsOf(rows, parentKey, depth, showsPaths) {
    const most = this.#shownCounts.get(parentKey) ?? rowsAtOnce;
    const shown = rows
      .filter((row, position) => position < most || this.#revealed.has(row.key))
      .flatMap((row) => [
        this.#rowOf(row, depth, showsPaths),
        ...(this.#open.has(row.key) ? this.#rowsOf(row.children, row.key, depth + 1, false) : []),
      ]);
    const hidden = rows.slice(most).filter((row) => !this.#revealed.has(row.key));
    if (hidden.length === 0) return shown;
    const more = element(
      "div",
      { className: "field more", role: "treeitem" },
      `Show more: ${grouped(hidden.length)} are left`,
    );
    more.style.setProperty("--depth", String(depth));
    const activate = () => {
      this.#shownCounts.set(parentKey, most * 4);
      this.#update();
    };
    // It has the key of the row that will take its place, so the keyboard goes on from there.
    return [...shown, { key: hidden[0].key, element: more, activate }];
  }

  /** @param {StateRow} row @param {number} depth @param {boolean} showsPath @returns {Row} */
  #rowOf(row, depth, showsPath) {
    const isOpen = this.#open.has(row.key);
    const unfolds = row.children.length > 0;
    const plots = !unfolds && row.values.some((value) => numberIn(value) !== null);
    const isFolded = unfolds && !isOpen;
    const differences =
      isFolded && row.differingWithin > 0
        ? `≠ ${grouped(row.differingWithin)}`
        : row.differs
          ? "≠"
          : "";
    const line = element(
      "div",
      { className: "field", role: "treeitem", ariaLevel: `${depth + 1}` },
      element(
        "span",
        { className: "name" },
        element(
          "span",
          { className: plots ? "link" : "" },
          ...breakablePath(showsPath ? row.path : row.name),
        ),
        differences && element("b", { title: "Differs between the sides" }, differences),
        isFolded && row.changedWithin > 0
          ? element("mark", {}, `${grouped(row.changedWithin)} changed`)
          : "",
      ),
      ...row.values.map((value, side) => valueCell(value, row.before[side])),
    );
    line.dataset.path = row.path;
    line.style.setProperty("--depth", String(depth));
    line.classList.toggle("differs", row.differs);
    if (unfolds) line.ariaExpanded = String(isOpen);

    const unfold = (/** @type {boolean} */ open) => {
      if (open) this.#open.add(row.key);
      else this.#open.delete(row.key);
      this.#update();
    };
    const activate = () => {
      if (unfolds) unfold(!isOpen);
      if (plots) this.view.set("plot", row.path);
    };
    return { key: row.key, element: line, activate, unfold };
  }
}
