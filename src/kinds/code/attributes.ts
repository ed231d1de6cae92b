import { filterNamed } from "../../trust/secrets/withheld.ts";
import { fromNulSeparated, toNulSeparated } from "./paths.ts";
import { type Git, run } from "./scratch.ts";

export interface Attributes {
  /** `linguist-generated`, where it is given. */
  generated?: boolean;
  filter?: string;
}

/** What the repository's attributes say of each file. */
export async function attributesOf(repository: Git, files: readonly { path: string }[]) {
  const paths = files.map(({ path }) => path);
  const ask = ["check-attr", "-z", "--stdin", "linguist-generated", "filter"];
  // For each path and attribute: the path, the attribute's name and its value.
  const fields = fromNulSeparated(await run(repository, ask, toNulSeparated(paths)));
  return new Map(
    paths.map((path, index): [string, Attributes] => {
      const declared = fields[index * 6 + 2];
      const generated =
        declared === "unspecified" ? undefined : declared === "set" || declared === "true";
      return [path, { generated, filter: filterNamed(fields[index * 6 + 5]) }];
    }),
  );
}
