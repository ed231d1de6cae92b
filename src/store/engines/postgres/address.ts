import pg from "pg";
import { fail, hasCode, messageOf } from "../../../base/errors.ts";

const CONNECT_MS = 10_000;
/** A loopback address, or the folder of a socket. */
const THIS_MACHINE = /^(localhost|127(\.\d+){3}|\[?::1\]?|\/.*)$/i;

export interface Address {
  config: pg.ClientConfig;
  /** For messages. It holds no password. */
  name: string;
}

/** No refusal repeats the address: in a malformed one, any part may belong to the password. */
export function parseAddress(url: string): Address {
  // An unescaped / ? or # in the password would make its halves pass for a port and a database.
  if (!/^\w+:\/\/([^/?#]*@)?[^@]*$/.test(url)) malformed();
  const config = {
    fallback_application_name: "countersign",
    connectionTimeoutMillis: CONNECT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: CONNECT_MS,
  };
  try {
    const { host, port, database } = new pg.Client(asLibpqReadsIt(url));
    // Left to itself, the driver would send the whole ledger over a network in the clear.
    const safeMode = THIS_MACHINE.test(host) ? undefined : "verify-full";
    const connectionString = asLibpqReadsIt(url, safeMode);
    return {
      config: { ...config, connectionString },
      name: `The PostgreSQL database ${database} at ${host}:${port}`,
    };
  } catch (error) {
    if (!hasCode(error, "ENOENT", "EACCES")) malformed();
    return fail(
      "INVALID_INPUT",
      `The PostgreSQL address names a file that cannot be read (${messageOf(error)}).`,
      "Check its sslrootcert, sslcert and sslkey.",
    );
  }
}

/** The driver otherwise takes `require` for `verify-full`, also where PGSSLMODE says it. */
function asLibpqReadsIt(url: string, otherwise?: string): string {
  const [place, query] = url.split(/\?(.*)/);
  const settings = new URLSearchParams(query);
  const mode =
    settings.get("sslmode") ??
    (process.env.PGSSLMODE || (settings.has("ssl") ? undefined : otherwise));
  if (mode !== "require" && mode !== "verify-full") return url;
  settings.set("sslmode", mode);
  if (mode === "require") settings.set("uselibpqcompat", "true");
  return `${place}?${settings.toString()}`;
}

function malformed(): never {
  fail(
    "INVALID_INPUT",
    "The PostgreSQL address is malformed.",
    "Write postgres://user@host:5432/database, and put the password in PGPASSWORD. " +
      "Within an address, write @ / ? # % as %40 %2F %3F %23 %25.",
  );
}
