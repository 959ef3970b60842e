const fs = require("node:fs");

// The page's scripts are joined into one, so each sees what the others declare.
const page = `${__dirname}/page`;
const shared = fs
  .readdirSync(page)
  .filter((name) => name.endsWith(".js"))
  .map((name) => fs.readFileSync(`${page}/${name}`, "utf8"))
  .flatMap((text) => [...text.matchAll(/^(?:async )?(?:const|let|function|class) (\w+)/gm)])
  .map((match) => [match[1], "writable"]);

module.exports = [
  require("@eslint/js").configs.recommended,
  {
    languageOptions: {
      sourceType: "script",
      globals: { ...require("globals").browser, ...Object.fromEntries(shared) },
    },
    rules: {
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-unused-vars": ["error", { vars: "local" }],
    },
  },
  { files: ["**/main.js"], languageOptions: { sourceType: "module" } },
];
