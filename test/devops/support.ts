import { join } from "node:path";
import { sandbox } from "../support/sandbox.ts";

export const PROGRAMS = ["kubectl", "git", "docker", "terraform", "aws", "helm"];

// Stands in for a CLI where only its command line matters. test/lab runs the real ones.
const ECHO = `#!/bin/sh
for word in "$@"; do printf '<%s>' "$word"; done; echo
echo "workspace=$TF_WORKSPACE profile=$AWS_PROFILE helm=$HELM_KUBECONTEXT/$HELM_NAMESPACE"
case "$KUBECONFIG" in *:*) cat "\${KUBECONFIG%%:*}"; echo;; esac
cat
`;

export function kubeconfig(current, namespaces = { dev: "sandbox", prod: "shop" }, domain = "invalid") {
  const contexts = Object.entries(namespaces).map(([name, namespace]) => ({
    name,
    context: { cluster: name, user: "me", namespace },
  }));
  const clusters = contexts.map(({ name }) => ({ name, cluster: { server: `https://${name}.${domain}` } }));
  return JSON.stringify({ "current-context": current, contexts, clusters });
}

/** Puts a script in the sandbox's own `bin` folder. */
export function standIn(box, name, script = ECHO) {
  box.write(join(box.root, "bin", name), script, { mode: 0o755 });
}

/** A sandbox with every tool on, whose six programs print what they were given. */
export async function echoing({ config = {}, env = {} } = {}) {
  const box = sandbox({ config: { toolsets: ["all"], ...config }, env });
  for (const name of [...PROGRAMS, "tofu"]) standIn(box, name);
  box.env.PATH = `${box.root}/bin:/usr/bin:/bin`;
  const setKubeconfig = (...args) => box.write(join(box.home, ".kube/config"), kubeconfig(...args));
  setKubeconfig("dev");
  return { ...box, setKubeconfig, runtime: await box.runtime() };
}

/** Call options that answer every question, after `meanwhile`, and keep what was asked and graded. */
export function person({ verdict = "approved", meanwhile = (_request) => {} } = {}) {
  const seen = {
    requests: [],
    graded: undefined,
    get preview() {
      return seen.requests.at(-1)?.preview;
    },
    onGraded: (call) => {
      seen.graded = call;
    },
    approver: async (request) => {
      seen.requests.push(request);
      await meanwhile(request);
      return { verdict, by: "test" };
    },
  };
  return seen;
}
