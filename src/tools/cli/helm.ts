import { findKubeContext, kubeconfigFiles } from "../../exec/local/kubeconfig.ts";
import { confirmCluster, type Held } from "../kubectl/hold.ts";
import { ALL_NAMESPACES } from "../kubectl/program.ts";
import { flagList, isOn, lastValue, operands, readArguments } from "./arguments.ts";
import type { Program } from "./program.ts";

const GRAMMAR = {
  valued: flagList(`
    -n --namespace --kube-context --kubeconfig --kube-apiserver --kube-token --kube-ca-file --kube-as-user
    --kube-as-group --kube-tls-server-name --burst-limit --qps --registry-config --repository-cache --repository-config
    -f --values --set --set-string --set-file --set-json --set-literal -o --output -l --labels --selector --version
    --repo --timeout --description --history-max --cascade --username --password --post-renderer --name-template`),
};
const OFFLINE = flagList(
  "completion create dependency env help lint package plugin pull push registry repo search show verify version",
);

export const helm: Program<Held> = {
  name: "helm",
  timeout: 300,
  async aim({ args }, cwd, settings) {
    const found = readArguments(args, GRAMMAR);
    if (OFFLINE.includes(operands(found)[0] ?? "help")) return {};
    const files = kubeconfigFiles(settings, cwd, lastValue(found, "--kubeconfig"));
    const context = await findKubeContext(files, lastValue(found, "--kube-context") ?? settings.env.HELM_KUBECONTEXT);
    if (!context) return {};
    const named = lastValue(found, "-n", "--namespace") ?? settings.env.HELM_NAMESPACE;
    const namespace = named || context.entry?.namespace || "default";
    return {
      target: { context: context.name, namespace: isOn(found, "-A", "--all-namespaces") ? ALL_NAMESPACES : namespace },
      env: { HELM_KUBECONTEXT: context.name, HELM_NAMESPACE: namespace },
      held: { files, context },
    };
  },
  async launch(args, held, start) {
    await confirmCluster(held);
    return start(args);
  },
  preview: async (args, previewer) =>
    (await import("./helm-preview.ts")).previewHelm(readArguments(args, GRAMMAR), previewer),
};
