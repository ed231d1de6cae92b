import * as z from "zod";
import { fail } from "../../../base/errors.ts";
import { recordType } from "../../../kinds/records/schema/record.ts";
import { act, actOnEach } from "../../../store/workspace/action.ts";
import { idInput } from "../../../store/workspace/fields.ts";
import { defineOperation } from "../../../store/workspace/operation.ts";
import type { Call } from "../../../store/workspace/workspace.ts";
import { declare, readDeclarations } from "../declarations.ts";
import { requireInstance } from "../instance.ts";
import { instanceInput, nameIn, refInput } from "../refs.ts";
import { type FederationPack, federationPack } from "../schema/federation-pack.ts";
import { parseLocation, readLocations, saveLocation } from "./locations.ts";
import { draftPack } from "./packs.ts";

const listed = z.object({
  instance_ref: z.string(),
  packs: z.array(z.object({ pack: federationPack, revision: z.string(), disputed: z.boolean() })),
  located: z.record(z.string(), z.enum(["folder", "server"])).describe("Never the address itself"),
});

const address = {
  instance: instanceInput,
  address: z.string().min(1).describe("Its project folder or store, or its server"),
  token: z.string().optional().describe("Its server's token, which is kept in your own folder"),
};
const terms = {
  route: refInput("question_route").describe("The name of the route"),
  copies: z.boolean().default(false).describe("Whether the asker may keep answers"),
};

export const listPacks = defineOperation({
  name: "federation.list",
  summary: "List whom this instance asks, and whom it answers",
  access: "read",
  input: z.object({}),
  output: listed,
  run: list,
});

export const addRemoteInstance = defineOperation({
  name: "federation.add",
  summary: "Ask another instance on a route from now on",
  access: "person",
  local: true,
  input: z.object({ ...address, ...terms }),
  output: listed,
  async run(call, { instance: remote, address, token, ...rest }) {
    const asker = await ownRef(call);
    const location = await parseLocation(call.cwd, address, token);
    await record(call, [draftPack({ asker, remote, ...rest })]);
    await saveLocation(call.workspace.place, remote, location);
    return list(call);
  },
});

export const locateInstance = defineOperation({
  name: "federation.locate",
  summary: "Tell this machine where another instance is",
  access: "person",
  local: true,
  input: z.object(address),
  output: listed,
  async run(call, { instance, address, token }) {
    await ownRef(call);
    const location = await parseLocation(call.cwd, address, token);
    await saveLocation(call.workspace.place, instance, location);
    return list(call);
  },
});

export const grantRoute = defineOperation({
  name: "federation.grant",
  summary: "Answer another instance on a route, with summaries of the records that you name",
  access: "person",
  input: z.object({
    instance: instanceInput,
    ...terms,
    types: z
      .array(z.string().toLowerCase().pipe(recordType))
      .default([])
      .describe("Share every record of these types"),
    records: z.array(idInput).default([]).describe("Share these records"),
    onward: z.boolean().default(false).describe("Also ask this instance's own remotes"),
  }),
  output: listed,
  async run(call, { instance: asker, ...rest }) {
    await record(call, [draftPack({ asker, remote: await ownRef(call), ...rest })]);
    if (rest.types.length + rest.records.length === 0)
      call.report("With no --type or --record, this route tells only how fresh the sources are.");
    return list(call);
  },
});

export const importPacks = defineOperation({
  name: "federation.import",
  summary: "Record federation packs in State System's format",
  access: "person",
  input: z.object({ packs: z.array(federationPack).min(1) }),
  output: listed,
  async run(call, { packs }) {
    await record(call, packs);
    return list(call);
  },
});

export const removePack = defineOperation({
  name: "federation.remove",
  summary: "Stop asking or answering under a pack; its revisions stay in the ledger",
  access: "person",
  input: z.object({ pack: refInput("instance_federation_pack") }),
  output: listed,
  async run(call, { pack: id }) {
    await act(call, async (action) => {
      if (!(await list(call)).packs.some(({ pack }) => pack.id === id))
        fail(
          "NOT_FOUND",
          `There is no pack ${nameIn(id)}.`,
          "`countersign federation list` has them.",
        );
      return declare(action, "federation_pack", id, undefined);
    });
    const { packs, located } = await list(call);
    const stillAsked = packs.flatMap(({ pack }) => pack.remote_instance_refs);
    for (const instance of Object.keys(located).filter((each) => !stillAsked.includes(each)))
      await saveLocation(call.workspace.place, instance, undefined);
    return list(call);
  },
});

async function ownRef({ workspace }: Call): Promise<string> {
  return (await requireInstance(workspace)).instance.instance_ref;
}

async function list(call: Call): Promise<z.output<typeof listed>> {
  const packs = await readDeclarations(call.workspace, "federation_pack");
  const locations = [...(await readLocations(call.workspace.place))];
  return {
    instance_ref: await ownRef(call),
    packs: packs.map(({ value, ...rest }) => ({ pack: value, ...rest })),
    located: Object.fromEntries(
      locations.map(([instance, at]) => [instance, "server" in at ? "server" : "folder"] as const),
    ),
  };
}

/** All of them or none. */
async function record(call: Call, packs: FederationPack[]): Promise<void> {
  const own = await ownRef(call);
  for (const { id, local_instance_ref: asker, remote_instance_refs: remotes } of packs) {
    if ((asker === own) === remotes.includes(own)) {
      fail(
        "INVALID_INPUT",
        `In ${id}, ${asker} asks ${remotes.join(" and ")}; ${own} must be on exactly one side.`,
        "Nothing was stored. Record it at one of those instances, or correct the names.",
      );
    }
  }
  if (new Set(packs.map(({ id }) => id)).size < packs.length)
    fail("INVALID_INPUT", "Two of the packs have one id.", "Nothing was stored. Keep one of them.");
  await actOnEach(call, packs, (action, pack) => declare(action, "federation_pack", pack.id, pack));
}
