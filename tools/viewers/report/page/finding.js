import { showCode } from "./code_places.js";
import { commandText } from "./command_text.js";
import { byId, counted } from "./dom.js";
import { findingTable } from "./finding_table.js";

/** @param {string} command */
function showCommandLine(command) {
  const [line, button] = [byId("command-line"), byId("copy")];
  byId("reproduce").hidden = command === "";
  line.textContent = command;
  button.onclick = async () => {
    getSelection()?.selectAllChildren(line);
    // Where the clipboard is not allowed, the selection lets the reader copy it.
    const isCopied = await navigator.clipboard?.writeText(command).then(
      () => true,
      () => false,
    );
    button.textContent = isCopied ? "Copied" : "Selected";
  };
  button.onblur = () => (button.textContent = "Copy");
}

/**
 * States what happened.
 * @param {PageData} data @param {OpenTable[]} tables @param {import("./view.js").View} view
 * @param {import("./finding_table.js").ShowRow} showRow
 */
export function showFinding({ finding, sides, replays }, tables, view, showRow) {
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

  showCommandLine(finding.reproduce);
  for (const [position, table] of tables.entries()) {
    const shown = findingTable(table, sides, clock, showRow);
    shown.open = position === 0 || table.sort === "fields";
    byId(table.sort === "suspects" ? "guesses" : "tables").append(shown);
  }
}
