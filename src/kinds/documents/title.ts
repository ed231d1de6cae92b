import { parse } from "node:path";
import { limits } from "../../base/limits.ts";

const FRONT_MATTER = /^---[ \t]*$(.*?)^(?:---|\.\.\.)[ \t]*$/ms;
const SEARCHED_CHARACTERS = 20_000;

/** The front matter's `title`, else the heading that opens the text, else the file's name. */
export function titleOf(path: string, body: string): string {
  const start = body.slice(0, SEARCHED_CHARACTERS).trimStart();
  const [block = "", fields = ""] = (start.startsWith("---") && FRONT_MATTER.exec(start)) || [];
  const declared = /^title:[ \t]*(["']?)([^>|\s].*?)\1[ \t]*$/im.exec(fields)?.[2];
  const heading = /^#{1,6}[ \t]+(.+)/.exec(start.slice(block.length).trimStart())?.[1];
  const title = (declared ?? heading)?.trim() || parse(path).name;
  return title.slice(0, limits.titleCharacters).toWellFormed();
}
