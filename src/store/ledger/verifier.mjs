// A thread that verifies Ed25519 signatures. It answers each list in turn.
import { verify } from "node:crypto";
import { parentPort } from "node:worker_threads";

parentPort.on("message", (claims) => {
  parentPort.postMessage(claims.map((claim) => verify(null, ...claim)));
});
