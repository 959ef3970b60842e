
const { replays, finding } = JSON.parse(byId("data").textContent);
replays.forEach((replay, side) => (replay.prefix = replays.length > 1 ? `${"AB"[side]}: ` : ""));

const cursor = new Cursor(replays);
cursor.onMove(() => (byId("moment").value = describeTick(replays[0], cursor.tick)));
showReplays(replays);
showFinding(finding, cursor);
await Timeline.load(replays, finding.tick, cursor);
await showMaps(replays, cursor);
const commandList = new CommandList(replays, cursor);
cursor.moveTo(finding.tick ?? cursor.first);
await commandList.load();
