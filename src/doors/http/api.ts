import { basename } from "node:path";
import { type Context, Hono } from "hono";
import { streamSSE } from "hono/streaming";
import { explain, fail, messageOf } from "../../base/errors.ts";
import { limits } from "../../base/limits.ts";
import { contentRef } from "../../store/ledger/content.ts";
import { LOCALHOST, passkeyNamed, siteOf } from "../../store/ledger/passkey.ts";
import { findRequest } from "../../store/workspace/action.ts";
import { isPerson } from "../../store/workspace/actor.ts";
import { parseInput } from "../../store/workspace/input.ts";
import { invoke, requireAccess } from "../../store/workspace/operation.ts";
import { positions } from "../../store/workspace/watch.ts";
import type { Call, Caller, Workspace } from "../../store/workspace/workspace.ts";
import { passkeysOf } from "../../trust/passkeys/rules.ts";
import { refuseSecretBytes } from "../../trust/secrets/guard.ts";
import { invokeRedacted } from "../../trust/secrets/redaction.ts";
import { Flights } from "./flights.ts";
import { type Env, type Identity, limitBody, refuseLargeBody } from "./guards.ts";
import { openApi } from "./openapi.ts";
import { inputFromQuery } from "./query.ts";
import { type Change, offered, type RequestOutcome, type SignedIn } from "./routes.ts";

const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp|avif|bmp|x-icon|svg\+xml)$/;

export function callerOf(workspace: Workspace, c: Context<Env>): Caller {
  const { actor, admit, reauthenticate } = c.var.identity;
  return { workspace, actor, admit, reauthenticate, cwd: workspace.place.root };
}

/** A route for each operation: GET for those that read, POST for those that write. */
export function api(workspace: Workspace, storeId: string, closing: AbortSignal) {
  const app = new Hono<Env>();
  const caller = (c: Context<Env>) => callerOf(workspace, c);
  const flights = new Flights(closing);
  const flightOf = (c: Context<Env>, requestId: string) => `${c.var.identity.actor}\n${requestId}`;
  const untilGone = (c: Context) => AbortSignal.any([closing, c.req.raw.signal]);

  // Ahead of the limit below, which would hold a body of unknown length until its end.
  for (const operation of offered.filter(({ streams }) => streams)) {
    app.post(`/${operation.name}`, async (c) => {
      if (Number(c.req.header("content-length")) > limits.inputBytes) refuseLargeBody();
      const input = inputFromQuery(operation.input, c.req.queries());
      const body = admitted(c.req.raw.body ?? [], c.var.identity);
      const run = (report?: Call["report"]) =>
        invoke(operation, { ...caller(c), body, report, signal: closing }, input);
      return c.req.header("accept")?.includes("text/event-stream")
        ? withProgress(c, run)
        : Response.json(await run());
    });
  }

  app.post("*", limitBody);

  for (const operation of offered.filter(({ streams }) => !streams)) {
    if (operation.access === "read") {
      app.get(`/${operation.name}`, async (c) => {
        const input = inputFromQuery(operation.input, c.req.queries());
        return Response.json(
          await invokeRedacted(operation, { ...caller(c), signal: untilGone(c) }, input),
        );
      });
      continue;
    }
    app.post(`/${operation.name}`, async (c) => {
      const requestId = c.req.header("idempotency-key") || refuseUnnamedRequest();
      for (const name of Object.keys(c.req.query())) refuseQueryField(name);
      // A write runs on when its client goes away, so that its outcome can be looked up.
      return flights.start(flightOf(c, requestId), async (ask) => {
        const input = await c.req.json().catch(refuseMalformedBody);
        const site = siteOf(c.req.header("origin") ?? "");
        const passkeyPrompt = c.req.header("prefer") === "passkey" ? { site, ask } : undefined;
        return invokeRedacted(
          operation,
          { ...caller(c), requestId, signal: closing, passkeyPrompt },
          input,
        );
      });
    });
  }

  app.post("/requests/:id/touch", async (c) => {
    const body = await c.req.json().catch(refuseMalformedBody);
    return flights.resume(flightOf(c, c.req.param("id")), body?.credential);
  });

  app.get("/requests/:id", async (c) => {
    const requestId = c.req.param("id");
    await flights.end(flightOf(c, requestId));
    const event = await findRequest({ ...caller(c), requestId });
    return c.json({ recorded: event !== undefined, eventId: event?.id } satisfies RequestOutcome);
  });

  app.get("/changes", (c) =>
    streamSSE(c, async (stream) => {
      for await (const position of positions(workspace, untilGone(c))) {
        try {
          await c.var.identity.reauthenticate();
        } catch {
          break;
        }
        const data = JSON.stringify({ position } satisfies Change);
        await stream.writeSSE({ event: "change", data, retry: 1000 });
      }
    }),
  );

  app.get("/content/:ref", async (c) => {
    const ref = parseInput(contentRef, c.req.param("ref"));
    // Another process may have erased it.
    await workspace.db.refresh();
    const bytes = await workspace.ledger.bytes(ref);
    if (!isPerson(c.var.identity.actor)) await refuseSecretBytes(workspace, bytes, ref);
    const type = c.req.query("type") ?? "";
    // As an attachment, an SVG can be shown in an <img> but never opened as a page of this origin.
    const headers = {
      "content-type": IMAGE_TYPE.test(type) ? type : "application/octet-stream",
      "content-disposition": "attachment",
    };
    return new Response(new Uint8Array(bytes), { headers });
  });

  app.get("/session", async (c) => {
    const { actor } = c.var.identity;
    const { names } = await passkeysOf(workspace, actor);
    const hasLocalPasskey = names.some((each) => passkeyNamed(each)?.site === LOCALHOST);
    const name = basename(workspace.place.root);
    const refused = refusedWrites(caller(c));
    return c.json({ actor, storeId, name, refused, hasLocalPasskey } satisfies SignedIn);
  });
  app.get("/openapi.json", () => Response.json(openApi()));
  app.all("*", ({ req }) =>
    fail(
      "NOT_FOUND",
      `There is no route ${req.method} ${req.path}.`,
      "/api/openapi.json lists them.",
    ),
  );
  return app;
}

