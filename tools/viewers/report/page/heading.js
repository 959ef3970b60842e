import { formatTime } from "./clock.js";
import { byId, counted, element, grouped, sideTag } from "./dom.js";

/** Says which files the page is about. @param {Replay[]} replays @param {string[]} labels */
export function showHeading(replays, labels) {
  document.title = `${replays.map((replay) => replay.name).join(" and ")}: replay report`;
  replays.forEach((replay, side) => {
    const parts = [replay.model, counted(replay.ticks, "tick")];
    if (replay.microseconds !== null) parts.push(formatTime(replay.microseconds));
    parts.push(counted(replay.commands, "command"));
    if (replay.rejected > 0) parts.push(`${grouped(replay.rejected)} rejected when recorded`);
    if (!replay.isComplete) parts.push("cut off");
    const facts = [...replay.facts];
    const error = replay.times?.errorMicroseconds;
    if (error) facts.push(["times", `to keep the page small, within ${error / 1000} ms`]);
    byId("replays").append(
      element(
        "details",
        {},
        element(
          "summary",
          {},
          sideTag(labels[side], side),
          element("strong", {}, replay.name),
          " ",
          parts.join(", "),
        ),
        element(
          "dl",
          {},
          ...facts.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
        ),
      ),
    );
  });
}
