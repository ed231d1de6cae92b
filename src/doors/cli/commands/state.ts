import { command, type Declare } from "../command.ts";
import { declareDeclarations } from "./state/declarations.ts";
import { declareRecords } from "./state/records.ts";
import { declareReviews } from "./state/reviews.ts";

export default ((program, session) => {
  const state = command(program, "state", "Read, change and review records", "state list");
  declareRecords(state, session);
  declareReviews(program, state, session);
  declareDeclarations(program, session);
}) satisfies Declare;
