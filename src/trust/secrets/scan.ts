import { setImmediate as nextTurn } from "node:timers/promises";
import type { rules as Rules } from "@secretlint/secretlint-rule-preset-recommend";
import { sha256 } from "../../base/hash.ts";
import { utf16Of } from "../../base/text.ts";
import { mayHoldSecret } from "./marks.ts";

const WINDOW = 1024 * 1024;
/** Longer than any rule's longest match, which is a private key. */
const OVERLAP = 16 * 1024;
const MOST_MATCHES = 100;
const NAME_BYTES = 32;
/** Inside JSON, the `n` of `\n` would read as a letter before the secret, and hide it. */
const ESCAPES = /\\{1,8}[nrt"]/g;

/** The rule wants a key whole, but one that was cut short or quoted gives much of itself away. */
const PART_OF_KEY =
  /-----BEGIN[A-Z ]*PRIVATE KEY[A-Z ]*-----(?:(?:[\s>+-]|\\[nr]){1,16}[\w+/=]{16,}){1,999}/g;

/** A patch of the lines after a key shows its end alone. */
const END_OF_KEY =
  /-----END(?<=((?:[\w+/=]{1,100}\r?\n[ >-]{0,4}){1,99})-----END)[A-Z ]*PRIVATE KEY/g;

export interface Match {
  rule: string;
  offset: number;
  line: number;
  /** Equal for equal secrets. A weak password can be guessed from it, so it never leaves the views. */
  fingerprint: string;
}

type Create = (typeof Rules)[number]["create"];
type Span = Omit<Match, "line"> & { end: number };

let linter: Promise<(text: string) => Span[]> | undefined;

export async function scanBytes(bytes: Buffer): Promise<Match[]> {
  const text = bytes.toString(utf16Of(bytes) === "utf-16le" ? "utf16le" : "latin1");
  const found = await spansIn(text, MOST_MATCHES);
  // The rest count as one finding, so that overriding those listed does not let them through.
  const [unlisted] = found.splice(MOST_MATCHES);
  if (unlisted) found.push({ ...unlisted, rule: "more-than-listed", fingerprint: sha256(bytes) });
  return withLines(text, found);
}

/** Every range of bytes that a redaction must cover, in order. They may overlap. */
export async function spansOfSecrets(bytes: Buffer): Promise<Span[]> {
  const text = bytes.toString("latin1");
  const spans = await spansIn(text, Infinity);
  const whole = [...spans];
  const ends = [...text.matchAll(END_OF_KEY)].map(({ 1: part = "", index }) => ({
    0: part,
    index: index - part.length,
  }));
  for (const { 0: part, index: offset } of [...text.matchAll(PART_OF_KEY), ...ends]) {
    if (whole.some((span) => span.offset <= offset && offset < span.end)) continue;
    spans.push({
      rule: "privatekey",
      offset,
      end: offset + part.length,
      fingerprint: sha256(part),
    });
  }
  return spans.sort((a, b) => a.offset - b.offset);
}

/** Time grows with the size alone, and a long scan lets other work run between its windows. */
async function spansIn(text: string, enough: number): Promise<Span[]> {
  let found: Span[] = [];
  for (let from = 0; from < text.length && found.length <= enough; from += WINDOW) {
    if (from > 0) await nextTurn();
    const start = Math.max(0, from - OVERLAP);
    const window = text.slice(start, from + WINDOW + OVERLAP);
    if (!mayHoldSecret(window)) continue;
    const lint = await (linter ??= loadLinter());
    const reports = lint(window.replace(ESCAPES, (escaped) => " ".repeat(escaped.length)))
      .map((report) => ({ ...report, offset: start + report.offset, end: start + report.end }))
      .filter(({ offset }) => offset >= from && offset < from + WINDOW);
    found = found.concat(reports.sort((a, b) => a.offset - b.offset));
  }
  return found;
}

function withLines(text: string, spans: Span[]): Match[] {
  let [line, end] = [1, text.indexOf("\n")];
  return spans.map(({ rule, offset, fingerprint }) => {
    for (; end >= 0 && end < offset; end = text.indexOf("\n", end + 1)) line++;
    return { rule, offset, fingerprint, line };
  });
}

/**
 * Runs secretlint's rules without its core, whose profiler keeps a record of every call and so
 * slows down with each file. `secretlint-disable` comments do nothing: no change may clear itself.
 */
async function loadLinter() {
  const { rules } = await import("@secretlint/secretlint-rule-preset-recommend");
  const reports: Span[] = [];
  let scanned = "";
  const scanners = rules
    .filter(({ meta }) => !meta.id.endsWith("filter-comments"))
    .map((rule) => {
      const context: Parameters<Create>[0] = {
        sharedOptions: {},
        createTranslator: () => (id, data) => ({ message: "", messageId: String(id), data }),
        ignore() {},
        report({ message: { messageId, data }, range: [offset, end] }) {
          if (messageId === "AWSAccountID") return;
          const fingerprint = sha256(JSON.stringify(data ?? {}).replace(/\s|\\[nr]/g, ""));
          // Some rules start at the variable's name, yet give only the length of its value.
          const ends = Object.values(data ?? {}).map((value) => {
            const at = scanned.slice(offset, end + OVERLAP).indexOf(String(value));
            return at >= 0 && offset + at <= end + NAME_BYTES
              ? offset + at + String(value).length
              : end;
          });
          const name = rule.meta.id.replace(/^.*-rule-/, "");
          reports.push({ rule: name, offset, end: Math.max(end, ...ends), fingerprint });
        },
      };
      return rule.create(context, { enableIDScanRule: true });
    });
  type Source = Parameters<NonNullable<ReturnType<Create>["file"]>>[0];
  return (content: string) => {
    scanned = content;
    // Only a rule that is given a file's name does anything later, and these get none.
    for (const scanner of scanners) void scanner.file?.({ content, ext: "" } as Source);
    return reports.splice(0);
  };
}
