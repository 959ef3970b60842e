import { byId, element, grouped, sideTag } from "./dom.js";

/**
 * The totals of each source. A side that played the replay anew adds what its game rejected.
 * @param {PageData} data @param {string[]} labels @param {import("./view.js").View} view
 */
export function showPlayers({ replays, sides }, labels, view) {
  byId("players").hidden = replays.every(({ sources }) => sources.length === 0);
  byId("players-note").textContent = replays.find((each) => each.sourcesNote)?.sourcesNote ?? "";
  const runs = sides.flatMap(({ label, rejections }) => {
    if (rejections === null) return [];
    const who = label === "" || label === "Now" ? "now" : `by ${label.toLowerCase()}`;
    const end = rejections.lastTick < view.last ? `, up to tick ${rejections.lastTick}` : "";
    return [{ heading: `Rejected ${who}${end}`, counts: rejections.bySource }];
  });
  byId("totals-head").append(...runs.map(({ heading }) => element("th", {}, heading)));

  replays.forEach(({ sources, microseconds }, side) => {
    const busiestFirst = [...sources.entries()].sort(([, a], [, b]) => b.commands - a.commands);
    byId("totals").append(
      ...busiestFirst.map(([number, { name, about, commands, rejected }]) =>
        element(
          "tr",
          {},
          element(
            "th",
            { scope: "row" },
            sideTag(labels[side], side),
            element("span", {}, name),
            " ",
            element("small", {}, about),
          ),
          element("td", {}, grouped(commands)),
          element("td", {}, microseconds ? (commands / (microseconds / 60e6)).toFixed(1) : "–"),
          element("td", {}, grouped(rejected)),
          ...runs.map(({ counts }) => element("td", {}, grouped(counts[number] ?? 0))),
        ),
      ),
    );
  });
}
