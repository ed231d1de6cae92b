import "./ui/theme.css";
import "./ui/controls.css";
import "./ui/layout.css";
import { openSession } from "./api/session.ts";
import { readAhead } from "./app/read-ahead.ts";

// This module stays small, so that the first reads are under way while the workbench loads.
void Promise.all([
  Promise.allSettled([openSession()]),
  readAhead(),
  import("./app/start.tsx"),
]).then(([[session], ahead, { start }]) => start(session, ahead));

// The diff library needs locale data as it loads, and the first use of that is slow. Now is idle.
new Intl.PluralRules("en").select(1);
