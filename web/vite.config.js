import { defineConfig } from "vite";
import { languages } from "./code/languages.ts";

const grammars = languages.map((name) => `"${name}": () => import("@shikijs/langs/${name}")`);

/** The diff library can load hundreds of grammars and themes, and WebAssembly. We ship a few grammars. */
const UNUSED =
  /^(shiki\/(langs|wasm|engine\/oniguruma)|@pierre\/(theming\/themes|highlights\/themes\/loader)|\.\/(backends\/highlights|highlights-\w{8})\.js)$/;

const trimHighlighter = (bundled) => ({
  name: "trim-highlighter",
  enforce: "pre",
  resolveId: { filter: { id: UNUSED }, handler: () => "\0highlighter" },
  load: {
    filter: { id: /^\0highlighter$/ },
    handler: () => `export const bundledLanguages = { ${bundled.join(", ")} };`,
  },
});

/** The diff library loads locale data as it starts, only to count lines in English. */
const countInEnglish = {
  name: "count-in-english",
  transform: {
    filter: { id: /@pierre.diffs.dist.i18n.I18n\.js$/ },
    handler: (code) =>
      `import { formatNumber } from "/ui/format.ts";\n${code}`
        .replace('new Intl.NumberFormat("en")', "{ format: formatNumber }")
        .replace("new Intl.PluralRules(locale)", '{ select: (n) => (n === 1 ? "one" : "other") }'),
  },
};

/**
 * From loopback a request costs more than its bytes do, so all but the editor and the grammars
 * loads at once, in a few files that the browser can parse side by side.
 */
const STARTING_CHUNKS = [
  { name: "main", tags: ["$initial"] },
  { name: "react", test: /node_modules.(react|react-dom|scheduler|@tanstack)[\\/]/ },
  { name: "diffs", test: /node_modules.(@pierre|shiki|@shikijs.(?!langs))/ },
];

/** `main.ts` imports the rest only once it runs. This has the browser fetch it meanwhile. */
const preloadWorkbench = {
  name: "preload-workbench",
  transformIndexHtml(_, { bundle }) {
    const start = Object.values(bundle).find(
      ({ name, type }) => type === "chunk" && name === "start",
    );
    return [start.fileName, ...start.imports].map((file) => ({
      tag: "link",
      attrs: { rel: "modulepreload", crossorigin: true, href: `/${file}` },
      injectTo: "head",
    }));
  },
};

export default defineConfig({
  root: import.meta.dirname,
  plugins: [trimHighlighter(grammars), countInEnglish, preloadWorkbench],
  // The worker is handed its grammars by the page.
  worker: { format: "es", plugins: () => [trimHighlighter([])] },
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    // A chunk with styles of its own would ask for them only as it starts, and wait.
    cssCodeSplit: false,
    target: ["chrome123", "firefox128", "safari17.5"],
    chunkSizeWarningLimit: 1000,
    reportCompressedSize: false,
    rolldownOptions: {
      checks: { moduleLevelDirective: false },
      output: { codeSplitting: { groups: STARTING_CHUNKS } },
    },
  },
});
