/// <reference types="node" preserve="true" />
/** `countersign/engine`: all that the author of a storage engine needs. */

export { openSqliteLog } from "../../store/engines/sqlite/log.ts";
export type { Engine, Tampering } from "../../store/log/conformance/engine.ts";
export { type ConformanceCase, conformanceCases } from "../../store/log/conformance/suite.ts";
export type {
  Appended,
  Batch,
  Content,
  Entry,
  Lease,
  Log,
  StoredEntry,
} from "../../store/log/port.ts";
export { refusals } from "../../store/log/refusals.ts";
