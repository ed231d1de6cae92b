import { CountersignError, hasCode } from "../../base/errors.ts";

const STORAGE_FAULTS = ["DISK_FULL", "STORE_BUSY", "STORE_CORRUPT", "STORE_IO", "STORE_READ_ONLY"];

export function isStorageFault(error: unknown): error is CountersignError {
  return error instanceof CountersignError && hasCode(error, ...STORAGE_FAULTS);
}

/** The views can fail after the ledger took a write. Told otherwise, its author would write it twice. */
export function afterStoring(fault: CountersignError): CountersignError {
  const wayOut = fault.hint.replace(/^Nothing was \w+\. /, "");
  const hint = `This came after your request was recorded, so look at \`countersign log\` before you repeat it. ${wayOut}`;
  return new CountersignError(fault.code, fault.message, hint, { cause: fault });
}
