
function showReplays(replays) {
  document.title = `${replays.map((replay) => replay.name).join(" and ")}: replay report`;
  for (const replay of replays) {
    const end = secondsAt(replay, replay.firstTick + replay.ticks);
    const time = end === null ? "" : `, ${formatSeconds(end - secondsAt(replay, replay.firstTick))}`;
    const rejected = replay.rejected > 0 ? `, ${replay.rejected.toLocaleString("en")} rejected` : "";
    const facts = [
      ["length", counted(replay.ticks, "tick") + time],
      ["commands", replay.commands.toLocaleString("en") + rejected],
      ...replay.facts,
    ];
    byId("replays").append(element("p", {},
      element("strong", {}, replay.prefix + replay.name),
      ...facts.map(([name, value]) => element("span", {}, element("i", {}, name), ` ${value} `))));
  }
}

function showFinding(finding, cursor) {
  byId("finding").className = finding.tone;
  byId("headline").textContent = finding.headline;
  byId("remarks").textContent = finding.remarks.join(" ");
  byId("show-finding").hidden = finding.tick === null;
  byId("show-finding").onclick = () => cursor.moveTo(finding.tick);

  const rowOf = (tag, cells) =>
    element("tr", {}, ...cells.map((cell) => element(tag, {}, cell === "null" ? "—" : cell)));
  for (const { title, total, rows } of finding.tables) {
    const shown = total > rows.length ? `, the first ${rows.length} shown` : "";
    const table = element("table", {}, rowOf("th", ["", ...finding.headings]),
                          ...rows.map((row) => rowOf("td", row)));
    byId("tables").append(element("details", { open: !byId("tables").hasChildNodes() },
      element("summary", {}, `${title}: ${counted(total, "difference")}${shown}`),
      element("div", {}, table)));
  }
}
