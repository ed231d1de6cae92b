import { createHmac, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import type { Socket } from "node:net";
import { sha256 } from "../../base/hash.ts";

/**
 * Other users of a machine can read a command line, so a browser is started with a ticket in place
 * of the token. A ticket only signs a browser in, once and soon.
 */

const VALID_MS = 2 * 60 * 1000;

// Keyed apart from the workbench's proof, which signs any text for anyone.
const signed = (token: string, stub: string) =>
  `${stub}.${createHmac("sha256", `ticket ${token}`).update(stub).digest("base64url")}`;

export function ticketFor(token: string): string {
  return signed(token, `${Date.now()}.${randomUUID()}`);
}

/** Access for the one person who holds `token`. */
export function personalAccess<Identity>(token: string, identity: Identity) {
  // Which tickets were used before a restart is not known.
  const [startedAt, used] = [Date.now(), new Set<string>()];
  return {
    personal: true as const,
    identify: async (given: string) => (isSame(given, token) ? identity : undefined),
    redeem(ticket: string, socket: Socket) {
      const stub = ticket.slice(0, ticket.lastIndexOf("."));
      const isFresh = Number.parseInt(stub, 10) >= Math.max(startedAt, Date.now() - VALID_MS);
      if (!isFresh || !isSame(ticket, signed(token, stub)) || used.has(stub)) return undefined;
      if (isAnotherUsers(socket)) return undefined;
      used.add(stub);
      return token;
    },
  };
}

/** By their hashes, so that the time taken tells nothing of the secret. */
const isSame = (given: string, secret: string) => sha256(given) === sha256(secret);

/** Linux tells who owns a connection's other end. Root is let in, as it relays for WSL and Docker. */
function isAnotherUsers({ remotePort = 0, localPort = 0 }: Socket): boolean {
  const hex = (port: number) => `:${port.toString(16).toUpperCase().padStart(4, "0")}`;
  return ["tcp", "tcp6"].flatMap(connections).some((line) => {
    const [, from, to, , , , , owner] = line.trim().split(/\s+/);
    const isIt = from?.endsWith(hex(remotePort)) && to?.endsWith(hex(localPort));
    return isIt && ![0, process.getuid?.()].includes(Number(owner));
  });
}

function connections(protocol: string): string[] {
  try {
    return readFileSync(`/proc/net/${protocol}`, "utf8").split("\n");
  } catch {
    return [];
  }
}
