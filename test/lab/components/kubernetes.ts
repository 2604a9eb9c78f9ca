import { join } from "node:path";
import { IMAGE } from "./busybox.ts";
import { condaPath } from "./install.ts";
import { KUBELET_NAME, startNode } from "./kubernetes-node.ts";
import { type Component, freePort, run, scratch, startDaemon, waitFor, writeFiles } from "./process.ts";

export interface Kubernetes extends Component {
  /** Points kubectl and helm at this cluster. */
  env: Record<string, string>;
  kubeconfig: string;
  /** The one image on the node. */
  image: string;
  /** Runs kubectl as the administrator and gives its stdout. */
  kubectl(...args: string[]): Promise<string>;
  apply(manifest: string): Promise<string>;
}

export interface KubernetesOptions {
  /** Names for the administrator's context; the first is current. `viewer`, which may do nothing, is always there. */
  contexts?: string[];
  /** Without a node it starts sooner, and Pods stay Pending. A lab can hold one node at a time. Default: true. */
  node?: boolean;
}

/** A real control plane and node. There is no cluster DNS, Service routing or metrics server. */
export async function startKubernetes({
  contexts = ["lab"],
  node = true,
}: KubernetesOptions = {}): Promise<Kubernetes> {
  const folder = scratch("k8s");
  const [etcdPort, peerPort, port] = [await freePort(), await freePort(), await freePort()];
  const [etcdUrl, server] = [`http://127.0.0.1:${etcdPort}`, `https://127.0.0.1:${port}`];
  const kubeconfig = join(folder, "kubeconfig");
  const helm = join(folder, "helm");
  const env = {
    KUBECONFIG: kubeconfig,
    KUBECACHEDIR: join(folder, "cache"),
    HELM_CACHE_HOME: helm,
    HELM_CONFIG_HOME: helm,
    HELM_DATA_HOME: helm,
  };
  const kubectl = (...args: string[]): Promise<string> => run(["kubectl", ...args], { env });
  const config = JSON.stringify(kubeconfigFor(server, join(folder, "certs/apiserver.crt"), contexts));
  // The cluster's own parts read a copy, so a test may switch the current context.
  writeFiles(folder, {
    kubeconfig: config,
    own: config,
    tokens: "lab-admin,admin,1,system:masters\nlab-viewer,viewer,2\n",
  });
  await run(["openssl", "genrsa", "-out", "sa.key", "2048"], { cwd: folder });

  const start = (program: string, flags: Record<string, string | number>): ReturnType<typeof startDaemon> => {
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    return startDaemon([condaPath("k8s", "bin", program), ...args], { cwd: folder });
  };
  const etcd = start("etcd", {
    "data-dir": "etcd",
    "listen-client-urls": etcdUrl,
    "advertise-client-urls": etcdUrl,
    "listen-peer-urls": `http://127.0.0.1:${peerPort}`,
  });
  const api = start("kube-apiserver", {
    "etcd-servers": etcdUrl,
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "secure-port": port,
    "endpoint-reconciler-type": "none",
    "cert-dir": "certs",
    "token-auth-file": "tokens",
    "authorization-mode": "RBAC",
    "service-cluster-ip-range": "10.96.0.0/24",
    "service-account-issuer": server,
    "service-account-key-file": "sa.key",
    "service-account-signing-key-file": "sa.key",
    "disable-admission-plugins": "ServiceAccount",
    "kubelet-preferred-address-types": "Hostname",
  });
  await api.ready(() => kubectl("get", "--raw", "/readyz"));
  const client = { kubeconfig: "own", "secure-port": 0, "leader-elect": "false" };
  const parts: Component[] = [
    start("kube-controller-manager", { ...client, "flex-volume-plugin-dir": "flex" }),
    api,
    etcd,
  ];

  if (node) {
    const worker = await startNode(join(folder, "own"));
    parts.unshift(worker, start("kube-scheduler", client));
    await worker.ready(() => kubectl("wait", "--for=condition=Ready", "--timeout=5s", `node/${KUBELET_NAME}`));
  }
  await waitFor("the default namespace", () => kubectl("get", "serviceaccount", "default"));
  return {
    env,
    kubeconfig,
    image: IMAGE,
    kubectl,
    apply: (manifest) => run(["kubectl", "apply", "-f", "-"], { env, input: manifest }),
    async stop() {
      for (const part of parts) await part.stop();
    },
  };
}

function kubeconfigFor(server: string, authority: string, contexts: string[]): object {
  return {
    apiVersion: "v1",
    kind: "Config",
    "current-context": contexts[0],
    clusters: [{ name: "lab", cluster: { server, "certificate-authority": authority } }],
    users: ["admin", "viewer"].map((name) => ({ name, user: { token: `lab-${name}` } })),
    contexts: [...contexts, "viewer"].map((name) => ({
      name,
      context: { cluster: "lab", user: name === "viewer" ? "viewer" : "admin" },
    })),
  };
}
