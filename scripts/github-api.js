// Cuts what the tests need out of GitHub's OpenAPI description, whose package is too large to install:
//   npm pack @octokit/openapi && tar xzf octokit-openapi-*.tgz && node scripts/github-api.js package
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const OPERATIONS = `users/get-authenticated issues/list-comments pulls/get pulls/list-files
  pulls/list-review-comments pulls/list-reviews pulls/list-comments-for-review pulls/create-review
  pulls/submit-review pulls/delete-pending-review`.split(/\s+/);
const PROSE = new Set(["description", "title", "example", "examples"]);

const read = (path) => readFileSync(join(process.argv[2], path), "utf8");
const api = JSON.parse(read("generated/api.github.com.json"));
const refs = {};

/** Leaves out the prose, and gathers what is referred to. */
function cut(node, holdsNames = false) {
  if (Array.isArray(node)) return node.map((item) => cut(item));
  if (typeof node !== "object" || node === null) return node;
  if (node.$ref) {
    const [, , kind, name] = node.$ref.split("/");
    refs[node.$ref] ??= cut(api.components[kind][name]);
  }
  return Object.fromEntries(
    Object.entries(node)
      .filter(([key]) => holdsNames || !PROSE.has(key))
      .map(([key, value]) => [key, cut(value, !holdsNames && key === "properties")]),
  );
}

const operations = Object.entries(api.paths).flatMap(([path, methods]) =>
  Object.entries(methods)
    .filter(([, { operationId }]) => OPERATIONS.includes(operationId))
    .map(([method, { operationId, parameters, requestBody, responses }]) =>
      cut({ operationId, method, path, parameters, requestBody, responses }),
    ),
);
const source = `@octokit/openapi ${api.info.version}`;
writeFileSync(
  new URL("../test/fixtures/github-api.json", import.meta.url),
  `${JSON.stringify({ source, license: read("LICENSE"), operations, refs })}\n`,
);
