// The tools that work beside kubectl.
import {
  all,
  any,
  contacts,
  dryRun,
  endless,
  fills,
  harmless,
  has,
  high,
  login,
  low,
  medium,
  obeys,
  reads,
  runs,
  secret,
  when,
  writes,
} from "../program/rules.ts";
import type { Family, Spec } from "../program/spec.ts";
import { NAME } from "../value.ts";
import { usesCluster } from "./kubectl.ts";

const FOLLOWS = { "-f --follow -w --watch": endless };

/** Whole manifests have their Secrets masked on the way out. Pieces of them could not be recognised. */
const showsManifests = when(
  (call) => call.frame.captured,
  secret("passes on a release's manifests, with any Secrets among them"),
  harmless,
);

function helm(): Spec {
  const renders = {
    "--post-renderer=": runs,
    "--output-dir=": fills,
    "--dependency-update": medium("downloads charts"),
  };
  const values =
    "-f= --values= --set= --set-string= --set-file= --set-json= --version= --timeout= --install -i --wait --atomic --create-namespace --reuse-values --dry-run?";
  const showsFiles: Spec["does"] = (call) =>
    reads(
      call,
      call.values("-f", "--values", "--set-file").map((file) => file.replace(/^[^=]*=/, "")),
    );
  const changes = (reason: string): Spec => ({
    options: values,
    flags: renders,
    does: when(
      (call) => call.isOn("--dry-run"),
      all(dryRun, showsFiles, when(has("--reuse-values"), showsManifests, harmless)),
      high(reason),
    ),
  });
  return {
    style: "exact",
    options:
      "-n= -o= --namespace= --kube-context= --output= --debug --kube-as-user= --burst-limit= --registry-config= --repository-config=",
    flags: { "--kubeconfig=": obeys, "--kube-apiserver= --repo=": contacts("https"), "--kube-token=": login },
    always: usesCluster("--kube-context"),
    verbs: {
      "list ls": (call) => call.has("-q", "--short") && call.prints(NAME),
      "history hist search show inspect version env lint verify help completion": harmless,
      status: when(has("--debug"), secret("prints a release's values, which often hold credentials"), harmless),
      template: { options: values, flags: renders, does: showsFiles },
      get: {
        verbs: {
          "notes metadata": harmless,
          "manifest hooks": showsManifests,
          "values all": secret("prints a release's values, which often hold credentials"),
        },
      },
      diff: {
        flags: { ...renders, "--show-secrets --show-secrets-decoded": secret("prints the values in Secrets") },
        does: harmless,
      },
      repo: {
        verbs: {
          "list ls": harmless,
          "update up": low("refreshes the lists of charts"),
          add: all(medium("adds the chart repository {}"), (call, names) => contacts("https")(call, names.slice(1))),
        },
      },
      "dependency dep": {
        verbs: { "list ls": harmless, "update up build": medium("downloads a chart's dependencies") },
      },
      plugin: { verbs: { "list ls": harmless } },
      "pull fetch package create": {
        flags: { "-d= --destination= --untardir=": fills },
        does: medium("writes a chart here"),
      },
      install: changes("installs {} in the cluster"),
      upgrade: changes("upgrades the release {}"),
      rollback: changes("rolls back the release {}"),
      "uninstall un delete del": changes("removes the release {} and all its resources"),
      test: high("starts the test pods of {}"),
    },
  };
}

