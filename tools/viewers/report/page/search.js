// The one rule by which every search box matches.

/** @typedef {[name: string, value: string]} NamedValue */

const numberWord = /^-?\d+(\.\d*)?$/;

/** @param {string} word */
const isFlagWord = (word) => word === "true" || word === "false";

/**
 * So that text can be pasted from the page, the marks around words do not count.
 * @param {string} query
 */
function wordsOfQuery(query) {
  return query
    .toLowerCase()
    .split(/\s+/)
    .map((word) => word.replace(/^[("“]+|[)"”,:;]+$/g, "").replace(/^\[?([\w.-]+)\]?$/, "$1"))
    .flatMap((word) => word.match(/^([a-z_]\w*)[=:](.+)$/)?.slice(1) ?? word)
    .filter((word) => word !== "");
}

/**
 * A word may be any part of a text. A number must be whole, so that 3 finds neither p3 nor 30. The
 * start of a fraction or of a long number will do.
 * @param {string} word @returns {(text: string) => boolean}
 */
function finderOf(word) {
  if (!numberWord.test(word)) return (text) => text.includes(word);
  const end = word.includes(".") || word.length > 6 ? "" : "(?!\\d|:\\d|\\.\\d*[1-9])";
  const pattern = new RegExp(`(?<![\\w-]|\\d[.:])${word.replace(".", "\\.")}${end}`);
  return (text) => pattern.test(text);
}

/**
 * Every word must be in the text that is shown. A field's name and the word after it are a pair.
 */
export class Search {
  /** @param {string} query */
  constructor(query) {
    this.words = wordsOfQuery(query);
    this.finders = this.words.map(finderOf);
    this.isEmpty = this.words.length === 0;
  }

  /**
   * @param {string} shown
   * @param {() => NamedValue[]} readFields The fields in it. It is called only if they matter.
   */
  matches(shown, readFields) {
    const { words, finders } = this;
    const text = shown.toLowerCase();
    const found = finders.map((finds) => finds(text));
    // A list shows a flag as its name alone, or not at all.
    const mayBeHidden = (/** @type {number} */ at) =>
      isFlagWord(words[at]) || isFlagWord(words[at + 1]);
    if (!found.every((isFound, at) => isFound || mayBeHidden(at))) return false;
    if (words.length === 1) return found[0];

    const fields = readFields().map((field) => field.map((part) => part.toLowerCase()));
    for (let at = 0; at < words.length; ++at) {
      const isPair = at + 1 < words.length ? this.#matchesPair(at, fields) : null;
      if (!(isPair ?? found[at])) return false;
      if (isPair) ++at;
    }
    return true;
  }

  /**
   * Null if the word at `at` and the next are no name and value here.
   * @param {number} at @param {string[][]} fields
   */
  #matchesPair(at, fields) {
    const [word, next] = [this.words[at], this.words[at + 1]];
    const isLiteral = numberWord.test(next) || isFlagWord(next);
    let named = fields.filter(([name]) => name === word);
    if (named.length === 0 && isLiteral && !numberWord.test(word))
      named = fields.filter(([name]) => name.includes(word));
    if (named.length === 0) return null;
    const holdsNext = (/** @type {string[]} */ [, value]) => this.finders[at + 1](value);
    if (named.some(holdsNext)) return true;
    return isLiteral || fields.some(holdsNext) ? false : null;
  }
}
