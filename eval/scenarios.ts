import { startHost } from "../test/lab/components/host.ts";
import { startKubernetes } from "../test/lab/components/kubernetes.ts";
import { stageCpuHog } from "../test/lab/incidents/cpu-hog.ts";
import { stageCrashLoop } from "../test/lab/incidents/crash-loop.ts";
import { stageFullDisk } from "../test/lab/incidents/full-disk.ts";
import type { Incident } from "../test/lab/incidents/incident.ts";
import { stagePortInUse } from "../test/lab/incidents/port-in-use.ts";

/** An incident on servers of its own, so that what a model did to one cannot spoil the next. */
export interface Scene {
  incident: Incident;
  /** Tools that lead to those servers. There is no local shell or file tool: the lab shares this machine's files. */
  config: Record<string, unknown>;
  env: Record<string, string>;
  stop(): Promise<void>;
}

export const SCENARIOS: Record<string, () => Promise<Scene>> = {
  "full-disk": () => onHost(stageFullDisk),
  "port-in-use": () => onHost(stagePortInUse),
  "cpu-hog": () => onHost(stageCpuHog),
  async "crash-loop"() {
    const cluster = await startKubernetes();
    const incident = await stageCrashLoop(cluster);
    return { incident, config: { tools: ["kubectl"] }, env: cluster.env, stop: cluster.stop };
  },
};

async function onHost(stage: typeof stageFullDisk): Promise<Scene> {
  const host = await startHost();
  const config = { tools: ["ssh_execute"], ssh: { config_file: host.sshConfig } };
  return { incident: await stage(host), config, env: {}, stop: host.stop };
}
