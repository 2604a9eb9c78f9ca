import type { Call } from "../program/call.ts";
import {
  all,
  are,
  contacts,
  critical,
  dryRun,
  endless,
  harmless,
  has,
  high,
  login,
  medium,
  obeys,
  reads,
  secret,
  when,
  writes,
} from "../program/rules.ts";
import type { Family, Rule, Spec } from "../program/spec.ts";
import { brief, isLiteral, isUnknown, NAME, SETTINGS, WORD, WORDS } from "../value.ts";
import { copiesAcross } from "./transfer.ts";

const NAMESPACES = /^(ns|namespaces?)$/;
const FOUNDATIONS =
  /^(ns|namespaces?|no|nodes?|crds?|customresourcedefinitions?|pv|persistentvolumes?|clusterroles?|clusterrolebindings?)$/;
const REPLACEABLE = /^(po|pods?|jobs?|ev|events?|rs|replicasets?)$/;
/** Stands for the output of `kubectl get namespaces`, and the like, so that deleting it all is seen for what it is. */
const EVERY_ONE = `${NAME}${NAME}`;

/** Another user, an emptied environment or a bundled kubectl has a kubeconfig of its own. */
function swapsKubeconfig([name, ...words]: (string | null)[]): boolean {
  if (name === "env" || name === "exec") return words.some((word) => word === null || word.startsWith("-"));
  return /^(sudo|su|runuser|doas|pkexec|run0|gosu|su-exec|setpriv|systemd-run|k3s|k0s|microk8s|minikube)$/.test(
    name ?? "",
  );
}

/** Notes which Kubernetes context a call uses, given the flag that names one. */
export function usesCluster(contextFlag: string): Rule {
  return (call) => {
    const named = call.value(contextFlag);
    const { report, elsewhere, wrappers } = call.frame;
    const moved =
      report.contextMoved ||
      wrappers.some(swapsKubeconfig) ||
      call.hasUnknownWords ||
      call.has("--kubeconfig", "--server", "--cluster", "--kube-apiserver");
    const short = call.name === "kubectl" && call.has("-s");
    call.reaches(
      "context",
      moved || short || (named === undefined ? elsewhere : !isLiteral(named)) ? null : (named ?? ""),
    );
  };
}

export const switchesContext: Rule = (call, values) => {
  call.frame.report.contextMoved = true;
  high("changes the cluster or namespace that later commands use ({})")(call, [call.name, ...call.verbs, ...values]);
};

/** The kinds that operands name, as `pods,svc NAME` or as `pod/a svc/b`. */
function kindsOf(operands: string[]): string[] {
  const named = operands.flatMap((word, index) =>
    word.includes("/") ? [word.slice(0, word.indexOf("/"))] : index === 0 ? word.split(",") : [],
  );
  return named.map((kind) => kind.toLowerCase().replace(/\..*/, ""));
}

function touchesSecrets(operands: string[]): boolean {
  return kindsOf(operands).some((kind) => /^secrets?$/.test(kind) || !isLiteral(kind));
}

function showsValues(call: Call): boolean {
  const format = call.value("-o", "--output") ?? (call.has("--template") ? "template" : "name");
  const metadataOnly =
    /^custom-columns=([\w-]+:\.?(type|metadata\.(name|namespace|creationTimestamp)),?)+$|^jsonpath=\{\.(items\[.\]\.)?(type|metadata\.name)\}$/;
  return (!/^(name|wide)$/.test(format) && !metadataOnly.test(format)) || call.has("-v", "--v") || call.hasUnknownWords;
}

const get: Rule = (call, operands) => {
  const raw = call.value("--raw");
  const format = call.value("-o", "--output") ?? "";
  if (
    raw !== undefined &&
    (/secrets|%|\/proxy\/(?!metrics|stats|healthz|configz)|\/exec/.test(raw) || isUnknown(raw))
  ) {
    call.reveals(`fetches ${brief(raw)}, which may hold credentials`);
  }
  if ((touchesSecrets(operands) || call.has("-f", "--filename", "-k")) && showsValues(call))
    call.reveals("prints the values in Kubernetes Secrets");
  if (/-file=/.test(format)) reads(call, [format.replace(/^[^=]*=/, "")]);
  const isEvery =
    operands.length === 1 && !call.has("-l", "--selector", "--field-selector") && FOUNDATIONS.test(operands[0] ?? "");
  const [kind = NAME] = kindsOf(operands);
  if (format === "name") call.prints(`${kind}/${isEvery ? EVERY_ONE : NAME}`);
  else if (/^(jsonpath=\{[^{}]*|custom-columns=\w*:)\.?(metadata\.name(space)?|spec\.nodeName)\}?$/.test(format))
    call.prints(isEvery ? EVERY_ONE : NAME);
  else if (format !== "") call.prints(SETTINGS);
};

