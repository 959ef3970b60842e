// Joins the sides' states at one moment into one tree, and marks what changed and what differs.

import { counted } from "./dom.js";
import { valueAt } from "./state_track.js";

/** @typedef {import("./state_track.js").Field} Field */
/**
 * @typedef {object} StateRow
 * @property {string} key
 * @property {string} name
 * @property {string} path
 * @property {string[]} values For each side.
 * @property {(string | null)[]} before For each side: the value before, if it has changed.
 * @property {boolean} differs
 * @property {boolean} differsAsWhole It counts as one field, as the sides differ in their type.
 * @property {number} changedWithin How many fields have changed, counting this and those below.
 * @property {number} differingWithin
 * @property {StateRow[]} children
 */

/** @param {string} value */
const isContainer = (value) => (value[0] === "{" || value[0] === "[") && /\d$/.test(value);

/** @param {string} value @param {string | null} before */
export function valueText(value, before) {
  if (value === "") return before === null ? "(none)" : "";
  if (!isContainer(value)) return value;
  return counted(Number(value.slice(1)), value[0] === "[" ? "item" : "field");
}

/** Empty if the value has not changed. @param {string} value @param {string | null} before */
export function changeText(value, before) {
  if (before === null) return "";
  return before === "" ? "new" : `${value === "" ? "gone, " : ""}was ${valueText(before, null)}`;
}

/**
 * Whether the page lacks some children of a large list.
 * @param {Field | undefined} field @param {number} sample
 */
function isCut(field, sample) {
  const size = Number(valueAt(field, sample).slice(1));
  return (
    field !== undefined &&
    size > 0 &&
    field.children.filter((child) => valueAt(child, sample) !== "").length < size
  );
}

/**
 * @param {(Field | undefined)[]} roots For each side.
 * @param {number[]} samples For each side.
 * @param {boolean} compares Whether there are two sides, and they are at the same tick.
 * @param {boolean} isPartial Whether large lists may be cut.
 */
export function joinStates(roots, samples, compares, isPartial) {
  /**
   * A field that is missing from a cut list may only have been left out, so that proves nothing.
   * @param {(Field | undefined)[]} fields @param {boolean} mayBeLeftOut
   * @returns {StateRow | null}
   */
  const join = (fields, mayBeLeftOut) => {
    /** @param {string} a @param {string} b */
    const areUnlike = (a, b) => a !== b && !(mayBeLeftOut && (a === "" || b === ""));
    const values = fields.map((field, side) => valueAt(field, samples[side]));
    const before = fields.map((field, side) => {
      const earlier = valueAt(field, samples[side] - 1);
      return samples[side] > 0 && areUnlike(earlier, values[side]) ? earlier : null;
    });
    const hasChanged = before.some((value) => value !== null);
    const any = fields.find((field) => field !== undefined);
    if (!any || (!hasChanged && values.every((value) => value === ""))) return null;

    const differs = compares && areUnlike(values[0], values[1]);
    const isGroup = any.label[0] !== "." && any.label[0] !== "[";
    /** @type {StateRow} */
    const row = {
      key: isGroup ? any.label : any.path,
      name: any.label.replace(/^\./, ""),
      path: any.path,
      values,
      before,
      differs,
      differsAsWhole: differs && !(values.every(isContainer) && values[0][0] === values[1][0]),
      changedWithin: 0,
      differingWithin: 0,
      children: [],
    };
    if (values.some(isContainer)) {
      const lacksChildren =
        mayBeLeftOut ||
        (isPartial &&
          fields.some(
            (field, side) => isCut(field, samples[side]) || isCut(field, samples[side] - 1),
          ));
      for (const children of childrenOf(fields)) {
        const child = join(children, lacksChildren);
        if (child === null) continue;
        row.children.push(child);
        row.changedWithin += child.changedWithin;
        row.differingWithin += child.differingWithin;
      }
    }
    row.changedWithin ||= Number(hasChanged);
    row.differingWithin = row.differsAsWhole ? 1 : row.differingWithin || Number(differs);
    return row;
  };
  return join(roots, false);
}

/** Pairs the sides' children by their labels. @param {(Field | undefined)[]} fields */
function childrenOf(fields) {
  if (fields.length === 1) return fields[0]?.children.map((child) => [child]) ?? [];
  /** @type {Map<string, (Field | undefined)[]>} */
  const pairs = new Map();
  fields.forEach((field, side) => {
    for (const child of field?.children ?? []) {
      const pair = pairs.get(child.label) ?? [undefined, undefined];
      pair[side] = child;
      pairs.set(child.label, pair);
    }
  });
  return pairs.values();
}
