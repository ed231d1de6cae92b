// Writers share one SQLite store, and each is killed at a random moment.
import { resolve } from "node:path";
import { killWritersOf } from "./kill-writers.js";

await killWritersOf(resolve("store"));
