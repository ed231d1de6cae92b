/** The folders of `src/`, lowest first. A folder may import only from those before it. */
const LAYERS = [
  "base",
  "store",
  "trust",
  "review",
  "evidence",
  "runners",
  "kinds",
  "sources",
  "agents",
  "upkeep",
  "interop",
  "teams",
  "doors",
];

/** The same rule, inside the folders whose parts build on each other. */
const PARTS = {
  store: ["log", "engines", "ledger", "views", "workspace"],
  kinds: ["code", "documents", "records", "facts"],
};

const restrict = (files, pattern) => ({
  files: [files],
  rules: { "no-restricted-imports": ["error", { patterns: [pattern] }] },
});

const after = (order, name) => order.slice(order.indexOf(name) + 1);

const barring = (folder, barred) =>
  restrict(`src/${folder}/**/*.ts`, {
    regex: `^(\\.\\./)+(${[...barred, "web"].join("|")})/`,
    message: "Imports point down only: see LAYERS in oxlint.config.js.",
  });

const layerRules = LAYERS.flatMap((layer) => {
  const [above, parts = []] = [after(LAYERS, layer), PARTS[layer]];
  const ofParts = parts.map((part) =>
    barring(`${layer}/${part}`, [...after(parts, part), ...above]),
  );
  return [barring(layer, above), ...ofParts];
});

export default {
  plugins: ["typescript", "unicorn", "oxc", "import", "react", "jsx-a11y"],
  categories: { correctness: "error" },
  rules: {
    eqeqeq: "error",
    "no-unused-vars": [
      "error",
      { ignoreRestSiblings: true, varsIgnorePattern: "^_", argsIgnorePattern: "^_" },
    ],
    "import/no-cycle": ["error", { ignoreTypes: false }],
    "typescript/no-explicit-any": "error",
    "typescript/no-non-null-assertion": "error",
    "react/no-danger": "error",
    // An icon is an <svg role="img">, and a diff is no <fieldset>. axe checks the real pages.
    "jsx-a11y/prefer-tag-over-role": "off",
    // It concerns the React Compiler, which the build does not use.
    "react/incompatible-library": "off",
    // A region that scrolls must be reachable by keyboard, which axe insists on.
    "jsx-a11y/no-noninteractive-tabindex": "off",
    "react/rules-of-hooks": "error",
  },
  overrides: [
    ...layerRules,
    // Plain JavaScript has no declared types for these rules to go by.
    {
      files: ["**/*.{js,cjs,mjs}"],
      rules: {
        "typescript/unbound-method": "off",
        "typescript/restrict-template-expressions": "off",
        "typescript/require-array-sort-compare": "off",
      },
    },
    restrict("web/**/*.{ts,tsx}", {
      // Except pure functions on text, which the terminal and the pages must apply alike.
      group: [
        "**/src/**",
        "!**/src/base",
        "!**/src/base/hidden.ts",
        "!**/src/base/text.ts",
        ...["order", "whitespace", "notebook"].map((name) => `!**/src/kinds/code/brief/${name}.ts`),
      ],
      allowTypeImports: true,
      message: "The pages talk to the HTTP API alone; import only types from src/.",
    }),
  ],
};
