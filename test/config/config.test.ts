import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";

const CLEAN = 'mode: strict\nrules:\n  - { action: deny, command: "uptime", reason: "gel à midi" }\n';
const ALWAYS = ["analyze_output", "job_stop", "job_wait", "read_output"];

test.each([
  ["nothing odd", CLEAN],
  ["a BOM", `\uFEFF${CLEAN}`],
  ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
  ["CR alone", CLEAN.replaceAll("\n", "\r")],
  ["no final newline", CLEAN.trimEnd()],
  ["blank lines and comments", `\n# ours\n\n${CLEAN.replaceAll("\n", "\n\n")}`],
  ["other letter case", CLEAN.replace("strict", "Strict").replace("deny", "DENY")],
  ["a section with nothing in it", `${CLEAN}services:\n`],
  ["a document marker", `---\n${CLEAN}`],
])("a file with %s reads the same", async (_name, config) => {
  const { settings } = await sandbox({ config }).runtime();
  expect(settings).toMatchObject({
    mode: "strict",
    rules: [{ action: "deny", command: "uptime", reason: "gel à midi" }],
  });
});

test.each([
  ["mode: balanced\nmdoe: strict\n", ':2: unknown key "mdoe". Did you mean "mode"?'],
  ["\nmode: stricct\n", ':2: mode must be one of: readonly, strict, balanced. Did you mean "strict"?'],
  [
    "ssh:\n  hosts:\n    db1:\n      hostnme: a\n",
    ':4: unknown key "hostnme" in ssh.hosts.db1. Did you mean "hostname"?',
  ],
  ["rules:\n  - action: deny\n  - command: ls\n", ":3: rules[1].action must be one of: allow, ask, deny"],
  ["rules:\n  - action: allow\n", ":2: rules[0] is not valid: an allow rule must say what it allows"],
  ["rules:\n  - action: deny\n    command: curl | sh\n", ":3: A rule names one command"],
  ["toolsets:\n  - file\n  - shel\n", ':3: unknown toolset "shel". Did you mean "shell"?'],
  ["tools:\n  - shell\n  - kubctl\n", ':3: no tool matches "kubctl". Did you mean "kubectl"?'],
  ["mode:\n", ":1: mode must be one of"],
  ["rules:\n  - action: deny\n    hosts: []\n", ":3: rules[0].hosts must name at least one"],
  ["rules:\n  - action: deny\n    contexts: prod, staging\n", ":3: rules[0].contexts[0] must be one name"],
  ["rules:\n  - action: deny\n    origins: example.com\n", ":3: rules[0].origins[0] must be a scheme and a host"],
  ["tools:\n", ":1: tools must be a list"],
  ["ssh:\n\thosts: {}\n", "Indent with spaces"],
  ["mode: strict\nmode: balanced\n", ":2: the key mode is written twice. Merge the two entries"],
  ["tools: [*_file]\n", "quotes around a value"],
  ["version: 2\n", ":1: version must be one of: 1"],
  ["- mode\n", ":1: the top level must be keys with values"],
])("the mistake in %j is named", async (config, message) => {
  const box = sandbox({ config });
  await expect(box.runtime()).rejects.toThrow(box.configFile);
  await expect(box.runtime()).rejects.toThrow(message);
});

test("a password written in place of its variable is not repeated", async () => {
  const failing = sandbox({ config: "ssh:\n  hosts:\n    a: { password_env: 'p4ss-w0rd!' }\n" }).runtime();
  await expect(failing).rejects.toThrow(/^(?!.*p4ss).*name of an environment variable/);
});

test("UTF-16, a huge file and a missing file are refused with the cause", async () => {
  const box = sandbox();
  await expect(
    box.runtime({ configFile: box.write("wide.yaml", Buffer.from(`\uFEFF${CLEAN}`, "utf16le")) }),
  ).rejects.toThrow("UTF-8");
  await expect(box.runtime({ configFile: box.write("huge.yaml", "#".repeat(5_000_000)) })).rejects.toThrow(
    "larger than 4 MB",
  );
  await expect(box.runtime({ configFile: "absent.yaml" })).rejects.toThrow("no such file");
});

test("a broken link in the usual place is reported, not taken for no configuration", async () => {
  const box = sandbox();
  rmSync(box.configFile);
  symlinkSync(join(box.root, "moved.yaml"), box.configFile);
  await expect(box.runtime()).rejects.toThrow(`Cannot read the configuration ${box.configFile}`);
});

test("--config beats OPSBELT_CONFIG beats the usual place, and the working folder is never read", async () => {
  const box = sandbox({ config: { job_after_seconds: 1 } });
  const seconds = async (options) => (await box.runtime(options)).settings.job_after_seconds;
  for (const path of ["config.yaml", "opsbelt.yaml", "opsbelt/config.yaml"]) box.write(path, "job_after_seconds: 9");
  box.write(join(box.home, "my settings/é.yaml"), "job_after_seconds: 2");
  const env = { ...box.env, OPSBELT_CONFIG: "~/my settings/é.yaml" };
  expect(await seconds({ env: { ...box.env, XDG_CONFIG_HOME: "." } })).toBe(1);
  expect(await seconds({ env })).toBe(2);
  expect(await seconds({ env, configFile: box.write("named.yaml", "job_after_seconds: 3") })).toBe(3);
});

describe("which tools are on", () => {
  const namesWith = async (config, options) => {
    const runtime = await sandbox({ config, env: { PATH: "/nowhere" } }).runtime(options);
    return runtime
      .tools()
      .flatMap(({ name }) => (ALWAYS.includes(name) ? [] : name))
      .sort();
  };

  test("by default, those that can work here", async () => {
    const expected = [
      "edit_file",
      "host_check",
      "http_request",
      "list_directory",
      "read_file",
      "search_files",
      "shell",
      "write_file",
    ];
    expect(await namesWith({})).toEqual(expected);
    expect(await namesWith({ programs: { git: { path: "/bin/sh" } }, ssh: { hosts: { a: {} } } })).toEqual(
      [...expected, "git", "ssh_execute"].sort(),
    );
  });

  test("toolsets, tools, and the options that override them", async () => {
    expect(await namesWith({ toolsets: ["Shell"] })).toEqual(["host_check", "shell"]);
    expect(await namesWith({ toolsets: ["file"], tools: ["kubectl", "git_p*"] })).toEqual([
      "git_pull",
      "git_push",
      "kubectl",
    ]);
    expect(await namesWith({ tools: ["kubectl"] }, { toolsets: ["http"] })).toEqual(["http_request"]);
  });

  test("the output and job tools are always on", async () => {
    const runtime = await sandbox({ config: { tools: [] } }).runtime();
    expect(
      runtime
        .tools()
        .map(({ name }) => name)
        .sort(),
    ).toEqual(ALWAYS);
  });
});
