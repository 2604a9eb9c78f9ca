import { readFileSync, statSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import type { Settings } from "../../config/settings.ts";

export interface KubeContext {
  name: string;
  /** Its entry: cluster, user and namespace. Absent when no file defines the name. */
  entry?: { cluster?: string; user?: string; namespace?: string } | undefined;
  /** Its cluster's address. Names alone do not tell: every k3s or kubeadm cluster comes with the same ones. */
  server?: string | undefined;
}

interface Kubeconfig {
  current: string;
  contexts: { name?: string; context?: KubeContext["entry"] }[];
  clusters: { name?: string; cluster?: { server?: string } }[];
}

/** Room for a thousand clusters with their certificates. */
const MAX_BYTES = 10_000_000;
const cache = new Map<string, { stamp: string; config: Kubeconfig }>();

/** The files that kubectl and helm merge, or only the one that `--kubeconfig` names. */
export function kubeconfigFiles(settings: Settings, cwd: string, named?: string): string[] {
  const listed = (settings.env.KUBECONFIG || join(settings.home, ".kube/config")).split(delimiter).filter(Boolean);
  return (named ? [named] : listed).map((file) => resolve(cwd, file));
}

/** The named context, else the current one. As in kubectl, the first file that has a value wins. */
export async function findKubeContext(files: string[], named?: string): Promise<KubeContext | undefined> {
  const configs = await readAll(files);
  const name = named || configs.find(({ current }) => current)?.current;
  if (!name) return undefined;
  const entry = configs.flatMap(({ contexts }) => contexts).find((each) => each?.name === name)?.context;
  if (!entry) return { name };
  const { cluster, user, namespace } = entry;
  return { name, entry: { cluster, user, namespace }, server: serverIn(configs, cluster) };
}

export async function findKubeServer(files: string[], cluster: string | undefined): Promise<string | undefined> {
  return serverIn(await readAll(files), cluster);
}

/** The context that kubectl would use here by default. */
export async function currentKubeContext(settings: Settings): Promise<string | undefined> {
  return (await findKubeContext(kubeconfigFiles(settings, settings.cwd)))?.name;
}

function serverIn(configs: Kubeconfig[], cluster: string | undefined): string | undefined {
  return configs.flatMap(({ clusters }) => clusters).find((each) => each?.name === cluster)?.cluster?.server;
}

async function readAll(files: string[]): Promise<Kubeconfig[]> {
  return (await Promise.all(files.map(readKubeconfig))).filter((config) => config !== undefined);
}

async function readKubeconfig(file: string): Promise<Kubeconfig | undefined> {
  try {
    const stats = statSync(file, { bigint: true });
    if (!stats.isFile() || stats.size > MAX_BYTES) return undefined;
    const stamp = `${stats.ino} ${stats.size} ${stats.ctimeNs}`;
    const known = cache.get(file);
    if (known?.stamp === stamp) return known.config;
    const text = readFileSync(file, "utf8");
    const { parse } = await import("yaml");
    const parsed = parse(text, { uniqueKeys: false, logLevel: "error" });
    const current = typeof parsed["current-context"] === "string" ? parsed["current-context"] : "";
    const [contexts = [], clusters = []] = [parsed.contexts, parsed.clusters].map((list) => [list ?? []].flat());
    const config = { current, contexts, clusters };
    cache.set(file, { stamp, config });
    return config;
  } catch {
    return undefined; // kubectl passes over a missing file, and reports a broken one itself.
  }
}
