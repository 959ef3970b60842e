import { byId, counted, element, grouped, sideTag } from "./dom.js";
import { unpack } from "./packing.js";
import { RowList } from "./row_list.js";
import { countBefore } from "./sorted.js";

/** The totals of each source. @param {Replay[]} replays @param {string[]} labels */
export function showPlayers(replays, labels) {
  byId("players").hidden = replays.every(({ sources }) => sources.length === 0);
  replays.forEach(({ sources, microseconds }, side) => {
    const busiestFirst = sources.toSorted((a, b) => b.commands - a.commands);
    byId("totals").append(
      ...busiestFirst.map(({ name, about, commands, rejected }) =>
        element(
          "tr",
          {},
          element(
            "th",
            { scope: "row" },
            sideTag(labels[side], side),
            element("span", {}, name),
            element("small", {}, about),
          ),
          element("td", {}, grouped(commands)),
          element("td", {}, microseconds ? (commands / (microseconds / 60e6)).toFixed(1) : "–"),
          element("td", {}, grouped(rejected)),
        ),
      ),
    );
  });
}

/**
 * What the players said. The last line up to the cursor is marked.
 * @param {Replay[]} replays @param {import("./clock.js").Clock[]} clocks @param {string[]} labels
 * @param {import("./view.js").View} view
 */
export async function showChat(replays, clocks, labels, view) {
  /** @type {ChatLine[][]} */
  const all = await Promise.all(replays.map(({ chat }) => (chat ? unpack(chat.lines) : [])));
  const lines = all
    .flatMap((each, side) => each.map(([tick, source, text]) => ({ tick, source, text, side })))
    .sort((a, b) => a.tick - b.tick);
  if (lines.length === 0) return;
  const total = replays.reduce((sum, { chat }) => sum + (chat?.count ?? 0), 0);
  byId("chat").hidden = false;
  byId("chat-count").textContent =
    (lines.length < total ? `The first ${grouped(lines.length)} of ` : "") + counted(total, "line");

  const list = new RowList(byId("chat-lines"), true);
  const reach = 50;
  let chosen = -1;
  let shown = NaN;
  view.watch(["tick"], () => {
    const latest =
      lines[chosen]?.tick === view.tick
        ? chosen
        : countBefore(lines.length, (line) => lines[line].tick <= view.tick) - 1;
    if (latest === shown) return;
    shown = latest;
    const from = Math.max(Math.min(latest - reach, lines.length - 2 * reach), 0);
    list.show(
      lines.slice(from, from + 2 * reach).map(({ tick, source, text, side }, index) => ({
        key: String(from + index),
        element: element(
          "div",
          { className: from + index === latest ? "said now" : "said", role: "option" },
          element("span", { className: "time" }, clocks[side].timeOf(tick) || `tick ${tick}`),
          " ",
          sideTag(labels[side], side),
          element("b", {}, source),
          `: ${text}`,
        ),
        activate() {
          chosen = from + index;
          view.moveTo(tick);
        },
      })),
      String(Math.max(latest, 0)),
    );
  });
}
