import { showCode } from "./code_places.js";
import { commandText } from "./command_text.js";
import { byId, counted, element, grouped, sideTag } from "./dom.js";
import { unpack } from "./packing.js";

/** @typedef {import("./view.js").View} View */

/**
 * A command that only one side has is in that side's list.
 * @param {string[]} commands On each side. @param {View} view
 */
function showSideWith([a, b], view) {
  if (a === "null" || b === "null") view.set("side", a === "null" ? "B" : "");
}

/**
 * @param {FindingTable} table @param {FindingRow[]} rows @param {Side[]} sides @param {View} view
 * @param {(path: string) => void} showField
 */
function findingTable(table, rows, sides, view, showField) {
  const hasPaths = table.sort === "fields" || table.sort === "suspects";
  const isOfSides = table.sort !== "suspects" && sides.length === 2;
  const headings = isOfSides
    ? sides.map(({ label }, side) => sideTag(label, side))
    : table.sort === "suspects"
      ? ["Before", "After"]
      : ["Recorded", "Now"];

  const wording = (/** @type {string} */ value) =>
    value === "null"
      ? "(none)"
      : table.sort === "commands"
        ? commandText(value, undefined, true)
        : value;
  const shownTexts = rows.map(([place, ...values]) =>
    [place, ...values.map(wording)].join(" ").toLowerCase(),
  );

  /** @param {FindingRow} row */
  const rowOf = ([place, ...values]) => {
    const tick = hasPaths ? table.tick : view.clock.parse(place.match(/^tick -?\d+/)?.[0] ?? "");
    const onclick = () => {
      if (tick !== null) view.moveTo(tick);
      if (hasPaths) showField(place);
      if (table.sort === "commands") showSideWith(values, view);
    };
    return element(
      "tr",
      {},
      element(
        "th",
        { scope: "row" },
        tick === null ? place : element("button", { className: "link", onclick }, place),
      ),
      ...values.map((value, side) =>
        element("td", { className: isOfSides ? `side${side}` : "" }, wording(value)),
      ),
    );
  };

  const body = element("tbody", {});
  const filter = element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter" });
  const more = element("button", {});
  const found = element("output", { className: "hint" });
  // Few rows at first, so that the Tab key soon gets past the table.
  let most = 5;
  const fill = () => {
    const wanted = filter.value.trim().toLowerCase();
    const matches = rows.filter((_, index) => shownTexts[index].includes(wanted));
    body.replaceChildren(...matches.slice(0, most).map(rowOf));
    more.hidden = matches.length <= 5;
    more.textContent = most === 5 ? `Show all ${grouped(matches.length)}` : "Show the first 5";
    found.value = wanted === "" ? "" : `${counted(matches.length, "row")} found`;
  };
  filter.oninput = fill;
  more.onclick = () => {
    most = most === 5 ? Infinity : 5;
    fill();
  };
  fill();

  const when =
    table.tick === null
      ? ""
      : `, ${table.sort === "commands" ? "from" : "at"} ${view.clock.describe(table.tick)}`;
  const rest =
    hasPaths && !sides.some((side) => side.states?.isPartial)
      ? " The state below marks the others."
      : "";
  const head = element("tr", {}, element("td", {}));
  for (const heading of headings) head.append(element("th", {}, heading));
  const grid = element("table", {}, element("thead", {}, head), body);
  return element(
    "details",
    { className: table.sort },
    element("summary", {}, `${table.title}${when}: ${grouped(table.total)}`),
    element("div", { className: "bar", hidden: rows.length <= 5 }, filter, more, found),
    element("div", { className: "rows" }, grid),
    element(
      "p",
      { className: "hint", hidden: table.total <= rows.length },
      `The first ${grouped(rows.length)} are listed.${rest}`,
    ),
  );
}

/**
 * States what happened. Returns the rows that name a field of the state.
 * @param {PageData} data @param {View} view @param {(path: string) => void} showField
 */
export async function showFinding({ finding, sides, replays }, view, showField) {
  const { clock } = view;
  byId("finding").className = finding.tone;
  // The headline may hold a file's name, which may look like a tick too.
  const tickInHeadline = /tick (-?\d+)(?=$|, and| or before$)/g;
  byId("headline").textContent = finding.headline.replace(tickInHeadline, (_, tick) =>
    clock.describe(Number(tick)),
  );
  byId("show-finding").hidden = finding.tick === null;
  byId("show-finding").onclick = () => view.moveTo(view.openingTick);

  const cuts = replays
    .filter((replay) => !replay.isComplete)
    .map(({ name, firstTick, ticks, firstPredicted }) => {
      const end = firstTick + ticks;
      const predicted = end - (firstPredicted ?? end);
      const rest = predicted > 0 ? ` and ${counted(predicted, "predicted tick")}` : "";
      return `${name} is cut off after ${clock.describe(end - predicted - 1)}${rest}.`;
    });
  showCode(finding, sides);
  // How a game crashed is the first part of that answer.
  if (finding.leads.length === 0) byId("code").before(byId("remarks"));
  byId("remarks").textContent = [...cuts, ...finding.remarks].join(" ");
  byId("culprits").hidden = finding.commands.length === 0;
  byId("culprits").textContent =
    // A check keeps only a few.
    (finding.commands.length < 8 ? "In that tick: " : "The last commands of that tick: ") +
    finding.commands.map(([source, json]) => `${source} sent ${commandText(json)}`).join("; ");

  const commandLine = byId("command-line");
  byId("reproduce").hidden = finding.reproduce === "";
  commandLine.textContent = finding.reproduce;
  byId("copy").onclick = async () => {
    getSelection()?.selectAllChildren(commandLine);
    // Where the clipboard is not allowed, the selection lets the reader copy it.
    const isCopied = await navigator.clipboard?.writeText(finding.reproduce).then(
      () => true,
      () => false,
    );
    byId("copy").textContent = isCopied ? "Copied" : "Selected";
  };

  /** @type {FindingRow[]} */
  const fields = [];
  for (const [position, table] of finding.tables.entries()) {
    /** @type {FindingRow[]} */
    const rows = await unpack(table.rows);
    const shown = findingTable(table, rows, sides, view, showField);
    shown.open = position === 0 || table.sort === "fields";
    if (position === 0 && table.sort === "commands" && location.hash === "")
      showSideWith(rows[0].slice(1), view);
    byId(table.sort === "suspects" ? "guesses" : "tables").append(shown);
    if (table.sort === "fields" || table.sort === "suspects") fields.push(...rows);
  }
  return fields;
}
