import { counted } from "../../core/text.ts";
import { mapLimited } from "../../exec/ssh/limit.ts";
import type { RunContext } from "../../runtime/tool.ts";

/**
 * Runs a read on many hosts at once, under `ssh.parallel`, and reports progress. Answers keep the hosts' order.
 * `runOne` is called for every host, also after the call's signal has aborted: `ssh.run` then ends at once.
 */
export function fanOut<Answer>(
  hosts: readonly string[],
  context: Pick<RunContext, "settings" | "progress">,
  runOne: (host: string) => Promise<Answer>,
): Promise<Answer[]> {
  let done = 0;
  return mapLimited(hosts, context.settings.ssh.parallel, async (host) => {
    const answer = await runOne(host);
    context.progress(`${++done} of ${counted(hosts.length, "host")} done`);
    return answer;
  });
}
