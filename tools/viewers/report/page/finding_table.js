import { commandText, fieldsIn } from "./command_text.js";
import { breakable, counted, element, grouped, sideTag } from "./dom.js";
import { breakablePath, fieldsAtPath } from "./paths.js";
import { Search } from "./search.js";

/** @typedef {(table: OpenTable, row: FindingRow, tick: number) => void} ShowRow */

/** A table starts short, so that it does not push the rest of the page away. */
const rowsAtFirst = 5;

/** @param {OpenTable} table */
export const hasPaths = ({ sort }) => sort === "fields" || sort === "suspects";

/**
 * Makes a table's buttons one stop for the Tab key. The arrow keys move among them.
 * @param {HTMLElement} body
 */
function joinTabStops(body) {
  const buttons = [...body.querySelectorAll("button")];
  buttons.forEach((button, position) => {
    button.tabIndex = position === 0 ? 0 : -1;
    button.onfocus = () => buttons.forEach((each) => (each.tabIndex = each === button ? 0 : -1));
    button.onkeydown = (event) => {
      const last = buttons.length - 1;
      const next = { ArrowDown: position + 1, ArrowUp: position - 1, Home: 0, End: last }[
        event.key
      ];
      if (next === undefined) return;
      event.preventDefault();
      buttons[next]?.focus();
    };
  });
}

/**
 * One of the finding's tables, with its filter.
 * @param {OpenTable} table @param {Side[]} sides @param {import("./clock.js").Clock} clock
 * @param {ShowRow} showRow
 */
export function findingTable(table, sides, clock, showRow) {
  const { rows } = table;
  const isOfSides = table.sort !== "suspects" && sides.length === 2;
  const headings = isOfSides
    ? sides.map(({ label }, side) => sideTag(label, side))
    : table.sort === "suspects"
      ? ["Before", "After"]
      : ["Recorded", "Now"];

  const wording = (/** @type {string} */ value) =>
    value === ""
      ? "(none)"
      : table.sort === "commands"
        ? commandText(value, undefined, true)
        : value;
  const shownTexts = rows.map(([place, ...values]) => [place, ...values.map(wording)].join(" "));

  /** @param {FindingRow} row */
  const tickOf = ([place]) =>
    hasPaths(table) ? table.tick : clock.parse(place.match(/^tick -?\d+/)?.[0] ?? "");

  /** @param {FindingRow} row */
  const fieldsOf = (row) => {
    const [place, ...values] = row;
    if (table.sort !== "commands") return fieldsAtPath(place, values);
    return [...fieldsIn(String(tickOf(row)), "tick"), ...values.flatMap((json) => fieldsIn(json))];
  };

  /** @param {FindingRow} row */
  const rowOf = (row) => {
    const [place, ...values] = row;
    const tick = tickOf(row);
    const name = breakablePath(place);
    return element(
      "tr",
      {},
      element(
        "th",
        { scope: "row" },
        ...(tick === null
          ? name
          : [
              element(
                "button",
                { className: "link", onclick: () => showRow(table, row, tick) },
                ...name,
              ),
            ]),
      ),
      ...values.map((value, side) =>
        element(
          "td",
          { className: isOfSides ? `side${side}` : "" },
          ...breakable(wording(value).split(/(?<=,|":)/)),
        ),
      ),
    );
  };

  const body = element("tbody", {});
  const filter = element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter" });
  const more = element("button", {});
  const found = element("output", { className: "hint" });
  let showsAll = false;
  const fill = () => {
    const search = new Search(filter.value);
    const matches = search.isEmpty
      ? rows
      : rows.filter((row, index) => search.matches(shownTexts[index], () => fieldsOf(row)));
    body.replaceChildren(...(showsAll ? matches : matches.slice(0, rowsAtFirst)).map(rowOf));
    joinTabStops(body);
    more.hidden = matches.length <= rowsAtFirst;
    more.textContent = showsAll
      ? `Show the first ${rowsAtFirst}`
      : `Show all ${grouped(matches.length)}`;
    found.value = search.isEmpty ? "" : `${counted(matches.length, "row")} found`;
  };
  filter.oninput = fill;
  more.onclick = () => {
    showsAll = !showsAll;
    fill();
  };
  fill();

  const when =
    table.tick === null
      ? ""
      : `, ${table.sort === "commands" ? "from" : "at"} ${clock.describe(table.tick)}`;
  const rest =
    hasPaths(table) && !sides.some((side) => side.states?.isPartial)
      ? " The state below marks the others."
      : "";
  const head = element("tr", {}, element("td", {}));
  for (const heading of headings) head.append(element("th", {}, heading));
  const grid = element("table", {}, element("thead", {}, head), body);
  return element(
    "details",
    { className: table.sort },
    element("summary", {}, `${table.title}${when}: ${grouped(table.total)}`),
    element("div", { className: "bar", hidden: rows.length <= rowsAtFirst }, filter, more, found),
    element("div", { className: "rows" }, grid),
    element(
      "p",
      { className: "hint", hidden: table.total <= rows.length },
      `The first ${grouped(rows.length)} are listed.${rest}`,
    ),
  );
}
