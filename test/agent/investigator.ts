import { call } from "../support/mock-model.ts";

// Scripts for the lab's incidents. None knows its cause: each step is built from the result before it.

const ssh = (command) => call("ssh_execute", { host: "web1", command });
const kubectl = (command) => call("kubectl", { command });

function find(pattern, text) {
  const found = pattern.exec(text)?.[1];
  if (!found) throw new Error(`${pattern} is not in: ${text}`);
  return found;
}

function* fullDisk() {
  const mount = find(/100% +(\S+)/, yield ssh("df -P"));
  const file = find(/^\d+\s+(\S+)/, yield ssh(`du -ak ${mount}/* | sort -rn | head -n 3`));
  const fix = yield ssh(`truncate -s 0 ${file}`);
  return `${file} filled ${mount}. Fix: ${fix}. Now: ${find(/(\d+%)/, yield ssh(`df -P ${mount}`))} is used.`;
}

function* portInUse() {
  const port = find(/:(\d+) failed \(98/, yield ssh("journalctl -u nginx -n 30 --no-pager"));
  const pid = find(/pid=(\d+)/, yield ssh(`ss -ltnp sport = :${port}`));
  const unit = find(/([\w-]+\.service)/, yield ssh(`cat /proc/${pid}/cgroup`));
  const fix = yield ssh(`systemctl stop ${unit} && systemctl restart nginx`);
  return `${unit} held port ${port}. Fix: ${fix}. Now: ${yield ssh("systemctl is-active nginx")}`;
}

function* cpuHog() {
  const pid = find(
    /^\s*(\d+)/,
    yield ssh("ps -eo pid=,pcpu=,comm= --sort=-time,-pcpu | grep -vE ' (ps|sshd|bash|grep)$'"),
  );
  const unit = find(/([\w-]+\.service)/, yield ssh(`cat /proc/${pid}/cgroup`));
  const fix = yield ssh(`systemctl stop ${unit}`);
  return `${unit} was spinning. Fix: ${fix}. Now: ${yield ssh(`systemctl is-active ${unit}`)}`;
}

function* crashLoop() {
  const pod = find(/^(\S+) +0\/1/m, yield kubectl("get pods -n shop"));
  const variable = find(/(\w+) is not set/, yield kubectl(`logs ${pod} -n shop`));
  const deployment = `deployment/${pod.split("-")[0]}`;
  return `${deployment} lacks ${variable}. Fix: ${yield kubectl(`set env ${deployment} -n shop ${variable}=db`)}`;
}

const BY_SYMPTOM = [
  [/access log/, fullDisk],
  [/will not start/, portInUse],
  [/is slow/, cpuHog],
  [/checkout/, crashLoop],
];

/** A mock model's script. It replays the conversation's results through the steps for its symptom. */
export function investigator({ question, messages }) {
  const steps = BY_SYMPTOM.find(([symptom]) => symptom.test(question))[1]();
  let step = steps.next();
  for (const { role, content } of messages) if (role === "tool") step = steps.next(content);
  return step.value;
}
