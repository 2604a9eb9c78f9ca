import { counted } from "../../core/text.ts";
import { Limit } from "../../exec/ssh/limit.ts";
import type { RunContext } from "../../runtime/tool.ts";

type FleetContext = Pick<RunContext, "settings" | "progress">;

/**
 * Runs a read on many hosts at once, under `ssh.parallel`, and reports progress. Answers keep the hosts' order.
 * `runOne` is called for every host, also after the call's signal has aborted: `ssh.run` then ends at once.
 */
export function fanOut<Answer>(
  hosts: readonly string[],
  context: FleetContext,
  runOne: (host: string) => Promise<Answer>,
): Promise<Answer[]> {
  const limit = new Limit(context.settings.ssh.parallel);
  const run = withProgress(hosts, context, runOne);
  return Promise.all(hosts.map((host) => limit.run(() => run(host))));
}

/** Runs a change on the first host, then in batches. After a failure no batch starts, so hosts may be left out. */
export async function rollOut<Answer>(
  hosts: readonly string[],
  context: FleetContext,
  runOne: (host: string) => Promise<Answer>,
  succeeded: (answer: Answer) => boolean,
): Promise<Answer[]> {
  const run = withProgress(hosts, context, runOne);
  const answers: Answer[] = [];
  while (answers.length < hosts.length && answers.every(succeeded)) {
    const size = answers.length === 0 ? 1 : context.settings.ssh.batch;
    answers.push(...(await Promise.all(hosts.slice(answers.length, answers.length + size).map(run))));
  }
  return answers;
}

function withProgress<Answer>(
  hosts: readonly string[],
  { progress }: FleetContext,
  runOne: (host: string) => Promise<Answer>,
): (host: string) => Promise<Answer> {
  const running = new Set<string>();
  let done = 0;
  const report = (): void => {
    const waiting = running.size > 0 && running.size <= 3 ? `; waiting for ${[...running].join(", ")}` : "";
    progress(`${done} of ${counted(hosts.length, "host")} done${waiting}`);
  };
  return async (host) => {
    running.add(host);
    report();
    const answer = await runOne(host);
    running.delete(host);
    done++;
    report();
    return answer;
  };
}
