import { accessSync, constants, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../../../config/settings.ts";
import { OpsbeltError } from "../../../core/errors.ts";
import type { Env } from "../../../core/process.ts";
import { makePrivateDir } from "../../../core/state-files.ts";
import type { Profile } from "./profile.ts";

// ssh starts each prompt with the login that it is for, so a jump host never gets the target's password.
// Any other question, such as a one-time code, a passphrase or a new host key, goes unanswered.
const ASKPASS = `#!/bin/sh
index=0
while eval "login=\\$OPSBELT_LOGIN_$index password=\\$OPSBELT_PASSWORD_$index"; [ -n "$login" ]; do
  case $1 in "$login's password: " | "($login) "[Pp]assword*) printf '%s\\n' "$password"; exit ;; esac
  index=$((index + 1))
done
exit 1
`;

/** The variables with which ssh gets the configured passwords of a host and its jump hosts. None is in an argv. */
export function passwordEnv(settings: Settings, route: Profile[], newPath: () => string): Env {
  const env: Env = {};
  const logins = route.filter(({ config }) => config.password_env);
  if (logins.length === 0) return { SSH_ASKPASS_REQUIRE: "never" };
  for (const [index, { name, config, directives }] of logins.entries()) {
    const host = directives.get("hostkeyalias") ?? directives.get("hostname");
    env[`OPSBELT_LOGIN_${index}`] = `${directives.get("user")}@${host}`;
    env[`OPSBELT_PASSWORD_${index}`] = settings.env[config.password_env ?? ""];
    if (!env[`OPSBELT_PASSWORD_${index}`]) {
      const unset = `${config.password_env}, which holds the password for ${name}, is not set.`;
      throw new OpsbeltError("unreachable", `${unset} Set it where opsbelt starts.`);
    }
  }
  return { ...env, SSH_ASKPASS: writeHelper(newPath(), settings.stateDir), SSH_ASKPASS_REQUIRE: "force" };
}

/** Hardened machines mount their temporary folders noexec. There it goes in the state folder, and stays. */
function writeHelper(temporary: string, stateDir: string): string {
  try {
    writeFileSync(temporary, ASKPASS, { mode: 0o700 });
    accessSync(temporary, constants.X_OK);
    return temporary;
  } catch {
    const lasting = join(stateDir, "ssh-askpass-1");
    makePrivateDir(stateDir);
    if (!existsSync(lasting)) writeFileSync(lasting, ASKPASS, { mode: 0o700 });
    return lasting;
  }
}
