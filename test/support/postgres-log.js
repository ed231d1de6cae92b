export { openPostgresLog as open } from "../../src/store/engines/postgres/log.ts";
