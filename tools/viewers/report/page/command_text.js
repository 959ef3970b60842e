// These work on a command's JSON text. Parsing it would round its large numbers.

const jsonToken = /"(?:[^"\\]|\\.)*"?:?|[{}[\],]|[^{}[\],"\s]+/g;

/** @param {string} quoted */
function unquoted(quoted) {
  return quoted
    .slice(1)
    .replace(/":?$/, "")
    .replace(/\\(["\\/])/g, "$1");
}

/**
 * Writes `{"move":{"unit":3,"run":true,"queue":false}}` as `move (unit 3, run)`. If the kind is
 * given, it is left out: `unit 3, run`. With `whole`, the flags that are off are there too.
 * @param {string} json @param {string} [kind]
 */
export function commandText(json, kind, whole = false) {
  const tokens = json.match(jsonToken) ?? [];
  let next = 0;

  /** @param {number} depth @returns {string} The values up to the closing bracket. */
  const readItems = (depth) => {
    const items = [];
    while (next < tokens.length && tokens[next] !== "}" && tokens[next] !== "]") {
      const item = tokens[next] === "," ? void ++next : readItem(depth);
      if (item) items.push(item);
    }
    ++next;
    return items.join(", ");
  };

  /** @param {number} depth @returns {string} */
  const readItem = (depth) => {
    const key = /^".*":$/s.test(tokens[next]) ? unquoted(tokens[next++]) : null;
    const token = tokens[next++] ?? "";
    const isKind = depth === 1 && key === kind;
    let value = token;
    if (token === "{") {
      value = readItems(depth + 1);
      if (depth === 0 || isKind) return value;
      value = `(${value})`;
    } else if (token === "[") {
      value = `[${readItems(depth + 1)}]`;
    } else if (token.startsWith('"')) {
      const text = unquoted(token);
      if (depth === 1 && key === "type" && text === kind) return "";
      if (depth === 1 && key === "type" && kind === undefined) return text;
      value = /^(?!(true|false|null)$)[a-z_][\w/-]*$/i.test(text) ? text : `“${text}”`;
    }
    if (key === null) return value;
    if ((token === "false" && !whole) || (token === "null" && isKind)) return "";
    return token === "true" && !whole ? key : `${key} ${value}`;
  };

  return readItem(0);
}

/**
 * Each plain value with the name that it stands under. The elements of a list have the list's name.
 * @param {string} json @param {string} [name] That of the whole.
 * @returns {import("./search.js").NamedValue[]}
 */
export function fieldsIn(json, name = "") {
  /** @type {import("./search.js").NamedValue[]} */
  const fields = [];
  const names = [name];
  for (const token of json.match(jsonToken) ?? []) {
    const last = names.length - 1;
    if (token === "{" || token === "[") names.push(names[last]);
    else if (token === "}" || token === "]") names.length = Math.max(last, 1);
    else if (/^".*":$/s.test(token)) names[last] = unquoted(token);
    else if (token !== ",") fields.push([names[last], token[0] === '"' ? unquoted(token) : token]);
  }
  return fields;
}
