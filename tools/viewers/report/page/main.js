import { Clock } from "./clock.js";
import { CommandList } from "./command_list.js";
import { byId, updater } from "./dom.js";
import { showFinding } from "./finding.js";
import { showGroups } from "./groups.js";
import { showHeading } from "./heading.js";
import { showPictures } from "./pictures.js";
import { showChat, showPlayers } from "./players.js";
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

  showHeading(replays, labels);
  showGroups(finding.groups, sides);
  showTransport(data, view, prefixes);
  showPlayers(replays, labels);
  showPictures(data, view);
  const tree = new StateTree(data, tracks, view);
  new CommandList(replays, clocks, view, prefixes);
  const showField = (/** @type {string} */ path) => {
    view.set("field", "");
    view.set("show", "");
    view.set("plot", path);
    tree.reveal(path);
    byId("tree").focus();
  };
  const [fields] = await Promise.all([
    showFinding(data, view, showField),
    showTimeline(data, view, prefixes),
    showChat(replays, clocks, labels, view),
  ]);
  const firstNumber = fields.find((row) => row.slice(1).every((value) => /^-?\d/.test(value)))?.[0];
  const shownField = view.get("plot") || fields.at(0)?.[0];
  if (shownField) tree.reveal(shownField);
  showPlot(data, tracks, view, firstNumber ?? null);
}

updater(showPage)();
