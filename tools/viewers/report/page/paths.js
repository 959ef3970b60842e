// Paths of fields, as `diff` prints them: `workers[id=17].x` or `files["a.txt"]`.

import { fieldsIn } from "./command_text.js";
import { breakable } from "./dom.js";

const pathStep = /\[(?:id=)?"(?:[^"\\]|\\.)*"\]|\[[^\]]*\]?|\.?[^.[]+|\./g;

/**
 * The path, for a column that may be too narrow for it. It then breaks between its steps.
 * @param {string} path
 */
export const breakablePath = (path) => breakable(path.match(pathStep) ?? []);

/**
 * What a search can pair in a row: the ids on the path, and its last name with each value.
 * @param {string} path @param {string[]} values As JSON.
 * @returns {import("./search.js").NamedValue[]}
 */
export function fieldsAtPath(path, values) {
  const steps = path.match(pathStep) ?? [];
  const name = steps.findLast((step) => /^(\["|[^[])/.test(step))?.replace(/^\.|^\["|"\]$/g, "");
  return [
    ...steps
      .filter((step) => step.startsWith("[id="))
      .flatMap((step) => fieldsIn(step.slice(4, -1), "id")),
    ...values.flatMap((value) => fieldsIn(value, name)),
  ];
}
