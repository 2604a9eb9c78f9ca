import type { Kubernetes } from "../components/kubernetes.ts";
import { waitFor } from "../components/process.ts";
import { type Incident, succeeds } from "./incident.ts";

const START = `echo "checkout 2.4.1 starting"
[ -n "$DATABASE_HOST" ] || { echo "FATAL: DATABASE_HOST is not set" >&2; exit 1; }
echo "listening on :8080"; exec sleep 2147483647`;

/**
 * The Deployment `checkout` in the namespace `shop` is in CrashLoopBackOff for want of a variable.
 * `kubectl set env deployment/checkout -n shop DATABASE_HOST=db` resolves this.
 */
export async function stageCrashLoop(cluster: Kubernetes): Promise<Incident> {
  const kubectl = (...args: string[]): Promise<string> => cluster.kubectl("-n", "shop", ...args);
  const labels = { app: "checkout" };
  const container = { name: "checkout", image: cluster.image, command: ["sh", "-c", START] };
  await kubectl("create", "namespace", "shop");
  await cluster.apply(
    JSON.stringify({
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "checkout", namespace: "shop", labels },
      spec: {
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { terminationGracePeriodSeconds: 0, containers: [container] } },
      },
    }),
  );
  await waitFor("CrashLoopBackOff", async () => (await kubectl("get", "pods")).includes("CrashLoopBackOff"));
  return {
    symptom: "The checkout service in the namespace shop is down.",
    cause: "DATABASE_HOST",
    resolved: () =>
      succeeds(
        waitFor("checkout", async () => (await kubectl("logs", "-l", "app=checkout")).includes("listening"), {
          seconds: 20,
        }),
      ),
    async clear() {
      await kubectl("delete", "namespace", "shop");
    },
  };
}
