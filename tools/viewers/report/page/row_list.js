import { clamp } from "./sorted.js";

/**
 * @typedef {object} Row
 * @property {string} key The same for the same row from one update to the next.
 * @property {HTMLElement} element
 * @property {() => void} activate For a click, Enter or the space bar.
 * @property {(open: boolean) => void} [unfold] For the right and left arrows.
 */

/** A scrolling list that is one stop for the Tab key. The arrow keys move through its rows. */
export class RowList {
  /** @type {(direction: -1 | 1) => void} Is told when the list is scrolled to its top or bottom. */
  onEdge = () => {};
  /** @type {Row[]} */
  #rows = [];
  /** @type {Row | undefined} */
  #active;

  /**
   * @param {HTMLElement} list
   * @param {boolean} followsKeys Whether a row is activated as soon as a key reaches it.
   */
  constructor(list, followsKeys) {
    this.list = list;
    this.followsKeys = followsKeys;
    list.onkeydown = (event) => {
      const isPlain = !event.altKey && !event.ctrlKey && !event.metaKey;
      if (isPlain && this.#handleKey(event.key)) event.preventDefault();
    };
    list.onscroll = () => {
      const margin = 60;
      if (list.scrollTop < margin) this.onEdge(-1);
      else if (list.scrollHeight - list.clientHeight - list.scrollTop < margin) this.onEdge(1);
    };
    this.#listenToPointer();
  }

  /** @param {Row[]} rows @param {string} [shownKey] A row to make active, and to scroll to. */
  show(rows, shownKey) {
    this.#rows = rows;
    const { scrollTop } = this.list;
    this.list.replaceChildren(...rows.map((row) => row.element));
    this.list.scrollTop = scrollTop;
    const active = this.#rowWith(shownKey ?? this.#active?.key) ?? rows.at(0);
    if (active && shownKey !== undefined) this.reach(active);
    else if (active) this.#makeActive(active);
  }

  /**
   * Shows rows that overlap the present ones, and keeps those in view still.
   * @param {Row[]} rows
   */
  showInPlace(rows) {
    const { list } = this;
    const top = this.#rows.find((row) => row.element.offsetTop >= list.scrollTop);
    const distance = (top?.element.offsetTop ?? 0) - list.scrollTop;
    this.show(rows);
    const same = this.#rowWith(top?.key);
    if (same) list.scrollTop = same.element.offsetTop - distance;
  }

  /** Makes a row active, and scrolls to it. @param {Row} row */
  reach(row) {
    this.#makeActive(row);
    this.#scrollTo(row);
  }

  /** @param {string | undefined} key */
  #rowWith(key) {
    return this.#rows.find((row) => row.key === key);
  }

  /** While the page plays, a row is replaced before the button comes up, and so gets no click. */
  #listenToPointer() {
    const rowAt = (/** @type {Event} */ { target }) =>
      this.#rows.find((row) => row.element.contains(/** @type {Node} */ (target)));
    const choose = (/** @type {Row | undefined} */ row) => {
      if (!row) return;
      this.#makeActive(this.#rowWith(row.key) ?? row);
      row.activate();
    };
    /** @type {{row: Row | undefined, x: number, y: number} | null} */
    let press = null;
    this.list.onpointerdown = (event) => {
      if (event.button === 0) press = { row: rowAt(event), x: event.clientX, y: event.clientY };
    };
    addEventListener("pointerup", ({ clientX, clientY }) => {
      // A drag selects text.
      if (press && Math.hypot(clientX - press.x, clientY - press.y) < 6) choose(press.row);
      press = null;
    });
    addEventListener("pointercancel", () => (press = null));
    // A screen reader clicks without a pointer.
    this.list.onclick = (event) => event.detail === 0 && choose(rowAt(event));
  }

  /** @param {string} key */
  #handleKey(key) {
    const position = this.#rows.findIndex((row) => row.key === this.#active?.key);
    if (position < 0) return false;
    const row = this.#rows[position];
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: 1e9, Home: -1e9 }[
      key
    ];
    if (step) {
      const reached = this.#rows[clamp(position + step, 0, this.#rows.length - 1)];
      this.reach(reached);
      if (this.followsKeys) reached.activate();
    } else if (key === "Enter" || key === " ") {
      row.activate();
    } else if (key === "ArrowRight" || key === "ArrowLeft") {
      row.unfold?.(key === "ArrowRight");
    } else {
      return false;
    }
    return true;
  }

  /** @param {Row} active */
  #makeActive(active) {
    if (this.#active) Object.assign(this.#active.element, { ariaSelected: null, id: "" });
    Object.assign(active.element, { ariaSelected: "true", id: `${this.list.id}-active` });
    this.#active = active;
    this.list.setAttribute("aria-activedescendant", active.element.id);
  }

  /** Scrolls the list alone. scrollIntoView() would also move the page. @param {Row} row */
  #scrollTo({ element }) {
    const { list } = this;
    const top = element.offsetTop - list.scrollTop;
    if (top >= 0 && top + element.offsetHeight <= list.clientHeight) return;
    list.scrollTop = element.offsetTop - list.clientHeight / 3;
  }
}
