module.exports = [
  require("@eslint/js").configs.recommended,
  {
    languageOptions: { sourceType: "module", globals: require("globals").browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "max-len": ["error", 100],
      // Text from a replay must never become markup.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
  {
    files: ["libreplay/bindings/js/**", "tests/bindings/js/**", "tools/bench/**"],
    languageOptions: { globals: require("globals").nodeBuiltin },
  },
];
