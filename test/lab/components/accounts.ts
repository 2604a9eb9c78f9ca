import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Files, writeFiles } from "./process.ts";

export interface Account {
  /** Default `/bin/bash`. */
  shell?: string;
  password?: string;
  /** Files in the home folder: `{ ".bashrc": "echo hello" }`. */
  home?: Files;
  /** What follows the user's name in sudoers: `ALL=(ALL) NOPASSWD: /usr/bin/id`. */
  sudo?: string;
}

/** Writes the account files and home folders under `root`. The server sees the folders at `homeOf(user)`. */
export function writeAccounts(root: string, users: Record<string, Account>, homeOf: (user: string) => string): void {
  const passwd = ["sshd:x:100:65534::/run/sshd:/bin/false", "nobody:x:65534:65534::/:/bin/false"];
  const group = ["nogroup:x:65534:", "tty:x:5:", "systemd-journal:x:101:"];
  const shadow = [];
  const sudoers = ["Defaults !fqdn", "root ALL=(ALL:ALL) ALL"];
  for (const [index, [user, account]] of Object.entries<Account>({ root: {}, ...users }).entries()) {
    const id = user === "root" ? 0 : 2000 + index;
    passwd.push(`${user}:x:${id}:${id}::${homeOf(user)}:${account.shell ?? "/bin/bash"}`);
    group.push(`${user}:x:${id}:`);
    shadow.push(`${user}:${account.password === undefined ? "*" : hash(account.password)}:20000:0:99999:7:::`);
    if (account.sudo) sudoers.push(`${user} ${account.sudo}`);
    const home = join(root, homeFolder(user));
    mkdirSync(home, { recursive: true });
    writeFiles(home, account.home ?? {});
    execFileSync("chown", ["-R", `${id}:${id}`, home]);
  }
  for (const [name, lines] of Object.entries({ passwd, group, shadow, sudoers })) {
    writeFiles(root, { [`etc/${name}`]: `${lines.join("\n")}\n` });
  }
  for (const name of ["shadow", "sudoers"]) chmodSync(join(root, "etc", name), 0o440);
}

export function homeFolder(user: string): string {
  return user === "root" ? "/root" : `/home/${user}`;
}

function hash(password: string): string {
  return execFileSync("openssl", ["passwd", "-6", "-stdin"], { input: password, encoding: "utf8" }).trim();
}
