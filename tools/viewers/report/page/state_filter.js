// Picks the fields of a state that the reader asks for.

import { fieldsAtPath } from "./paths.js";
import { changeText, valueText } from "./state_rows.js";

/** @typedef {import("./state_rows.js").StateRow} StateRow */

/** @param {StateRow[]} top @param {string} show Which fields: "", "changed" or "differing". */
export function fieldsToShow(top, show) {
  /** @type {StateRow[]} */
  const found = [];
  const visit = (/** @type {StateRow} */ row) => {
    if (show === "changed" && row.changedWithin === 0) return;
    if (show === "differing" && row.differingWithin === 0) return;
    const isField = row.children.length === 0 || (show === "differing" && row.differsAsWhole);
    if (isField) found.push(row);
    else row.children.forEach(visit);
  };
  top.forEach(visit);
  return found;
}

/**
 * The differing fields as the finding counts them. Unlike the tree, it saw all of a large state,
 * knows that 12.0 is 12, and sees a list's order.
 * @param {StateRow[]} differing @param {FindingRow[]} listed @returns {StateRow[]}
 */
export function asInFinding(differing, listed) {
  const byPath = new Map(differing.map((row) => [row.path, row]));
  return listed.map(
    ([path, ...values]) =>
      byPath.get(path) ?? {
        key: path,
        name: path,
        path,
        values,
        before: [null, null],
        differs: true,
        differsAsWhole: true,
        changedWithin: 0,
        differingWithin: 1,
        children: [],
      },
  );
}

/** @param {StateRow[]} fields @param {import("./search.js").Search} search */
export function fieldsThatMatch(fields, search) {
  if (search.isEmpty) return fields;
  return fields.filter(({ path, values, before }) => {
    const cells = values.map(
      (value, side) => `${valueText(value, before[side])} ${changeText(value, before[side])}`,
    );
    return search.matches(`${path} ${cells.join(" ")}`, () => fieldsAtPath(path, values));
  });
}
