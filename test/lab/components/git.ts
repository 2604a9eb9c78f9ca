import { rm } from "node:fs/promises";
import { join } from "node:path";
import { type Component, type Files, run, scratch, writeFiles } from "./process.ts";

export interface GitRemote extends Component {
  /** The bare repository. */
  remote: string;
  /** A clone of it, on `main`, with one pushed commit. */
  clone: string;
  /** An identity for commits, and none of the user's own configuration. */
  env: Record<string, string>;
  /** Runs git in the clone and gives its stdout. */
  git(...args: string[]): Promise<string>;
}

export async function startGitRemote(files: Files = { "README.md": "# Lab\n" }): Promise<GitRemote> {
  const folder = scratch("git");
  const [remote, clone] = [join(folder, "remote.git"), join(folder, "clone")];
  writeFiles(folder, { config: "[user]\nname = lab\nemail = lab@example.com\n[init]\ndefaultBranch = main\n" });
  const env = { GIT_CONFIG_GLOBAL: join(folder, "config"), GIT_CONFIG_NOSYSTEM: "1" };
  const git = (...args: string[]): Promise<string> => run(["git", ...args], { env, cwd: clone });
  await run(["git", "init", "--bare", remote], { env });
  await run(["git", "clone", remote, clone], { env });
  writeFiles(clone, files);
  await git("add", ".");
  await git("commit", "-m", "Start");
  await git("push", "-u", "origin", "main");
  return { remote, clone, env, git, stop: () => rm(folder, { recursive: true }) };
}
