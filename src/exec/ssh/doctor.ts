import type { Settings } from "../../config/settings.ts";
import type { Check } from "../../core/check.ts";
import { messageOf } from "../../core/errors.ts";
import { ignoredDirectives } from "./client/options.ts";
import { readProfile } from "./client/profile.ts";
import type { SshExecutor } from "./executor.ts";
import { knownHosts, sshConfigFile } from "./hosts.ts";
import { Limit } from "./limit.ts";
import { groupProblem } from "./select.ts";

const SHELLS = {
  bash: "commands run in bash",
  sh: "commands run in sh, as there is no bash",
  unknown: "commands are sent as written, and cannot be stopped",
};

/** Logs in to every known host, and runs nothing there. */
export async function checkHosts(settings: Settings, ssh: SshExecutor, signal: AbortSignal): Promise<Check[]> {
  const hosts = knownHosts(settings);
  const limit = new Limit(settings.ssh.parallel);
  const checks = await Promise.all(hosts.map((host) => limit.run(() => checkHost(settings, ssh, host, signal))));
  for (const group of Object.keys(settings.ssh.groups)) {
    const problem = groupProblem(settings, group);
    if (problem) checks.push(failure(`group ${group}`, problem));
  }
  if (hosts.length > 0) return checks;
  const state = settings.ssh.config_file === undefined ? "absent" : "failed";
  const file = sshConfigFile(settings);
  const fix = "Add a Host entry there, correct ssh.config_file, or add a host under ssh.hosts.";
  return [...checks, { subject: "ssh", state, detail: `No host is named in ${file}.`, fix }];
}

async function checkHost(settings: Settings, ssh: SshExecutor, host: string, signal: AbortSignal): Promise<Check> {
  const subject = `host ${host}`;
  try {
    const profile = await readProfile(settings, host);
    const { config, directives } = profile;
    if (config.sudo_password_env && !settings.env[config.sudo_password_env]) {
      return failure(
        subject,
        `${config.sudo_password_env}, the sudo password, is not set. Set it where opsbelt starts.`,
      );
    }
    const survey = await ssh.survey(host, [], signal);
    if ("failure" in survey)
      return failure(subject, "message" in survey.failure ? survey.failure.message : "No answer.");
    const ignored = ignoredDirectives(profile);
    const facts = [
      `${directives.get("user")}@${directives.get("hostname")}${config.plain ? ", not tried" : ""}`,
      SHELLS[survey.shell],
      ...(ignored.length > 0 ? [`not followed: ${ignored.join(", ")}`] : []),
    ];
    return { subject, state: "ok", detail: facts.join("; ") };
  } catch (error) {
    return failure(subject, messageOf(error));
  }
}

/** These messages give the cause in their first sentence, and then the fix. */
function failure(subject: string, message: string): Check {
  const [, detail = message, fix = "Correct that, then run opsbelt doctor again."] =
    /^(.+?\.) (.+)$/s.exec(message) ?? [];
  return { subject, state: "failed", detail, fix };
}
