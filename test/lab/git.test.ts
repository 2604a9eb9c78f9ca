import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { person } from "../devops/support.ts";
import { approve, sandbox } from "../support/sandbox.ts";
import { startGitRemote } from "./components/git.ts";

async function setUp() {
  const repository = await startGitRemote();
  onTestFinished(repository.stop);
  const { git, clone, remote } = repository;
  const box = sandbox({ config: { toolsets: ["git", "file"] }, env: repository.env });
  const runtime = await box.runtime();
  return {
    ...box,
    git,
    clone,
    call: (tool, args, options = approve) => runtime.call(tool, { cwd: clone, ...args }, options),
    commit: (message) => git("commit", "--allow-empty", "-m", message),
    pushed: async (branch = "main") => (await git("--git-dir", remote, "log", "-1", "--format=%s", branch)).trim(),
  };
}

test("an MCP client commits and pushes", async () => {
  const { mcp, clone, pushed, git } = await setUp();
  const questions = [];
  const elicit = ({ params }) => {
    questions.push(params.message);
    return { action: "accept", content: {} };
  };
  const { call } = await mcp({ elicit });
  const text = async (tool, args = {}) => (await call(tool, { cwd: clone, ...args })).text;

  await text("git_checkout", { branch: "fix", create: true });
  await call("edit_file", { path: join(clone, "README.md"), old: "Lab", new: "Shop" });
  expect(await text("git_status")).toMatch(/On branch fix[\s\S]*modified: +README.md/);
  expect(await text("git_diff", { path: "README.md" })).toContain("+# Shop");
  await text("git_commit", { message: "--Rename 'it'", all: true });
  expect(await text("git_log", { count: 1, oneline: true })).toMatch(/^\w+ --Rename 'it'\n\[exit/);
  expect(await text("git_push", { branch: "fix" })).toContain("[exit_code=0]");
  expect(questions.at(-1)).toMatch(/refs\/heads\/fix: \[new branch][\s\S]*Sends 1 commit\n.*--Rename 'it'/);
  expect(await pushed("fix")).toBe("--Rename 'it'");

  await text("git_checkout", { branch: "main" });
  expect(await text("git_pull", { branch: "fix" })).toContain("Fast-forward");
  await text("git_branch", { name: "fix", delete: true });
  await text("git_branch", { name: "next" });
  expect(await text("git_branch")).toBe(`${await git("branch")}[exit_code=0]`);
  expect(await git("branch")).toBe("* main\n  next\n");
});

test("a forced push shows what it discards, and its preview neither pushes nor runs hooks", async () => {
  const { call, commit, git, pushed, write, clone } = await setUp();
  await commit("Theirs");
  await git("push");
  await git("reset", "--hard", "HEAD~");
  await commit("Mine");
  write(join(clone, ".git/hooks/pre-push"), "#!/bin/sh\ntouch hooked\n", { mode: 0o755 });
  const seen = person({ verdict: "declined" });
  await call("git", { command: "push -fu origin main" }, seen);
  expect(seen.preview).toMatch(/Sends 1 commit\n.*Mine.*\nDISCARDS 1 commit\n.*Theirs/);
  await call("git", { command: "push -f --no-dry origin main" }, seen);
  expect(seen.preview).toContain("No preview");
  expect(await pushed()).toBe("Theirs");
  expect(existsSync(join(clone, "hooked"))).toBe(false);
});

test("a push to a new remote shows the whole history that goes there", async () => {
  const { call, git, root } = await setUp();
  await git("init", "--bare", join(root, "elsewhere"));
  await git("remote", "add", "elsewhere", join(root, "elsewhere"));
  const seen = person({ verdict: "declined" });
  await call("git_push", { remote: "elsewhere", branch: "main" }, seen);
  expect(seen.preview).toMatch(/Sends 1 commit\n.*Start/);
});

test("a commit made after the preview is not pushed", async () => {
  const { call, commit, pushed } = await setUp();
  await commit("Shown");
  expect((await call("git_push", {}, person({ meanwhile: () => commit("Hidden") }))).text).toContain(
    "changed after the preview",
  );
  expect(await pushed()).toBe("Start");
});

test("a forced push does not discard a commit that reached the remote after the preview", async () => {
  const { call, commit, git, pushed } = await setUp();
  await git("checkout", "-b", "theirs");
  await commit("Theirs");
  await git("checkout", "main");
  await commit("Mine");
  const seen = person({ meanwhile: () => git("push", "origin", "theirs:main") });
  expect((await call("git", { command: "push -f origin main" }, seen)).text).toContain("changed after the preview");
  expect(await pushed()).toBe("Theirs");
});

test("git_checkout never takes its branch for a path", async () => {
  const { call, write, clone } = await setUp();
  const file = write(join(clone, "README.md"), "unsaved work");
  for (const branch of [".", "README.md"]) expect((await call("git_checkout", { branch })).status).toBe("failed");
  expect(readFileSync(file, "utf8")).toBe("unsaved work");
});

test("every tool reports failure, and none waits for an editor", async () => {
  const { call, cwd } = await setUp();
  for (const [tool, args, wanted] of [
    ...["git_status", "git_diff", "git_log"].map((name) => [name, { cwd }, /not a git repository/i]),
    ["git_commit", { message: "Nothing" }, /nothing to commit/],
    ["git_branch", { name: "main" }, /already exists/],
    ["git_checkout", { branch: "absent" }, /absent/],
    ["git_pull", { branch: "absent" }, /absent/],
    ["git_push", { remote: "./absent" }, /absent/],
    ["git", { command: "commit --allow-empty" }, /editor/],
  ]) {
    expect(await call(tool, args)).toMatchObject({ status: "failed", text: expect.stringMatching(wanted) });
  }
});
