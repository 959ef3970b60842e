import { byId, counted, element, sideTag } from "./dom.js";

/**
 * Says which files of a match agree, and where each other group parts from them.
 * @param {Group[]} groups @param {Side[]} sides
 */
export function showGroups(groups, sides) {
  for (const { label, verdict, files } of groups) {
    const side = sides.findIndex((each) => each.label === label);
    const names = files.map(([name]) => element("bdi", {}, name));
    const summary = element(
      "summary",
      {},
      sideTag(label, side),
      `${counted(files.length, "file")}: `,
      ...names.flatMap((name, position) => (position === 0 ? [name] : [", ", name])),
    );
    const details = files.flatMap(([name, about]) => [
      element("dt", {}, name),
      element("dd", {}, about),
    ]);
    byId("groups").append(
      element("details", {}, summary, element("dl", {}, ...details)),
      element("p", { hidden: verdict === "" }, verdict),
    );
  }
}
