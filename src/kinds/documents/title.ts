import { parse } from "node:path";
import { limits } from "../../base/limits.ts";

const FRONT_MATTER = /^---[ \t]*$(.*?)^(?:---|\.\.\.)[ \t]*$/ms;
const SEARCHED_CHARACTERS = 20_000;

/** The front matter's `title`, else the heading that opens the text, else the file's name. */
export async function titleOf(path: string, body: string): Promise<string> {
  const start = body.slice(0, SEARCHED_CHARACTERS).trimStart();
  const [block = "", fields = ""] = (start.startsWith("---") && FRONT_MATTER.exec(start)) || [];
  const heading = /^#{1,6}[ \t]+(.+)/.exec(start.slice(block.length).trimStart())?.[1];
  const title = (fields && (await declaredTitle(fields))) || heading?.trim() || parse(path).name;
  return title.slice(0, limits.titleCharacters).toWellFormed();
}

/** A fault in another field spoils nothing, and `1.10` stays text. */
async function declaredTitle(fields: string): Promise<string | undefined> {
  const { parseDocument } = await import("yaml");
  const yaml = parseDocument(fields.replace(/\r\n?/g, "\n"), { schema: "failsafe" });
  const title = ["title", "Title", "TITLE"].map((name) => yaml.get(name)).find(Boolean);
  return typeof title === "string" ? title.replace(/\s+/g, " ").trim() : undefined;
}
