import * as z from "zod";
import { fail } from "../../base/errors.ts";
import { defineOperation } from "../../store/workspace/operation.ts";
import type { Place } from "../../store/workspace/place.ts";
import { findAddress, remoteAt, remoteKind } from "./remote.ts";
import { readRemotes, writeRemotes } from "./remote-settings.ts";

const remoteName = z.string().regex(/^\w[\w.-]*$/, "use letters, digits, dots and dashes");
const listing = z.object({
  remotes: z.array(
    z.object({ name: z.string(), kind: remoteKind, address: z.string(), hasToken: z.boolean() }),
  ),
});

export const listRemotes = defineOperation({
  name: "remote.list",
  summary: "List the remotes that you have named",
  access: "read",
  local: true,
  input: z.object({}),
  output: listing,
  run: ({ workspace }) => list(workspace.place),
});

export const addRemote = defineOperation({
  name: "remote.add",
  summary: "Give a remote a name, or change what the name stands for",
  access: "write",
  local: true,
  input: z.object({
    name: remoteName,
    address: z.string().min(1),
    token: z
      .string()
      .trim()
      .min(1, "must not be empty")
      .optional()
      .describe("A server's token, which is kept in your own folder"),
  }),
  output: listing,
  async run({ workspace: { place }, cwd }, { name, address: given, token }) {
    const remote = await findAddress(cwd, place.root, given);
    if (token && remote.kind !== "server") {
      fail("INVALID_INPUT", "Only a Countersign server takes a token.", "Leave the token out.");
    }
    const address = remote.kind === "git" ? `git+${remote.address}` : remote.address;
    const others = (await readRemotes(place)).filter((each) => each.name !== name);
    await writeRemotes(place, [...others, { name, address, token }]);
    return list(place);
  },
});

export const removeRemote = defineOperation({
  name: "remote.remove",
  summary: "Forget a remote's name and token; what it holds stays there",
  access: "write",
  local: true,
  input: z.object({ name: z.string() }),
  output: listing,
  async run({ workspace: { place } }, { name }) {
    const all = await readRemotes(place);
    const others = all.filter((each) => each.name !== name);
    if (others.length === all.length) {
      fail("NOT_FOUND", `No remote is named "${name}".`, "`countersign remote` lists them.");
    }
    await writeRemotes(place, others);
    return list(place);
  },
});

async function list(place: Place) {
  const remotes = (await readRemotes(place)).map(({ name, address, token }) => {
    const remote = remoteAt(place.root, address);
    return { name, kind: remote.kind, address: remote.name, hasToken: token !== undefined };
  });
  return { remotes };
}
