import { byId, counted, element, grouped, sideTag } from "./dom.js";
import { unpack } from "./packing.js";
import { RowList } from "./row_list.js";
import { countBefore } from "./sorted.js";

/**
 * What the players said. The last line up to the cursor is marked.
 * @param {Replay[]} replays @param {string[]} labels @param {import("./view.js").View} view
 */
export async function showChat(replays, labels, view) {
  /** @type {ChatLine[][]} */
  const all = await Promise.all(replays.map(({ chat }) => (chat ? unpack(chat.lines) : [])));
  const lines = all
    .flatMap((each, side) => each.map(([tick, source, text]) => ({ tick, source, text, side })))
    .sort((a, b) => a.tick - b.tick);
  if (lines.length === 0) return;
  const total = replays.reduce((sum, { chat }) => sum + (chat?.count ?? 0), 0);
  byId("chat").hidden = false;
  byId("chat-count").textContent =
    lines.length < total
      ? `The first ${grouped(lines.length)} of ${counted(total, "line")}. ` +
        "`replay inspect --commands` lists all."
      : counted(total, "line");

  let chosen = -1;
  const rows = lines.map(({ tick, source, text, side }, position) => {
    // No tick stands beside the time here, so the time is shown only if it leads to the tick.
    const time = view.clocks[side].timeOf(tick);
    const isExact = !time.startsWith("~") && view.clock.parse(time) === tick;
    return {
      key: String(position),
      element: element(
        "div",
        { className: "said", role: "option" },
        element("span", { className: "time" }, isExact ? time : `tick ${tick}`),
        " ",
        labels[side] && sideTag(labels[side], side),
        element("b", {}, source),
        `: ${text}`,
      ),
      activate() {
        chosen = position;
        view.moveTo(tick);
      },
    };
  });
  const list = new RowList(byId("chat-lines"), true);
  list.show(rows);
  let marked = -1;
  view.watch(["tick"], () => {
    const latest =
      lines[chosen]?.tick === view.tick
        ? chosen
        : countBefore(lines.length, (line) => lines[line].tick <= view.tick) - 1;
    if (latest === marked) return;
    rows[marked]?.element.classList.remove("now");
    rows[latest]?.element.classList.add("now");
    marked = latest;
    list.reach(rows[Math.max(latest, 0)]);
  });
}
