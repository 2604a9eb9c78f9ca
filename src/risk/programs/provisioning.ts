import type { Call } from "../program/call.ts";
import { all, any, creates, harmless, has, high, low, medium, reads, secret, when, writes } from "../program/rules.ts";
import type { Family, Rule, Spec } from "../program/spec.ts";
import { isUnknown, namesSecret, SETTINGS, UNKNOWN } from "../value.ts";

const showsState = secret("prints the state with its sensitive values");

function terraform(): Spec {
  const output: Rule = (call, names) => {
    if (call.has("-raw", "-json") || names.some((name) => namesSecret(name) || isUnknown(name)))
      call.reveals("prints outputs in the clear, sensitive ones too");
  };
  return {
    style: "single",
    options: "-chdir= -no-color -version -v",
    does: harmless,
    verbs: {
      "version validate graph": harmless,
      providers: { does: harmless, verbs: { schema: harmless, lock: medium("rewrites the lock file") } },
      plan: {
        options: "-var= -var-file= -target= -replace=",
        flags: { "-out= -generate-config-out=": savesPlan },
        does: harmless,
      },
      show: when(has("-json"), showsState, (call) => call.prints(SETTINGS)),
      output,
      fmt: {
        options: "-check -diff -recursive -list -write?",
        does: when(
          (call) => call.isOn("-check") || call.value("-write") === "false",
          harmless,
          medium("reformats the configuration's files"),
        ),
      },
      "init get": {
        flags: {
          "-migrate-state -force-copy -from-module=": high("moves the state or copies a module in"),
          "-upgrade -reconfigure": medium("changes the providers or the backend in use"),
        },
        does: low("downloads providers and modules"),
      },
      workspace: {
        verbs: {
          "list show": harmless,
          "select new": medium("switches to the workspace {}"),
          delete: high("deletes the workspace {}"),
        },
      },
      state: {
        verbs: {
          "list show": harmless,
          pull: showsState,
          "rm mv push replace-provider": high("rewrites the state ({})"),
        },
      },
      apply: when(
        has("-destroy"),
        high("destroys everything that this configuration manages"),
        high("creates, changes and destroys real infrastructure"),
      ),
      destroy: when(
        has("-target"),
        high("destroys the targeted infrastructure"),
        high("destroys everything that this configuration manages"),
      ),
      "import taint untaint refresh force-unlock": high("changes the state or its lock ({})"),
      console: showsState,
    },
  };
}

/** A plan's file is made to be written again, so only where it lands matters. */
const savesPlan: Rule = (call, paths) =>
  (paths.every((path) => /plan(\.\w+)?$/.test(path) && !/\.(tf|sh|md|ya?ml)$/.test(path)) ? creates : writes)(
    call,
    paths,
  );

const ansible: Rule = (call: Call) => {
  const module = (call.value("-m", "--module-name") ?? "command").replace(/^ansible\.builtin\./, "");
  const script = call.value("-a", "--args") ?? UNKNOWN;
  call.reaches("host", null);
  if (/^(command|shell|raw)$/.test(module)) {
    if (script.includes("{{")) call.note("high", "has a template, which can run anything");
    call.wrapScript(script, { elsewhere: true });
  } else if (module === "file" && /state=absent/.test(script))
    call.run(["rm", "-r", /(?:path|dest|name)=(\S+)/.exec(script)?.[1] ?? UNKNOWN], { elsewhere: true });
  else if (
    !/^(ping|setup|stat|service_facts)$/.test(module) ||
    call.values("-a").some((text) => /\{\{|fact_path/.test(text))
  )
    high("runs the module {} on the hosts")(call, [module]);
};

export const provisioning: Family = {
  "terraform tofu terragrunt": terraform,
  pulumi: () => ({
    style: "exact",
    options: "-s= -C= --stack= --cwd=",
    flags: { "--show-secrets": secret("prints secrets in the clear") },
    verbs: {
      "version whoami about": harmless,
      stack: { does: harmless, verbs: { "ls output history": harmless } },
      "up destroy": high("changes or destroys real infrastructure"),
    },
  }),
  ansible: () => ({
    options:
      "-m= -a= -i= -l= -u= -f= -T= -b -o -v --module-name= --args= --inventory= --limit= --user= --forks= --become --become-user= --one-line",
    instead: { "--list-hosts": harmless },
    closed: true,
    does: ansible,
  }),
  "ansible-playbook": () => ({
    options: "-i= -l= -t= -e= -b -v --inventory= --limit= --tags=",
    instead: { "--syntax-check --list-hosts --list-tasks --list-tags": harmless },
    does: high("runs the playbook {} on its hosts"),
  }),
  "ansible-inventory": () =>
    when(has("--list --host --vars"), secret("prints the hosts' variables, which often hold credentials"), harmless),
  "ansible-doc tflint yamllint shellcheck hadolint": () =>
    all(when(has("--fix --init"), high("changes files"), harmless), when(any(/\//), reads)),
  "salt salt-call salt-ssh": () => (call, operands) => {
    const at = operands.findIndex((word) => /^cmd\.(run|shell)/.test(word));
    if (
      !/^(test\.(ping|version)|disk\.usage|status\.\w+|service\.status)$/.test(
        operands[call.name === "salt-call" ? 0 : 1] ?? "",
      )
    )
      high("runs {} on Salt's minions")(call, operands);
    if (at >= 0) call.runScript(operands[at + 1] ?? "", { elsewhere: true });
  },
  "make just task gradle mvn": () => high("runs a build's recipes, which can do anything"),
};
