import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Settings } from "../../config/settings.ts";

/** The context that kubectl would use here by default: the first that its files name. */
export async function currentKubeContext(settings: Settings): Promise<string | undefined> {
  const { parse } = await import("yaml");
  for (const file of (settings.env.KUBECONFIG || join(settings.home, ".kube/config")).split(delimiter)) {
    try {
      const context: unknown = parse(readFileSync(file, "utf8"))?.["current-context"];
      if (context) return String(context);
    } catch {
      // kubectl passes over a missing file, and reports a broken one itself.
    }
  }
  return undefined;
}
