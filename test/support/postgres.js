import { execFile, execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { freePort } from "./ports.js";

export const PASSWORD = "correct-horse-battery";

const DEBIAN = "/usr/lib/postgresql";
const debianFolders = (existsSync(DEBIAN) ? readdirSync(DEBIAN) : [])
  .toSorted((a, b) => b - a)
  .map((version) => join(DEBIAN, version, "bin"));
const binaries = [...process.env.PATH.split(delimiter), ...debianFolders].find((folder) =>
  ["postgres", "postgres.exe"].some((name) => existsSync(join(folder, name))),
);

export const hasPostgres = binaries !== undefined;
/** For `skipIf`. In CI nothing is skipped, so a missing server fails there. */
export const lacksPostgres = !hasPostgres && !process.env.CI;
if (lacksPostgres) process.stderr.write("Skipped PostgreSQL's tests: its server is not on PATH.\n");

/** A throwaway server on loopback. Call `remove` when done. Only a benchmark needs it `durable`. */
export async function startPostgres({ durable = false } = {}) {
  if (!binaries) throw new Error(`PostgreSQL's server is neither on PATH nor under ${DEBIAN}.`);
  const folder = mkdtempSync(join(tmpdir(), "countersign-postgres-"));
  const data = join(folder, "data");
  const owner = unprivileged();
  if (owner) chownSync(folder, owner.uid, owner.gid);
  const run = (program, ...args) =>
    promisify(execFile)(join(binaries, program), ["-D", data, ...args], { cwd: folder, ...owner });

  const port = await freePort();
  writeFileSync(join(folder, "password"), PASSWORD);
  const signIn = ["--username=owner", "--pwfile=password", "--auth=scram-sha-256"];
  await run("initdb", ...signIn, "--encoding=UTF8", "--no-locale", "--no-sync");
  writeFileSync(
    join(data, "postgresql.auto.conf"),
    `listen_addresses = '127.0.0.1'\nport = ${port}\nunix_socket_directories = ''\nfsync = ${durable}\n`,
  );

  const urlOf = (database) => `postgres://owner:${PASSWORD}@127.0.0.1:${port}/${database}`;
  let databases = 0;
  const server = {
    data,
    start: () => run("pg_ctl", "start", "--wait", "--log", join(folder, "log")),
    /** "immediate" is a crash: the next start recovers from the write-ahead log. */
    stop: (mode) => run("pg_ctl", "stop", "--wait", "--mode", mode),
    /** Offers TLS from now on, with a certificate that nobody vouches for. */
    async offerTls() {
      const files = ["-keyout", "server.key", "-out", "server.crt"];
      const request = "req -x509 -newkey ed25519 -nodes -subj /CN=elsewhere".split(" ");
      await promisify(execFile)("openssl", [...request, ...files], { cwd: data, ...owner });
      await straightAt(urlOf("postgres"), "ALTER SYSTEM SET ssl = on");
      await run("pg_ctl", "reload");
    },
    /** The address of a new, empty database. */
    async newDatabase(options = "") {
      const name = `store_${++databases}`;
      await straightAt(urlOf("postgres"), `CREATE DATABASE ${name} ${options}`);
      return urlOf(name);
    },
    async remove() {
      if (existsSync(join(data, "postmaster.pid"))) await server.stop("immediate");
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await server.start();
  return server;
}

/** The rows of `sql`, run on a plain connection, as any PostgreSQL tool could. */
export async function straightAt(url, sql, values) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}

/** The server refuses to run as root. */
function unprivileged() {
  if (process.getuid?.() !== 0) return undefined;
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"]));
  return { uid: id("-u"), gid: id("-g") };
}
