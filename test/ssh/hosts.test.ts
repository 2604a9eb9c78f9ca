import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadSettings } from "../../src/config/settings.ts";
import { knownHosts } from "../../src/exec/ssh/hosts.ts";
import { selectHosts } from "../../src/exec/ssh/select.ts";
import { sandbox } from "../support/sandbox.ts";

function withFiles(files, ssh = {}) {
  const box = sandbox({ config: { ssh } });
  for (const [name, text] of Object.entries(files)) box.write(join(box.home, ".ssh", name), text);
  return { box, settings: loadSettings({ env: box.env }) };
}

test("concrete aliases are found as people write them, through includes", async () => {
  const config = [
    "Include conf.d/*.con? missing ~/.ssh/config",
    'HOST=web1 "web2"\t*.prod !no no -oProxyCommand=x a;b # not-a-host',
    "  HostName 10.0.0.1",
    "# Host commented",
    "host db[12] db3",
  ].join("\r\n");
  const included = {
    "conf.d/b.conf": "Host b",
    "conf.d/a.conf": "Host a",
    "conf.d/.c.conf": "Host c",
    "conf.d/d": "Host d",
  };
  const { settings } = withFiles({ config, ...included }, { hosts: { own: null, db3: {} } });
  expect(knownHosts(await settings)).toEqual(["own", "db3", "a", "b", "web1", "web2"]);
});

test("a selector takes hosts, groups and lists, in any letter case", async () => {
  const settings = await withFiles({ config: "Host web1 web2 db1" }, { groups: { web: ["web1", "web2"] } }).settings;
  expect(selectHosts(settings, " DB1, web ,web1,")).toEqual(["db1", "web1", "web2"]);
});

test.each([
  ["web3", 'Did you mean "web1"? Hosts: web1, db1. Groups: bad (1), db1 (1), none (0).'],
  ["root@web1", "is not a known host"],
  ["-oProxyCommand=id", "is not a known host"],
  ["constructor", "is not a known host"],
  [undefined, "Say which host. Hosts: web1, db1."],
  ["bad", 'ssh.groups.bad names "web9", which is not a known host'],
  ["db1", "is both a host and a group"],
  ["none", "is empty"],
])("the selector %s is refused with the reason", async (selector, reason) => {
  const groups = { bad: ["web9"], db1: ["web1"], none: [] };
  const settings = await withFiles({ config: "Host web1 db1" }, { groups }).settings;
  expect(() => selectHosts(settings, selector)).toThrow(reason);
});

test("the tool is listed only when there are hosts, and stays short for 200", async () => {
  const find = async (config) =>
    (await withFiles({ config }).box.runtime()).tools().find(({ name }) => name === "ssh_execute");
  expect(await find("Host *")).toBeUndefined();
  const { description } = await find(Array.from({ length: 200 }, (_, n) => `Host web${n}\n`).join(""));
  expect(description).toContain("web29 and 170 more.");
  expect(description.length).toBeLessThan(600);
});

test.each([
  [{ "-oProxyCommand": {} }, "ssh.hosts"],
  [{ db: { hostname: "-J x" } }, "one word"],
  [{ db: { encoding: "klingon" } }, "text encoding"],
  [{ db: { password: "x" } }, 'unknown key "password"'],
])("the hosts %j are refused", async (hosts, reason) => {
  await expect(withFiles({}, { hosts }).settings).rejects.toThrow(reason);
});

test("preparing runs no program that the SSH configuration names", async () => {
  async function sshCalls(config) {
    const { box } = withFiles({ config });
    box.write("bin/ssh", '#!/bin/sh\necho "$@" >> "$HOME/calls"\n', { mode: 0o755 });
    box.env.PATH = join(box.cwd, "bin");
    const calls = box.write(join(box.home, "calls"), "");
    await (await box.runtime()).ssh.prepare();
    return readFileSync(calls, "utf8");
  }
  expect(await sshCalls("Host web1")).toMatch(/^-G .* -- web1\n$/);
  expect(await sshCalls('Host web1\nMatch exec "open-browser"')).toBe("");
});
