import { fail } from "../../base/errors.ts";
import { askGit } from "../../base/git.ts";
import { apiOf } from "../../sources/github/api.ts";
import type { Connection } from "../../sources/module.ts";
import { serviceUrl } from "../../sources/service.ts";
import type { Call } from "../../store/workspace/workspace.ts";

export interface Address {
  /** Without a port, as a remote over SSH has another. */
  host: string;
  /** `owner/name` */
  repository: string;
  number: number;
}

const PULL_PATH = /^\/([\w-]+\/[\w.-]*[\w-])\/pull\/(\d{1,9})(?:\/|$)/;
const REMOTE_URL =
  /^(?:\w+:\/\/)?(?:[^@/]+@)?([^:/]+)(?::\d+\/|[:/])([\w-]+\/[\w.-]*?[\w-])(?:\.git)?\/?$/;
/** In a fork, the pull requests are upstream's. */
const USUAL_REMOTES = ["upstream", "origin"];

export function parseAddress(text: string): Address {
  const url = URL.parse(/^\w+:\/\//.test(text) ? text : `https://${text}`);
  const [, repository, number] = PULL_PATH.exec(url?.pathname ?? "") ?? [];
  if (url && repository) return { host: url.hostname, repository, number: Number(number) };
  return fail(
    "INVALID_INPUT",
    `"${text}" is not a pull request.`,
    "Give its number, or its URL, as in https://github.com/example/payments/pull/42.",
  );
}

/** What a number or a URL means in this checkout, with the remote that has its commits. */
export async function findPull(cwd: string, given: string): Promise<Address & { remote: string }> {
  const remotes = await remotesOf(cwd);
  const [, number] = /^#?(\d{1,9})$/.exec(given) ?? [];
  if (number) {
    const usual = USUAL_REMOTES.flatMap((name) => remotes.filter(({ remote }) => remote === name));
    const remote =
      [...usual, ...remotes][0] ??
      fail(
        "NOT_FOUND",
        `No remote says which repository has pull request ${number}.`,
        "Run this in a clone of that repository.",
      );
    return { ...remote, number: Number(number) };
  }
  const address = parseAddress(given);
  const { host, repository } = address;
  // An SSH alias may stand for the host, so the name alone will do.
  const named = remotes.filter(
    (each) => each.repository.toLowerCase() === repository.toLowerCase(),
  );
  const { remote } =
    named.find((each) => each.host === host) ??
    named[0] ??
    fail(
      "NOT_FOUND",
      `No remote of this checkout is ${repository}.`,
      `Run this in a clone of it. In a fork: git remote add upstream https://${host}/${repository}.git`,
    );
  return { ...address, remote };
}

async function remotesOf(cwd: string) {
  const listed = await askGit(["config", "--get-regexp", String.raw`^remote\..*\.url$`], { cwd });
  return [...(listed ?? "").matchAll(/^remote\.(\S+)\.url (.*)/gm)].flatMap(
    ([, remote = "", url = ""]) => {
      const [, host, repository] = REMOTE_URL.exec(url) ?? [];
      return host && repository ? { remote, host: host.toLowerCase(), repository } : [];
    },
  );
}

/**
 * An address may come from a remote, an agent or a teammate's ledger, so it never chooses where the
 * token goes. Only the user's environment does.
 */
export function connect({ signal, report }: Call, { host, repository }: Address): Connection {
  const { GITHUB_API_URL, GH_TOKEN } = process.env;
  const url = serviceUrl(GITHUB_API_URL || apiOf());
  const { hostname } = new URL(url);
  if (hostname !== host && hostname !== `api.${host}`) {
    fail(
      "FORBIDDEN",
      `This pull request is on ${host}, and your GitHub token goes only to ${hostname}.`,
      `Nothing was sent. If that is your GitHub server, set GITHUB_API_URL to ${apiOf(host)}; if it is an SSH alias, give the pull request's URL.`,
    );
  }
  const options = { url, "token-env": GH_TOKEN ? "GH_TOKEN" : "GITHUB_TOKEN" };
  return { name: "github", place: repository, options, signal, report };
}
