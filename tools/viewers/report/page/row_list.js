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
  /** @type {Row[]} */
  #rows = [];
  #activeKey = "";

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
  }

  /** @param {Row[]} rows @param {string} [shownKey] A row to make active, and to scroll to. */
  show(rows, shownKey) {
    this.#rows = rows;
    for (const row of rows) {
      row.element.onclick = () => {
        this.#makeActive(row);
        // The end of a drag that selects text is a click too.
        if (getSelection()?.isCollapsed !== false) row.activate();
      };
    }
    const { scrollTop } = this.list;
    this.list.replaceChildren(...rows.map((row) => row.element));
    this.list.scrollTop = scrollTop;
    const active = rows.find((row) => row.key === (shownKey ?? this.#activeKey)) ?? rows.at(0);
    if (active) this.#makeActive(active);
    if (active && shownKey !== undefined) this.#scrollTo(active);
  }

  /** @param {string} key */
  #handleKey(key) {
    const position = this.#rows.findIndex((row) => row.key === this.#activeKey);
    if (position < 0) return false;
    const row = this.#rows[position];
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, End: 1e9, Home: -1e9 }[
      key
    ];
    if (step) {
      const reached = this.#rows[clamp(position + step, 0, this.#rows.length - 1)];
      this.#makeActive(reached);
      this.#scrollTo(reached);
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
    this.#activeKey = active.key;
    for (const { element } of this.#rows) {
      element.ariaSelected = String(element === active.element);
      element.id = element === active.element ? `${this.list.id}-active` : "";
    }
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