const deletes: Rule = (call, operands) => {
  const kinds = kindsOf(operands);
  const names = operands.map((word) => word.replace(/^.*\//, ""));
  const everything = call.has("--all") || names.includes(EVERY_ONE);
  const everywhere = call.has("-A", "--all-namespaces") || call.value("-n", "--namespace") === "kube-system";
  if (kinds.some((kind) => NAMESPACES.test(kind)) && names.includes("kube-system")) {
    call.note("critical", "deletes kube-system, without which the cluster does not work");
  } else if (everything && kinds.some((kind) => FOUNDATIONS.test(kind) || (everywhere && !REPLACEABLE.test(kind)))) {
    critical("deletes every one of the cluster's {}")(call, kinds);
  }
  changes("deletes {} from the cluster")(call, operands);
};

function subject(call: Call, operands: string[]): string[] {
  const files = call.values("-f", "--filename", "-k", "--kustomize");
  return files.length > 0
    ? [...operands, "what is in", ...files.map((file) => (file === "-" ? "the manifest" : file))]
    : [...(call.has("--all") ? ["all"] : []), ...operands];
}

function changes(reason: string): Rule {
  return (call, operands) => high(reason)(call, subject(call, operands));
}

/** A change that `--dry-run=client` or `server` turns into a preview. */
function previewable(does: Rule, options = ""): Spec {
  const isDryRun = (call: Call): boolean =>
    call.isOn("--dry-run") && call.values("--dry-run").every((value) => /^(client|server|true)$/.test(value));
  const preview: Rule = (call, operands) => {
    dryRun(call, operands);
    if (call.has("--raw", "--edit")) does(call, operands);
    if (call.verbs[0] !== "create" && operands.length > 0 && touchesSecrets(operands) && showsValues(call))
      call.reveals("prints the values in Kubernetes Secrets");
    if (showsValues(call))
      reads(
        call,
        call
          .values("--from-file", "--from-env-file", "--key", "-f", "--filename")
          .map((file) => file.replace(/^[^=]*=/, "")),
      );
  };
  return {
    options: `--dry-run? --all --force --now --overwrite --server-side --prune --wait --ignore-not-found --ignore-daemonsets --delete-emptydir-data -R
      -f= -k= --filename= --kustomize= --from-file= --from-env-file= --key= --raw= --image= --replicas= --grace-period= --timeout= ${options}`,
    does: when(isDryRun, preview, does),
  };
}

const labels: Rule = (call, operands) => {
  // Removing or replacing a label can take a pod out of its service; on a node or a namespace it steers the cluster.
  const steers = call.has("--overwrite", "--all", "-A") && call.verbs[0] === "label";
  const isRisky =
    steers ||
    call.hasUnknownWords ||
    operands.some((word) => /-$|pod-security|^(app|version)=|ingress|istio|finalizer/.test(word));
  (isRisky ? high : medium)(`changes the ${call.verbs[0] === "label" ? "labels" : "annotations"} of {}`)(
    call,
    operands,
  );
  if (touchesSecrets(operands) && showsValues(call)) call.reveals("prints the values in Kubernetes Secrets");
};

function inside(call: Call, operands: string[]): string[] {
  return operands.slice(call.dashes ?? 1);
}

const exec: Rule = (call, operands) => {
  const words = inside(call, operands);
  if (
    operands
      .slice(0, operands.length - words.length)
      .some((word) => word.includes(WORDS) || (word === WORD && call.dashes === undefined))
  ) {
    call.note("high", "names its pod in words that are known only when it runs");
  }
  if (words.length === 0) call.note("high", "opens a session in a container");
  call.wrap(words, { elsewhere: true });
};

function starts(reason: string): Rule {
  return (call, operands) => {
    high(reason)(call, operands.slice(0, 1));
    if (call.dashes !== undefined && operands.some((word) => /^chroot$|^nsenter$/.test(word)))
      call.run(inside(call, operands), { elsewhere: true });
  };
}

function kubectlSpec(): Spec {
  const watches = { "-w --watch --watch-only": endless };
  return {
    style: "exact",
    options: `-n= -o= -l= -c= -v= -A --namespace= --context= --cluster= --user= --as= --as-group= --as-uid= --request-timeout= --output= --selector=
      --container= --field-selector= --template= --v= --all-namespaces --insecure-skip-tls-verify --certificate-authority= --client-certificate=
      --client-key= --tls-server-name= --no-headers --show-labels --warnings-as-errors --disable-compression --match-server-version`,
    flags: {
      "--kubeconfig= --kuberc=": obeys,
      "-s= --server=": contacts("https"),
      "--token= --password=": login,
      "--profile-output= --log-file=": writes,
      "--cache-dir= --profile= --output-directory=": high("writes files of its own ({})"),
    },
    always: usesCluster("--context"),
    verbs: {
      get: {
        options: "--raw= -f= -k= --filename= -L= --sort-by= --label-columns= --chunk-size=",
        flags: watches,
        does: get,
      },
      describe: when(
        (_, operands) => kindsOf(operands).includes("secret") && operands.some((word) => /token/.test(word)),
        secret("shows a service account's token"),
        (call) => call.prints(SETTINGS),
      ),
      "top explain version api-resources api-versions wait completion options help status projects tree cluster-info plugin":
        harmless,
      events: { flags: watches, does: harmless },
      logs: { options: "--tail= --since= --since-time= -p", flags: { "-f --follow": endless }, does: harmless },
      diff: { options: "-f= -k= --filename=", does: harmless },
      kustomize: {
        flags: {
          "-o= --output=": writes,
          "--enable-alpha-plugins --enable-exec --helm-command=": high("runs plugins"),
        },
        does: harmless,
      },
      krew: { verbs: { "list search info version": harmless } },
      argo: { verbs: { rollouts: { verbs: { "get list status version": { flags: watches, does: harmless } } } } },
      auth: { verbs: { "can-i whoami": harmless } },
      config: {
        verbs: {
          view: when(has("--raw --flatten"), secret("prints the credentials in the kubeconfig"), harmless),
          "current-context get-*": harmless,
          "use-context use set* unset delete-* rename-context": switchesContext,
        },
      },
      rollout: {
        verbs: {
          "status history": harmless,
          restart: previewable(changes("restarts every pod of {}")),
          undo: previewable(changes("rolls {} back")),
          "pause resume": changes("pauses or resumes the rollout of {}"),
        },
      },
      exec: { options: "-i -t -q --stdin --tty --quiet --pod-running-timeout=", closed: true, does: exec },
      cp: (call, operands) => copiesAcross(call, operands, "container"),
      "port-forward proxy": all(high("opens a local port that leads into the cluster"), endless),
      attach: high("attaches to the main process of {}"),
      debug: starts("starts a debugging container on {}"),
      run: previewable(starts("starts the pod {}")),
      apply: previewable(when(are(/^view-last-applied (?!secret)/), harmless, changes("applies {} to the cluster"))),
      create: previewable(
        when(are(/^token\b/), secret("makes and prints a token"), changes("creates {} in the cluster")),
      ),
      delete: previewable(deletes),
      "label annotate": previewable(when(has("--list"), harmless, labels)),
      "patch replace edit set expose autoscale": previewable(
        changes("changes {} in the cluster"),
        "-p= --patch= --type=",
      ),
      scale: previewable((call, operands) =>
        high("scales {} replicas")(call, [...operands, "to", call.value("--replicas") ?? "some"]),
      ),
      drain: previewable(changes("evicts every pod from the node {}")),
      "cordon uncordon taint": previewable(changes("changes which pods may run on {}")),
      certificate: high("approves or denies a certificate ({})"),
    },
  };
}

export const kubectl: Family = {
  "kubectl oc": kubectlSpec,
  "k3s k0s microk8s minikube":
    () =>
    (call, [verb = ""]) => {
      if (/^(kubectl|crictl|ctr|helm)$/.test(call.args[0] ?? ""))
        call.wrap(call.args.filter((word, index) => index !== 1 || word !== "--"));
      else if (!/^(status|version|ip|check-config)$/.test(verb))
        high("runs {}, which can change the cluster")(call, [call.name, ...call.args]);
    },
  "kubectx kubens": () =>
    when((_, names) => names.length > 0, switchesContext, when(has("-u --unset"), switchesContext, harmless)),
};
