import type { Heading, ListItem, Nodes, Paragraph, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import type { Span } from "../passage.ts";

/** Finds the statements of a rule file, or the decision of a decision record. */

export interface Statement {
  text: string;
  heading?: string;
  span: Span;
}

export interface Reading {
  statements: Statement[];
  /** Set for a decision record. */
  record?: { status?: string };
}

const LABEL_CHARACTERS = 60;
const TYPED_BULLET = /^(\s*)[•◦▪▫‣●○■·–—]\s+/;
const DECLARATION = /^(?:export )?(?:const|let|var) \w+ = ([[`])$/;

export function readMarkdown(lines: readonly string[], mayBeRecord: boolean): Reading {
  const source = asMarkdown(lines).join("\n");
  const nodes = fromMarkdown(source).children.filter(isSaid(source));
  const record = mayBeRecord ? readRecord(source, nodes) : undefined;
  return record ?? { statements: statementsIn(source, nodes) };
}

/** Rewrites, line for line, the lists that people write with other bullets or as JavaScript. */
function asMarkdown(lines: readonly string[]): string[] {
  const code = fromMarkdown(lines.join("\n"))
    .children.filter(({ type, position }) => type === "code" && position?.start.column === 1)
    .map(spanOf)
    .filter(({ start }) => /^[`~]/.test(lines[start] ?? ""));
  const isCode = (index: number) => code.some(({ start, end }) => start <= index && index < end);
  let open: "strings" | "list" | "code" | undefined;
  return lines.map((given, index) => {
    if (isCode(index)) return given;
    const line = given.replace(TYPED_BULLET, "$1- ");
    const [, opening] = DECLARATION.exec(line) ?? [];
    if (opening) {
      const isList = /^\s*(\d+[.)]|[-*+•])\s/.test(lines[index + 1] ?? "");
      open = opening === "[" ? "strings" : isList ? "list" : "code";
      return open === "code" ? "```" : "";
    }
    if (open && /^[\]`];?$/.test(line)) {
      const closing = open === "code" ? "```" : "";
      open = undefined;
      return closing;
    }
    if (open === "strings") return line.replace(/^\s*(["'])(.*)\1,?$/, "- $2");
    return open
      ? line
      : line.replace(/^\/\/ (.*)/, (_, said) => (isShort(said) ? `## ${said}` : said));
  });
}

/** Comments, rules, link definitions and includes of other files say nothing. */
const isSaid = (source: string) => (node: RootContent) =>
  !["thematicBreak", "definition"].includes(node.type) &&
  !/^(<!--[^]*-->|<\/?[\w-]+>|(@\S+\s*)+)$/.test(sliceOf(source, node).trim());

function statementsIn(source: string, nodes: RootContent[]): Statement[] {
  const statements: Statement[] = [];
  const hasTitle = nodes.filter((node) => isHeading(node) && node.depth === 1).length === 1;
  let trail: Heading[] = [];

  function read(siblings: RootContent[], outer: string[]): void {
    let label: string[] = [];
    const add = (parts: RootContent[]) => {
      const isUnderTitleOnly = trail.length + outer.length + label.length === 1;
      const named = trail.filter(({ depth }) => depth > 1 || !hasTitle || isUnderTitleOnly);
      const heading = [...named.map(wordsOf), ...outer, ...label].join(" > ");
      const statement = statementOf(source, parts);
      if (/[\p{L}\p{N}]/u.test(statement.text))
        statements.push({ ...statement, ...(heading && { heading }) });
    };
    const rest = [...siblings];
    for (let node = rest.shift(); node; node = rest.shift()) {
      if (isHeading(node)) {
        const { depth } = node;
        [trail, label] = [[...trail.filter((each) => each.depth < depth), node], []];
      } else if (node.type === "list") {
        for (const item of node.children) {
          if (isLabelled(item)) read(item.children, [...outer, ...label]);
          else add(item.children);
        }
        // A sentence that introduces a list says nothing of what follows the list.
        if (rest[0]?.type !== "list" && !label.every(isShort)) label = [];
      } else if (node.type === "paragraph" && isLabel(node, rest[0])) {
        label = [wordsOf(node)];
      } else {
        const examples = rest.findIndex(({ type }) => type !== "code");
        add([node, ...rest.splice(0, examples < 0 ? rest.length : examples)]);
      }
    }
  }
  read(nodes, []);
  return statements;
}

/** A paragraph that serves as a heading, or leads into a list. */
function isLabel(node: Paragraph, next?: RootContent): boolean {
  if (next?.type === "code") return false;
  const text = plainOf(node).trim();
  const isBold = node.children.length === 1 && node.children[0]?.type === "strong";
  if (text.endsWith(":")) return next?.type === "list" || isShort(text);
  return isShort(text) && (next?.type === "list" || (isBold && next?.type === "paragraph"));
}

/** An item that only names the items under it. */
function isLabelled({ children: [first, next] }: ListItem): boolean {
  if (first?.type !== "paragraph" || next?.type !== "list") return false;
  const text = plainOf(first).trim();
  return (
    isShort(text) && (text.endsWith(":") || first.children.every(({ type }) => type === "strong"))
  );
}

function isShort(text: string): boolean {
  return text.length <= LABEL_CHARACTERS && !/\n|[.!?]$/.test(text);
}

/** In the forms of Nygard and MADR, the decision is a section beside a status or a context. */
function readRecord(source: string, nodes: RootContent[]): Reading | undefined {
  const section = (name: RegExp) => {
    const at = nodes.findIndex((node) => isHeading(node) && name.test(wordsOf(node)));
    const after = at < 0 ? [] : nodes.slice(at + 1);
    const end = after.findIndex((node, index) => index > 0 && isHeading(node));
    return end < 0 ? after : after.slice(0, end);
  };
  const decision = section(/^(\d+\.? )?decision( outcome)?$/i);
  const [status] = section(/^(\d+\.? )?status$/i);
  if (decision.length === 0 || (!status && section(/^(\d+\.? )?context/i).length === 0)) return;
  const title = nodes.find(isHeading);
  const stated = status ? plainOf(status) : /^[-*+ ]*status\W+(.+)/im.exec(source)?.[1];
  return {
    statements: [{ ...statementOf(source, decision), heading: title && wordsOf(title) }],
    record: { status: stated },
  };
}

function statementOf(source: string, nodes: RootContent[]): Statement {
  const spans = nodes.map(spanOf);
  return {
    text: nodes.map((node) => textOf(source, node)).join("\n"),
    span: { start: spans[0]?.start ?? 0, end: spans.at(-1)?.end ?? 0 },
  };
}

/** As it was written, but for its bullets, indentation and wrapping. */
function textOf(source: string, node: RootContent): string {
  switch (node.type) {
    case "code":
      return `\`\`\`${node.lang ?? ""}\n${node.value}\n\`\`\``;
    case "list":
      return node.children
        .map((item) => `- ${textOf(source, item).replaceAll("\n", "\n  ")}`)
        .join("\n");
    case "listItem":
    case "blockquote":
      return node.children.map((child) => textOf(source, child)).join("\n");
    default: {
      const text = sliceOf(source, node).replace(/^\[[ xX]\] /, "");
      const isTable = text.includes("\n") && /^[ |:-]*\|[ |:-]*$/m.test(text);
      return text.replace(/\n[\s>]*/g, isTable ? "\n" : " ").trim();
    }
  }
}

const isHeading = (node: RootContent) => node.type === "heading";

function wordsOf(node: Nodes): string {
  return plainOf(node).replace(/\s+/g, " ").trim().replace(/:$/, "");
}

function plainOf(node: Nodes): string {
  if ("children" in node) return node.children.map(plainOf).join("");
  return "value" in node ? node.value : "";
}

function sliceOf(source: string, { position }: Nodes): string {
  return source.slice(position?.start.offset, position?.end.offset);
}

function spanOf({ position }: Nodes): Span {
  return { start: (position?.start.line ?? 1) - 1, end: position?.end.line ?? 0 };
}
