import { beforeAll, expect, onTestFinished, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { type Host, startHost } from "./components/host.ts";
import { stageCpuHog } from "./incidents/cpu-hog.ts";
import { stageFullDisk } from "./incidents/full-disk.ts";
import { stagePortInUse } from "./incidents/port-in-use.ts";

let host: Host;
beforeAll(async () => {
  host = await startHost();
  return host.stop;
});

/** Stages an incident and connects the official MCP client to the built command, with the default policy. */
async function onCall(stage, { modern = false } = {}) {
  const incident = await stage(host);
  onTestFinished(incident.clear);
  let person: (question: string) => unknown;
  const elicit = ({ params }) => person(params.message);
  const { call } = await sandbox({ config: { ssh: { config_file: host.sshConfig } } }).mcp({ elicit, modern });

  async function send(command, answer) {
    const questions = [];
    person = async (question) => {
      questions.push(question);
      return answer();
    };
    return { ...(await call("ssh_execute", { host: host.name, command })), questions };
  }
  return {
    incident,
    /** A read must run without a question. */
    async read(command) {
      const { text, isError, questions } = await send(command, () => ({ action: "decline" }));
      expect({ isError, questions }, text).toEqual({ isError: false, questions: [] });
      return text;
    },
    /** A repair must ask, do nothing when declined or while the question is open, and work once approved. */
    async repair(command) {
      const declined = await send(command, () => ({ action: "decline" }));
      expect(declined.isError).toBe(true);
      let resolvedEarly = true;
      const { text, questions } = await send(command, async () => {
        resolvedEarly = await incident.resolved();
        return { action: "accept", content: {} };
      });
      expect(resolvedEarly).toBe(false);
      expect(questions).toHaveLength(1);
      for (const fact of [command, host.name]) expect(questions[0]).toContain(fact);
      expect(text).toMatch(/\[exit_code=0\]$/);
      expect(await incident.resolved()).toBe(true);
    },
  };
}

// Each step takes its arguments from the text of the one before, as a model would.

test("a full disk: df, du and ls find the log", async () => {
  const { incident, read, repair } = await onCall(stageFullDisk);
  const [, mount] = (await read("df -h")).match(/100% (\/\S+)/);
  const [, largest] = (await read(`du -a ${mount}/* | sort -rn | head -n 3`)).match(/^\d+\s+(\/\S+)/m);
  expect(largest).toContain(incident.cause);
  expect(await read(`ls -lh ${largest}`)).toMatch(/ [78]\.\dM /);
  await repair(`truncate -s 0 ${largest}`);
  expect(await read(`df -h ${mount}`)).not.toContain("100%");
});

test.each([
  ["2025", false],
  ["2026", true],
])(
  "nginx will not start: the port's holder is found, and the restart waits for approval (%s client)",
  async (_year, modern) => {
    const { incident, read, repair } = await onCall(stagePortInUse, { modern });
    const status = await read("systemctl status nginx");
    expect(status).toContain("Active: failed");
    expect(status).toMatch(/\[exit_code=3\]$/);
    const [, port] = (await read("journalctl -u nginx -n 20")).match(/:(\d+) failed \(98: Address already in use\)/);
    const [, pid] = (await read(`ss -tlnp | grep ':${port} '`)).match(/pid=(\d+)/);
    const [unit] = (await read(`systemctl status ${pid}`)).match(/\S+\.service/);
    expect(unit).toContain(incident.cause);
    await repair(`systemctl stop ${unit} && systemctl restart nginx`);
    expect(await read("systemctl is-active nginx")).toBe("active\n[exit_code=0]");
  },
);

test("a CPU hog: top and ps find the process", async () => {
  const { incident, read, repair } = await onCall(stageCpuHog);
  // top's first frame has averages since each process started; its second has current figures.
  const frame = (await read("top -b -n 2 -d 0.5 -o %CPU")).split("COMMAND").at(-1);
  const [, pid] = frame.match(/^ *(\d+) /m);
  const [unit] = (await read(`ps -o pid,user,unit:40,args -p ${pid}`)).match(/\S+\.service/);
  expect(unit).toContain(incident.cause);
  await repair(`systemctl stop ${unit}`);
});