function refusedWrites(caller: Caller): SignedIn["refused"] {
  const refused: SignedIn["refused"] = {};
  for (const operation of offered.filter(({ access }) => access !== "read")) {
    try {
      requireAccess(operation, caller);
    } catch (error) {
      refused[operation.name] = explain(error).message;
    }
  }
  return refused;
}

/** Any number of `progress` events, then one `result` or one `error`. */
function withProgress(c: Context, run: (report: Call["report"]) => Promise<unknown>) {
  return streamSSE(c, async (stream) => {
    const send = (event: string, data: unknown) =>
      stream.writeSSE({ event, data: JSON.stringify(data) });
    await run((message) => void send("progress", { message })).then(
      (result) => send("result", result),
      (error: unknown) => send("error", { error: explain(error) }),
    );
  });
}

/** A body's chunks, for as long as it is within the limit and its token holds. */
async function* admitted(body: Call["body"], identity: Identity) {
  let bytes = 0;
  for await (const chunk of body) {
    bytes += chunk.length;
    if (bytes > limits.inputBytes) refuseLargeBody();
    await identity.reauthenticate();
    yield chunk;
  }
}

function refuseQueryField(name: string): never {
  const hint = "Nothing was stored. Put every field in the JSON body.";
  return fail("INVALID_INPUT", `A write takes no query, and this has "${name}".`, hint);
}

function refuseUnnamedRequest(): never {
  const hint = "Send a unique Idempotency-Key header; repeating a request under it is safe.";
  return fail("INVALID_INPUT", "A write needs a request id.", hint);
}

function refuseMalformedBody(error: unknown): never {
  return fail(
    "INVALID_INPUT",
    `The body is not JSON: ${messageOf(error)}`,
    "Send one JSON object.",
  );
}
