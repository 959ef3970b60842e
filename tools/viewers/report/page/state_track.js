import { numberIn } from "./numbers.js";
import { cached, unpack } from "./packing.js";
import { lastUpTo } from "./sorted.js";

/**
 * A field over the samples of one segment. A value is JSON, or `{` or `[` and the number of
 * children, or empty while there is no such field.
 * @typedef {object} Field
 * @property {string} label What it adds to the path, such as `.x` or `[id=17]`, or a group's name.
 * @property {string} path
 * @property {number[]} samples Those in which the value changes.
 * @property {string[]} values
 * @property {Field[]} children
 */

/** @param {Field | undefined} field @param {number} sample */
export const valueAt = (field, sample) => field?.values[lastUpTo(field.samples, sample)] ?? "";

/** One side's states. */
export class StateTrack {
  /** @param {States} states */
  constructor(states) {
    this.states = states;
    this.firsts = states.segments.map((segment) => segment.first);
    this.segment = cached((number) => this.#load(number), 8);
  }

  /** Returns the segment's fields, with the root first. @param {number} number */
  async #load(number) {
    const { first, fields: packed } = this.states.segments[number];
    /** @type {PackedFields} */
    const [parents, labels, steps, values] = await unpack(packed);
    /** @type {Field[]} */
    const fields = [];
    labels.forEach((label, index) => {
      const samples = steps[index];
      for (let change = 0; change < samples.length; ++change) {
        samples[change] += change === 0 ? first : samples[change - 1];
      }
      const parent = fields[index - parents[index]];
      const step = label[0] === "." || label[0] === "[" ? label : "";
      const path = parent?.path ? parent.path + step : step.slice(step[0] === "." ? 1 : 0);
      fields.push({ label, path, samples, values: values[index], children: [] });
      parent?.children.push(fields[index]);
    });
    return fields;
  }

  /** The root of a tree that has `sample` and the one before it. @param {number} sample */
  async rootAt(sample) {
    return (await this.segment(Math.max(lastUpTo(this.firsts, sample - 1), 0)))[0];
  }

  /** A field's value in each sample, as numberIn() gives it. @param {string} path */
  async series(path) {
    /** @type {(string | null)[]} */
    const numbers = this.states.ticks.map(() => null);
    for (const [number, first] of this.firsts.entries()) {
      const field = (await this.segment(number)).find((each) => each.path === path);
      const last = this.firsts[number + 1] ?? numbers.length - 1;
      for (let sample = first; field && sample <= last; ++sample) {
        numbers[sample] = numberIn(valueAt(field, sample));
      }
    }
    return numbers;
  }
}
