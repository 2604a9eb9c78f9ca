import { findKubeContext, kubeconfigFiles } from "../../exec/local/kubeconfig.ts";
import { type Argument, flagList, isOn, lastValue, operands, readArguments } from "../cli/arguments.ts";
import type { Program } from "../cli/program.ts";
import { CONNECTION, SOURCES } from "./flags.ts";
import { type Held, holdContext } from "./hold.ts";

export const ALL_NAMESPACES = "(all)";

const VALUED = [
  ...CONNECTION,
  ...SOURCES,
  ...flagList(`-o --output -l --selector -c --container -L -p --patch -e --env --field-selector --field-manager
    --grace-period --timeout --raw --subresource --template --prune-allowlist --applyset
    --kuberc --log-flush-frequency --profile --profile-output --vmodule`),
];
/** These reach no cluster, or are there to read and change the kubeconfig itself. */
const LOCAL = flagList("config ctx ns completion help kustomize options plugin");

function read(args: string[]): Argument[] {
  const found = readArguments(args, { valued: VALUED });
  // For logs, these two mean follow and previous.
  const isLogs = operands(found)[0] === "logs";
  return isLogs ? readArguments(args, { valued: VALUED.filter((flag) => flag !== "-f" && flag !== "-p") }) : found;
}

function namespaceNamed(found: Argument[]): string | undefined {
  if (isOn(found, "-A", "--all-namespaces")) return ALL_NAMESPACES;
  const [verb, ...paths] = operands(found);
  // For cp, NAMESPACE/POD:PATH beats the flag.
  const inPath = verb === "cp" ? paths.map((path) => /^([^/:]+)\/[^/:]+:/.exec(path)?.[1]).find(Boolean) : undefined;
  return inPath ?? lastValue(found, "-n", "--namespace");
}

export const kubectl: Program<Held> = {
  name: "kubectl",
  timeout: 120,

  async aim({ args, stdin }, cwd, settings) {
    const found = read(args);
    if (LOCAL.includes(operands(found)[0] ?? "help")) return {};
    const files = kubeconfigFiles(settings, cwd, lastValue(found, "--kubeconfig"));
    const context = await findKubeContext(files, lastValue(found, "--context"));
    const named = namespaceNamed(found);
    if (!context?.entry) return { target: { context: context?.name, namespace: named } };

    const usual = context.entry.namespace || "default";
    const hasManifest = found.some(({ flag = "", value }) => SOURCES.includes(flag) && value);
    const namespace =
      named || (hasManifest ? (await import("./manifests.ts")).namespacesIn(found, { stdin, cwd, usual }) : usual);
    return { target: { context: context.name, namespace }, held: { files, context } };
  },

  launch: (args, held, start, settings) => holdContext(read(args), args, held, start, settings),

  preview: async (args, previewer) => (await import("./preview.ts")).previewKubectl(read(args), previewer),
};
