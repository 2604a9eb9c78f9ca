import { readdirSync } from "node:fs";
import { join } from "node:path";
import { busyboxArchive, IMAGE } from "./busybox.ts";
import { condaPath } from "./install.ts";
import { type Daemon, run, scratch, startDaemon, writeFiles } from "./process.ts";

/** The API server reaches the kubelet by this name. */
export const KUBELET_NAME = "127.0.0.1";

const BOOT = `
  mount --make-rshared /
  mkdir state && mount --bind state /var/lib && mount -t tmpfs lab /var/log
  # The kubelet rewrites these machine-wide settings as it starts, so it gets copies.
  for setting in vm/overcommit_memory vm/panic_on_oom kernel/panic kernel/panic_on_oops \\
    kernel/keys/root_maxkeys kernel/keys/root_maxbytes; do
    cat "/proc/sys/$setting" >"\${setting##*/}" && mount --bind "\${setting##*/}" "/proc/sys/$setting"
  done
  containerd -c containerd.toml &
  until [ -S sock ]; do sleep 0.1; done
  ctr -a sock -n k8s.io images import "$1"
  shift && exec "$@"`;

/** containerd and a kubelet, in process and mount namespaces of their own so that one kill removes every Pod. */
export async function startNode(kubeconfig: string): Promise<Daemon> {
  const folder = scratch("node");
  const network = { type: "bridge", bridge: "pods", ipam: { type: "host-local", subnet: "10.88.0.0/24" } };
  writeFiles(folder, {
    "cni/lab.conflist": JSON.stringify({ cniVersion: "0.4.0", name: "lab", plugins: [network] }),
    "containerd.toml": containerdConfig(folder),
    "kubelet.json": JSON.stringify(kubeletConfig(folder)),
  });
  const daemon = startDaemon(
    [
      ...["unshare", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child", "tini", "--"],
      ...["sh", "-ec", BOOT, "lab", await busyboxArchive(), condaPath("k8s", "bin/kubelet")],
      ...["--config", "kubelet.json", "--kubeconfig", kubeconfig, "--hostname-override", KUBELET_NAME],
      ...["--root-dir", join(folder, "kubelet"), "--cert-dir", join(folder, "certs")],
    ],
    { cwd: folder },
  );

  async function stop(): Promise<void> {
    await daemon.stop();
    // Killed containers leave their cgroups behind, empty.
    const ids = readdirSync(join(folder, "run"), { recursive: true, encoding: "utf8" }).flatMap(
      (path) => /\/k8s\.io\/([0-9a-f]{64})$/.exec(path)?.[1] ?? [],
    );
    const script = 'sleep 0.3; for id; do rmdir /sys/fs/cgroup/k8s.io/"$id" /sys/fs/cgroup/*/k8s.io/"$id"; done; true';
    await run(["sh", "-c", script, "lab", ...ids]);
  }
  return { ...daemon, stop };
}

function containerdConfig(folder: string): string {
  return `version = 2
root = "${folder}/containerd"
state = "${folder}/run"
disabled_plugins = ["io.containerd.internal.v1.opt"]
grpc.address = "${folder}/sock"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${IMAGE}"
restrict_oom_score_adj = true
cni = { bin_dir = "/usr/lib/cni", conf_dir = "${folder}/cni" }
`;
}

function kubeletConfig(folder: string): object {
  return {
    apiVersion: "kubelet.config.k8s.io/v1beta1",
    kind: "KubeletConfiguration",
    address: "127.0.0.1",
    healthzPort: 0,
    containerRuntimeEndpoint: `unix://${folder}/sock`,
    authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
    authorization: { mode: "AlwaysAllow" },
    cgroupsPerQOS: false,
    enforceNodeAllocatable: [],
    failSwapOn: false,
    oomScoreAdj: 0,
    makeIPTablesUtilChains: false,
    resolvConf: "",
    volumePluginDir: join(folder, "flex"),
    imageGCHighThresholdPercent: 100,
    evictionHard: { "memory.available": "50Mi" },
  };
}
