// Draws the first table of docs/performance.md, so that the figures are written in one place only.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const docs = join(import.meta.dirname, "../../docs");
const [WIDTH, ROW, TOP, AXIS, PER_DOUBLING] = [860, 21, 48, 610, 70];
const MOST_DOUBLINGS = 2.6;

const STYLE = `
  text { font: 13px system-ui, sans-serif; fill: #1f2328 } .tick { fill: #656d76; text-anchor: middle }
  .paper { fill: #fff } line { stroke: #d0d7de } .met { fill: #7c5cdb } .missed { fill: #cf222e }
  @media (prefers-color-scheme: dark) {
    text { fill: #e6edf3 } .tick { fill: #9198a1 } .paper { fill: #0d1117 } line { stroke: #3d444d }
    .met { fill: #a58cf5 } .missed { fill: #f85149 }
  }`;

/** Each row with a target, and how many times better than that it did. */
function marginsIn(page) {
  const [table] = /(^\|.*\n)+/m.exec(page);
  return table.split("\n").flatMap((line) => {
    const [, , work, ratio, target = ""] = line
      .split("|")
      .map((cell) => cell.replace(/[`*]/g, "").trim());
    if (!/^[≥≤]/.test(target)) return [];
    const share = Number.parseFloat(ratio) / Number.parseFloat(target.slice(1));
    return {
      work,
      words: `${Number.parseFloat(ratio)} (${target})`,
      margin: target[0] === "≥" ? share : 1 / share,
    };
  });
}

function bar({ work, words, margin }, index) {
  const y = TOP + index * ROW;
  const end = Math.round(AXIS + PER_DOUBLING * Math.min(Math.log2(margin), MOST_DOUBLINGS));
  const [left, right] = [Math.min(AXIS, end), Math.max(AXIS + 1, end)];
  const [result, labelAt, anchor] =
    margin >= 1 ? ["met", AXIS - 6, "end"] : ["missed", AXIS + 6, "start"];
  return `<text x="12" y="${y + 12}">${work.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</text>
<rect class="${result}" x="${left}" y="${y + 1}" width="${right - left}" height="14"/>
<text x="${labelAt}" y="${y + 12}" text-anchor="${anchor}">${words}${margin < 1 ? ", missed" : ""}</text>`;
}

const rows = marginsIn(readFileSync(join(docs, "performance.md"), "utf8"));
const height = TOP + rows.length * ROW + 10;
const ticks = Object.entries({ half: -1, target: 0, "2× better": 1, "4×": 2 }).map(
  ([name, doublings]) => {
    const x = AXIS + doublings * PER_DOUBLING;
    return `<text class="tick" x="${x}" y="${TOP - 18}">${name}</text><line x1="${x}" x2="${x}" y1="${TOP - 12}" y2="${doublings < 0 ? TOP - 4 : height - 8}"/>`;
  },
);
writeFileSync(
  join(docs, "images/performance.svg"),
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}">
<title>Each measured ratio against its target, on a logarithmic scale</title>
<style>${STYLE}</style>
<rect class="paper" width="100%" height="100%"/>
${[...ticks, ...rows.map(bar)].join("\n")}
</svg>
`,
);
