import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

/** Outside the repository, and readable by the other users that some servers run as. */
export const CACHE: string = process.env.OPSBELT_LAB_CACHE ?? "/var/cache/opsbelt-lab";

const DEBIAN_PACKAGES = [
  ...["openssh-client", "openssh-server", "sudo", "busybox", "dash", "zsh", "fish"],
  ...["docker.io", "containernetworking-plugins", "systemd", "nginx-light"],
  ...["prometheus", "victoria-metrics", "chromium"],
  ...["curl", "git", "iproute2", "openssl", "procps", "tini"],
];

const CONDA_ENVIRONMENTS = {
  k8s: ["kubernetes-server=1.34", "kubernetes-client=1.34", "etcd"],
  helm: ["kubernetes-helm=4"],
  terraform: ["terraform=1"],
  tofu: ["opentofu=1"],
  aws: ["awscli=2"],
  moto: ["moto=5", "flask", "flask-cors"],
  opensearch: ["opensearch=3"],
};

export function condaPath(name: keyof typeof CONDA_ENVIRONMENTS, ...parts: string[]): string {
  return join(CACHE, "env", name, ...parts);
}

/** Installs the programs that are missing, or throws with the reason. */
export function installPrograms(): void {
  mkdirSync(join(CACHE, "env"), { recursive: true });
  installDebianPackages();
  for (const [name, specs] of Object.entries(CONDA_ENVIRONMENTS)) {
    const prefix = join(CACHE, "env", name);
    const create = ["micromamba", "create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge"];
    installOnce(prefix, specs, [...create, ...specs]);
  }
}

/** Runs an installer that fills `folder`, unless an earlier run finished there with the same specs. */
export function installOnce(folder: string, specs: string[], installer: string[]): void {
  const marker = join(folder, ".lab-specs");
  const wanted = specs.join(" ");
  if (existsSync(marker) && readFileSync(marker, "utf8").trim() === wanted) return;
  // The check is repeated under the lock, since another run may have been installing the same thing.
  const script =
    'd=$1 s=$2; shift 2; grep -qsxF "$s" "$d/.lab-specs" || { rm -rf "$d" && "$@" && echo "$s" >"$d/.lab-specs"; }';
  install(wanted, [
    "flock",
    join(CACHE, `${basename(folder)}.lock`),
    "sh",
    "-c",
    script,
    "lab",
    folder,
    wanted,
    ...installer,
  ]);
}

function installDebianPackages(): void {
  const query = spawnSync("dpkg-query", ["-W", "-f", "${db:Status-Status} ${Package}\n", ...DEBIAN_PACKAGES]);
  if (query.error) throw new Error("The lab installs its servers with apt, so it needs Debian.");
  const present = String(query.stdout).split("\n");
  const missing = DEBIAN_PACKAGES.filter((name) => !present.includes(`installed ${name}`));
  if (missing.length === 0) return;

  // Without a policy, Debian starts each server on its default port as it is installed.
  const policy = "/usr/sbin/policy-rc.d";
  const ownPolicy = !existsSync(policy);
  if (ownPolicy) writeFileSync(policy, "#!/bin/sh\nexit 101\n", { mode: 0o755 });
  try {
    const apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=600"];
    install("Debian's package lists", [...apt, "update"]);
    install(missing.join(" "), [...apt, "install", "-y", "--no-install-recommends", ...missing]);
  } finally {
    if (ownPolicy) rmSync(policy);
  }
}

function install(what: string, [program = "", ...args]: string[]): void {
  console.error(`lab: installing ${what}`);
  const { status, error } = spawnSync(program, args, { stdio: ["ignore", 2, 2] });
  if (status === 0) return;
  const reason = error?.message ?? (status === 127 ? "its installer is not on PATH" : `exit status ${status}`);
  throw new Error(`The lab could not install ${what}: ${reason}. It needs apt-get, micromamba and npm.`);
}
