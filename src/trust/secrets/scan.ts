import { setImmediate as nextTurn } from "node:timers/promises";
import type { rules as Rules } from "@secretlint/secretlint-rule-preset-recommend";
import { sha256 } from "../../base/hash.ts";

const WINDOW = 1024 * 1024;
/** Longer than any rule's longest match, which is a private key. */
const OVERLAP = 16 * 1024;
const MOST_MATCHES = 100;
/** Inside JSON, the `n` of `\n` would read as a letter before the secret, and hide it. */
const ESCAPES = /\\{1,8}[nrt"]/g;

export interface Match {
  rule: string;
  offset: number;
  line: number;
  /** Equal for equal secrets. A weak password can be guessed from it, so it never leaves the views. */
  fingerprint: string;
}

type Create = (typeof Rules)[number]["create"];
type Report = Omit<Match, "line">;

let linter: Promise<(text: string) => Report[]> | undefined;

/** Time grows with the size alone, and a long scan lets other work run between its windows. */
export async function scanBytes(bytes: Buffer): Promise<Match[]> {
  const lint = await (linter ??= loadLinter());
  const text = bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf16le" : "latin1");
  let found: Report[] = [];
  for (let from = 0; from < text.length && found.length <= MOST_MATCHES; from += WINDOW) {
    if (from > 0) await nextTurn();
    const start = Math.max(0, from - OVERLAP);
    const window = text.slice(start, from + WINDOW + OVERLAP);
    const reports = lint(window.replace(ESCAPES, (escaped) => " ".repeat(escaped.length)))
      .map((report) => ({ ...report, offset: start + report.offset }))
      .filter(({ offset }) => offset >= from && offset < from + WINDOW);
    found = found.concat(reports.sort((a, b) => a.offset - b.offset));
  }
  // The rest stand as one finding, so that overriding those listed does not let them through.
  const [unlisted] = found.splice(MOST_MATCHES);
  if (unlisted) found.push({ ...unlisted, rule: "more-than-listed", fingerprint: sha256(bytes) });
  return withLines(text, found);
}

function withLines(text: string, reports: Report[]): Match[] {
  let [line, end] = [1, text.indexOf("\n")];
  return reports.map((report) => {
    for (; end >= 0 && end < report.offset; end = text.indexOf("\n", end + 1)) line++;
    return { ...report, line };
  });
}

/**
 * Runs secretlint's rules without its core, whose profiler keeps a record of every call and so
 * slows down with each file. `secretlint-disable` comments do nothing: no change may clear itself.
 */
async function loadLinter() {
  const { rules } = await import("@secretlint/secretlint-rule-preset-recommend");
  const reports: Report[] = [];
  const scanners = rules
    .filter(({ meta }) => !meta.id.endsWith("filter-comments"))
    .map((rule) => {
      const context: Parameters<Create>[0] = {
        sharedOptions: {},
        createTranslator: () => (id, data) => ({ message: "", messageId: String(id), data }),
        ignore() {},
        report({ message: { messageId, data }, range: [offset] }) {
          if (messageId === "AWSAccountID") return;
          const fingerprint = sha256(JSON.stringify(data ?? {}).replace(/\s|\\[nr]/g, ""));
          reports.push({ rule: rule.meta.id.replace(/^.*-rule-/, ""), offset, fingerprint });
        },
      };
      return rule.create(context, { enableIDScanRule: true });
    });
  type Source = Parameters<NonNullable<ReturnType<Create>["file"]>>[0];
  return (content: string) => {
    // Only a rule that is given a file's name does anything later, and these get none.
    for (const scanner of scanners) void scanner.file?.({ content, ext: "" } as Source);
    return reports.splice(0);
  };
}
