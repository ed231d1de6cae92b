// `record` brings the snapshots of the public surface up to date, and `reference` its pages.
import { collectSurface } from "./collect.js";
import { readExcuses } from "./excuses.js";
import { writeReference } from "./reference.js";
import { FROZEN, record, snapshotsOf } from "./snapshots.js";

const jobs = {
  record: (surface) => record(FROZEN, snapshotsOf(surface), readExcuses()),
  reference: writeReference,
};

const job = jobs[process.argv[2]];
if (!job) throw new Error(`Name a job: ${Object.keys(jobs).join(" or ")}.`);
const surface = await collectSurface();
try {
  job(surface);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
