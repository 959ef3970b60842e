import { byId, element, sideTag } from "./dom.js";

/** @param {Frame} frame */
function frameText([place, inFunction]) {
  return [place, inFunction].filter((part) => part !== "").join(" in ") || "an unknown place";
}

/** @param {Frame[]} stack */
function stackList(stack) {
  const frames = stack.map((frame) => element("li", {}, frameText(frame)));
  return element("ol", { className: "stack", ariaLabel: "Stack, innermost first" }, ...frames);
}

/** @param {Lead} lead @param {Side[]} sides */
function valueTable({ isWriter, values }, sides) {
  const headings = isWriter
    ? ["Before", "After"]
    : sides.map(({ label }, side) => sideTag(label, side));
  const head = element("tr", {}, element("td", {}));
  for (const heading of headings) head.append(element("th", {}, heading));
  const rows = values.map(([name, ...both]) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, name || "a value"),
      ...both.map((value, side) =>
        element("td", { className: isWriter ? "" : `side${side}` }, value || "(none)"),
      ),
    ),
  );
  return element(
    "table",
    { hidden: values.length === 0 },
    element("thead", {}, head),
    element("tbody", {}, ...rows),
  );
}

/** @param {Lead} lead @param {Side[]} sides @param {boolean} open */
function leadDetails(lead, sides, open) {
  return element(
    "details",
    { className: "lead", open },
    element(
      "summary",
      {},
      element("b", {}, frameText(lead.stack[0])),
      element("mark", { hidden: !lead.isChanged }, "changed"),
      lead.isWriter ? "" : `: ${lead.why}`,
    ),
    element(
      "div",
      {},
      element("pre", { className: "source", hidden: lead.source === "" }, lead.source),
      valueTable(lead, sides),
      lead.stack.length > 1 ? stackList(lead.stack) : "",
    ),
  );
}

/**
 * Shows where in the game's code it goes wrong: the leads, or a crash's stack and last output.
 * @param {Finding} finding @param {Side[]} sides
 */
export function showCode({ leads, stack, log }, sides) {
  /** @param {string} title @param {Node[]} parts */
  const add = (title, ...parts) => byId("code").append(element("h2", {}, title), ...parts);
  if (leads.length > 0) {
    add(
      leads[0].isWriter ? "Written in that tick by" : "Leads, the likeliest first",
      ...leads.map((lead, rank) => leadDetails(lead, sides, rank === 0)),
    );
  }
  if (stack.length > 0) add("Stack, innermost first", stackList(stack));
  if (log.length > 0)
    add("The game's last output", element("pre", { className: "log" }, log.join("\n")));
}
