// As `kills`, on a PostgreSQL server of its own.
import { startPostgres } from "../support/postgres.js";
import { killWritersOf } from "./kill-writers.js";

const server = await startPostgres();
try {
  await killWritersOf(await server.newDatabase());
} finally {
  await server.remove();
}
