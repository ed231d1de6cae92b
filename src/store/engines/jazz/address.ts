import { resolve } from "node:path";
import { fail } from "../../../base/errors.ts";
import { isSecureUrl } from "../../../base/fetch.ts";

export const SECRET_VARIABLE = "COUNTERSIGN_JAZZ_SECRET";

export interface Address {
  /** For messages. It holds no secret. */
  name: string;
  store: { path: string } | { url: string; appId: string; secret: string };
}

/** `jazz:<folder>`, or `jazz:https://host/<app id>` for a server. */
export function parseAddress(location: string): Address {
  const place = location.slice("jazz:".length);
  if (location.includes("://")) return serverAt(place);
  // A folder of its own, since the views lie beside it.
  return { name: `The Jazz store in ${place}`, store: { path: resolve(place, "jazz") } };
}

function serverAt(address: string): Address {
  const [, url = "", appId] = /^(https?:\/\/[^@?#]+)\/([\w-]+)\/?$/i.exec(address) ?? [];
  if (!appId || !URL.canParse(url)) {
    fail(
      "INVALID_INPUT",
      "The address of the Jazz server is malformed.",
      `Write jazz:https://host/<app id>, and put the app's admin secret in ${SECRET_VARIABLE}.`,
    );
  }
  if (!isSecureUrl(new URL(url))) {
    fail(
      "INVALID_INPUT",
      `${url} is not encrypted, and would be sent the Jazz secret.`,
      "Use https, or a tunnel to localhost.",
    );
  }
  const secret =
    process.env[SECRET_VARIABLE]?.trim() ||
    fail(
      "STORE_DENIED",
      `The Jazz server at ${url} needs a secret.`,
      `Put the app's admin secret in ${SECRET_VARIABLE}.`,
    );
  if (!canReachServers()) {
    fail(
      "ENGINE_MISSING",
      `A Jazz server needs Node 22.18 or later, and this is ${process.versions.node}.`,
      "Run Countersign with a newer Node.",
    );
  }
  return { name: `The Jazz app ${appId} at ${url}`, store: { url, appId, secret } };
}

export function canReachServers(): boolean {
  return process.versions.node.localeCompare("22.18", "en", { numeric: true }) >= 0;
}
