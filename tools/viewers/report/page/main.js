import { showChat } from "./chat.js";
import { Clock } from "./clock.js";
import { CommandList } from "./command_list.js";
import { byId, updater } from "./dom.js";
import { showFinding } from "./finding.js";
import { hasPaths } from "./finding_table.js";
import { showGroups } from "./groups.js";
import { showHeading } from "./heading.js";
import { numberIn } from "./numbers.js";
import { unpack } from "./packing.js";
import { showPictures } from "./pictures.js";
import { showPlayers } from "./players.js";
import { showPlot } from "./plot.js";
import { StateTrack } from "./state_track.js";
import { StateTree } from "./state_tree.js";
import { showTimeline } from "./timeline.js";
import { showTransport } from "./transport.js";
import { View } from "./view.js";

async function showPage() {
  /** @type {PageData} */
  const data = JSON.parse(byId("data").textContent ?? "");
  const { replays, sides, finding } = data;
  const labels = replays.map((_, side) => (replays.length > 1 ? sides[side].label : ""));
  const prefixes = labels.map((label) => label && `${label}: `);
  const clocks = await Promise.all(replays.map(Clock.of));
  const view = new View(replays, clocks, finding.tick);
  const tracks = sides.map(({ states }) => states && new StateTrack(states));
  /** @type {OpenTable[]} */
  const tables = await Promise.all(
    finding.tables.map(async (table) => ({ ...table, rows: await unpack(table.rows) })),
  );

  showHeading(replays, labels);
  showGroups(finding.groups, sides);
  showTransport(data, view, prefixes);
  showPlayers(data, labels, view);
  showPictures(data, view);
  const tree = new StateTree(
    data,
    tracks,
    view,
    tables.find(({ sort }) => sort === "fields"),
  );
  const commands = new CommandList(replays, clocks, view, prefixes);
  showFinding(data, tables, view, (table, row, tick) => {
    view.moveTo(tick);
    if (hasPaths(table)) {
      view.set("field", "");
      view.set("show", "");
      view.set("plot", row[0]);
      tree.reveal(row[0]);
      byId("tree").focus();
    } else if (table.sort === "commands") {
      for (const filter of /** @type {const} */ (["source", "kind", "text"])) view.set(filter, "");
      updater(() => commands.showSideWith(row, tick))();
    }
  });
  const leading = tables.find(({ sort, tick }) => sort === "commands" && tick === view.tick);
  if (leading && location.hash === "") await commands.showSideWith(leading.rows[0], view.tick);
  await Promise.all([showTimeline(data, view, prefixes), showChat(replays, labels, view)]);

  const fields = tables.filter(hasPaths).flatMap((table) => table.rows);
  const firstNumber = fields.find((row) =>
    row.slice(1).every((value) => numberIn(value) !== null),
  )?.[0];
  const shownField = view.get("plot") || fields.at(0)?.[0];
  if (shownField) tree.reveal(shownField);
  showPlot(data, tracks, view, firstNumber ?? null);
}

updater(showPage)();