export const cluster: Family = {
  helm,
  flux: () => ({
    style: "exact",
    options: "-n= -A --namespace= --context= --timeout= --all-namespaces --verbose",
    flags: { "--kubeconfig=": obeys, "--server=": contacts("https") },
    always: usesCluster("--context"),
    verbs: {
      "get logs events check stats tree trace version diff build": { flags: FOLLOWS, does: harmless },
      export: when(has("--with-credentials"), secret("prints the credentials of sources"), harmless),
      reconcile: high("makes Flux apply {} now"),
      "suspend resume": high("stops or restarts Flux's control of {}"),
      "delete uninstall": high("removes {}, and perhaps all that it manages"),
    },
  }),
  argocd: () => ({
    style: "exact",
    options:
      "--grpc-web --insecure --plaintext --core --port-forward --port-forward-namespace= --kube-context= --argocd-context=",
    flags: { "--server=": contacts("https"), "--auth-token=": login },
    verbs: {
      version: harmless,
      "app appset proj cluster repo cert account": {
        verbs: {
          "list get diff history manifests resources logs wait can-i get-user-info": { flags: FOLLOWS, does: harmless },
          sync: {
            options: "--dry-run --prune",
            instead: { "--dry-run": dryRun },
            does: high("syncs {} into the cluster"),
          },
          "delete rm": high("deletes {}, and perhaps all that it manages"),
          "generate-token": secret("makes and prints a token"),
        },
      },
    },
  }),
  kustomize: () => ({
    style: "exact",
    verbs: {
      version: harmless,
      build: {
        flags: {
          "-o= --output=": writes,
          "--enable-alpha-plugins --enable-exec --helm-command=": high("runs plugins"),
        },
        does: harmless,
      },
    },
  }),
  stern: () => ({
    style: "exact",
    options: "--context= --no-follow",
    flags: { "--kubeconfig=": obeys },
    always: usesCluster("--context"),
    does: when(has("--no-follow"), harmless, endless),
  }),
  kubeadm: () => ({
    style: "exact",
    verbs: {
      version: harmless,
      certs: { verbs: { "check-expiration": harmless } },
      upgrade: { verbs: { "plan diff": harmless } },
      config: when(any(/^(pull|migrate)$/), high("changes the node's setup"), harmless),
      token: secret("prints or makes tokens for joining the cluster"),
      reset: high("takes this node out of its cluster, and deletes its state"),
    },
  }),
  istioctl: () => ({
    style: "exact",
    options: "-n= --context= --namespace=",
    always: usesCluster("--context"),
    verbs: {
      "version analyze proxy-status ps validate": harmless,
      "proxy-config pc": { verbs: { "cluster* listener* route* endpoint* bootstrap": harmless } },
    },
  }),
  "velero eksctl calicoctl cilium linkerd kind k3d cmctl": () => ({
    style: "exact",
    options: "-n= --namespace= --region= --profile=",
    verbs: {
      "version status check": harmless,
      "get describe": when(any(/kubeconfig|secret/), secret("prints credentials"), harmless),
      "backup restore schedule backup-location node endpoint": { verbs: { "get describe logs status list": harmless } },
      "delete uninstall": high("deletes {}"),
    },
  }),
  nomad: () => ({
    style: "single",
    verbs: {
      "status version": harmless,
      "job node alloc server deployment eval namespace": {
        verbs: { "status members list history logs validate plan": { flags: { "-f": endless }, does: harmless } },
      },
      var: secret("reads or changes Nomad's variables, which hold credentials"),
    },
  }),
  consul: () => ({
    style: "single",
    verbs: {
      "members info version catalog validate": harmless,
      operator: { verbs: { raft: { verbs: { "list-peers": harmless } } } },
      "kv acl": secret("reads or changes Consul's store, which may hold credentials"),
    },
  }),
  vault: () => ({
    style: "single",
    verbs: {
      "status version list": harmless,
      "secrets auth policy audit": { verbs: { list: harmless } },
      operator: {
        verbs: {
          "members key-status": harmless,
          raft: { verbs: { "list-peers": harmless } },
          seal: high("seals Vault, so that nothing can read from it"),
        },
      },
      kv: { verbs: { list: harmless, get: secret("prints the secret {}") } },
      "read print token login unwrap": secret("prints secrets or tokens ({})"),
    },
  }),
  "sops pass gopass op ansible-vault secret-tool": () => secret("reads or changes a store of secrets"),
};
