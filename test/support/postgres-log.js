export { openPostgresLog as open } from "../../src/engines/postgres/log.ts";
