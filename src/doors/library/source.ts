/// <reference types="node" preserve="true" />
/** `countersign/source`: all that the author of a source module needs. */

export type { SourceEvent } from "../../evidence/ingest/schema.ts";
export {
  type SampleSource,
  type SourceConformanceCase,
  sourceConformanceCases,
} from "../../sources/conformance.ts";
export type { PackReferences } from "../../sources/declaration.ts";
export { type ModuleDeclaration, readOnlyDeclaration } from "../../sources/declaration.ts";
export { type Change, snapshotEventOf, sourceEventOf } from "../../sources/event.ts";
export type {
  Connection,
  Delivery,
  Given,
  ListedDocument,
  Page,
  Setting,
  SourceModule,
  Webhook,
} from "../../sources/module.ts";
export { processModule } from "../../sources/process.ts";
