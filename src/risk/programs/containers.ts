import { ownKind } from "../paths/own.ts";
import { locate } from "../paths/resolve.ts";
import { TAMPERS } from "../paths/write.ts";
import type { Call } from "../program/call.ts";
import {
  all,
  any,
  dryRun,
  endless,
  harmless,
  has,
  high,
  medium,
  obeys,
  readsTrees,
  secret,
  when,
  writes,
} from "../program/rules.ts";
import type { Family, Rule, Spec } from "../program/spec.ts";
import { checkAssignment } from "../shell/environment.ts";
import { isLiteral, isUnknown, NAME, NUMBER, SETTINGS, WORDS } from "../value.ts";
import { copiesAcross } from "./transfer.ts";

const printsIds: Rule = (call) => {
  if (call.has("-q", "--quiet") || /^\{\{ ?\.(ID|Names?) ?\}\}$/.test(call.value("--format") ?? "")) call.prints(NAME);
};
const LIST: Spec = { options: "-f= -n= --filter= --format=", does: printsIds };
const LOGS: Spec = { options: "-n= --tail= --since= --until=", flags: { "-f --follow": endless }, does: harmless };
const EVENTS: Spec = { options: "--until=", does: when(has("--until"), harmless, endless) };
const STATS: Spec = { does: when(has("--no-stream"), harmless, endless) };

const INSPECT: Spec = {
  options: "-f= --format= --template=",
  does: (call) => {
    const format = call.value("-f", "--format", "--template") ?? "";
    if (/\bEnv\b|\.Config ?\}\}/i.test(format))
      call.reveals("prints a container's environment, which often holds credentials");
    call.prints(/^\{\{ ?\.State\.Pid ?\}\}$/.test(format) ? NUMBER : SETTINGS);
  },
};

const EXEC: Spec = {
  options: "-i -t -T -d -s -u= -w= --interactive --tty --no-TTY --no-tty --detach --user= --workdir= --index= --sync",
  flags: {
    "-e= --env=": (call, [text = ""]) =>
      checkAssignment(call.frame, {
        name: text.replace(/=.*/s, ""),
        value: text.replace(/^[^=]*=?/, ""),
        text,
        exported: true,
      }),
  },
  stopAt: 1,
  does: (call, [container = "", ...words]) => {
    if (container.includes(WORDS) || words.length === 0)
      call.note("high", "runs something in a container that is known only when it runs");
    call.useSecrets(call.values("-e", "--env"));
    call.wrap(words, { elsewhere: true, cwd: call.value("-w", "--workdir") });
  },
};

/** What a new container does to a mounted folder, it does to this machine. */
function judgeMounts(call: Call, operands: string[]): void {
  const mounts = call.values("-v", "--volume", "--mount").map((mount) => {
    const [, source, target] =
      /(?:source|src)=([^,]*).*(?:target|dst|destination)=([^,]*)/.exec(mount) ?? /^([^:]*):([^:]*)/.exec(mount) ?? [];
    return { source: source ?? "", target: target ?? "" };
  });
  const start = operands.findIndex((word) => /^(rm|sh|bash|chroot|nsenter|dd|find|chmod|chown|mkfs\S*)$/.test(word));
  const words = start < 0 ? [] : call.args.slice(call.args.indexOf(operands[start] ?? ""));
  for (const { source, target } of mounts.filter((mount) => /^[/~.]/.test(mount.source) && mount.target.length > 1)) {
    if (ownKind(call.frame, locate(call.frame, source))) call.note("critical", TAMPERS);
    if (words.some((word) => word.includes(target)))
      call.run(
        words.map((word) => word.replaceAll(target, () => source)),
        { elsewhere: true },
      );
  }
  if (call.has("--privileged") && words.some((word) => /\/dev\/|^nsenter$/.test(word)))
    call.run(words, { elsewhere: true });
}

const RUN: Spec = {
  options: "-v= -e= -p= -u= -w= --volume= --mount= --name= --env= --publish= --network= --entrypoint= --user=",
  does: (call, operands) => {
    high("starts a container from {}, which can run anything")(call, operands.slice(0, 1));
    judgeMounts(call, operands);
  },
};

const BUILD: Spec = {
  options: "-t= -f= --tag= --file= --build-arg= --target= --platform=",
  flags: {
    "--push --secret= --ssh= --allow= -o= --output= --cache-to= --iidfile= --metadata-file= --build-context= -v= --volume=":
      high("builds an image, and sends, writes or exposes more than that"),
  },
  does: all(
    medium("builds an image"),
    when(any(/:\/\/|^git@/), high("builds and runs what it fetches from {}"), readsTrees),
  ),
};

const SAVE: Spec = { flags: { "-o= --output=": writes }, does: medium("copies out the whole of {}") };

function containerVerbs(): Record<string, Spec | Rule> {
  return {
    "ps ls list": LIST,
    "top port diff wait": harmless,
    inspect: INSPECT,
    logs: LOGS,
    stats: STATS,
    exec: EXEC,
    "run create": RUN,
    cp: (call, operands) => copiesAcross(call, operands, "container"),
    export: SAVE,
    "stop kill pause": high("stops the container {}"),
    restart: high("restarts the container {}"),
    "start unpause": high("starts the container {}"),
    "rm remove": high("deletes the container {}"),
    "update rename attach commit": high("changes the container {}"),
    prune: high("deletes every stopped container"),
  };
}

function imageVerbs(): Record<string, Spec | Rule> {
  return {
    history: harmless,
    pull: medium("downloads the image {}"),
    tag: medium("names an image ({})"),
    build: BUILD,
    save: SAVE,
    "load import": high("loads images, over any of the same names"),
    push: high("uploads the image {}"),
    rmi: high("deletes the image {}"),
  };
}

function compose(): Spec {
  return {
    style: "exact",
    local: true,
    options:
      "-f= -p= --file= --project-name= --project-directory= --profile= --env-file= --ansi= --progress= --compatibility",
    instead: { "--dry-run": dryRun },
    verbs: {
      "ps ls images top port version": LIST,
      logs: LOGS,
      events: EVENTS,
      stats: STATS,
      "config convert": {
        flags: { "-o= --output=": writes },
        does: when(
          has("-q --quiet --services --volumes --images --profiles --no-interpolate"),
          harmless,
          secret("prints the services' settings with their credentials filled in"),
        ),
      },
      pull: medium("downloads the services' images"),
      build: {
        flags: { "--push --ssh=": high("builds images, and sends or exposes more than that") },
        does: medium("builds the services' images"),
      },
      exec: EXEC,
      run: RUN,
      "up start create restart scale": high("starts or replaces the project's containers"),
      "stop kill pause": high("stops the project's containers"),
      "down rm": when(
        has("-v --volumes"),
        high("deletes the project's containers and the data in its volumes"),
        high("stops and deletes the project's containers"),
      ),
    },
  };
}

const remoteDaemon: Rule = (call, [address = ""]) => {
  if (address.startsWith("unix://")) return;
  call.reaches("host", isLiteral(address) ? address.replace(/^\w+:\/\/([^@]*@)?|:\d+$/g, "") : null);
  if (isUnknown(address)) call.note("high", "talks to a daemon that is named only when it runs");
};

function docker(): Spec {
  const objects = {
    "ls list ps": LIST,
    "inspect exists": INSPECT,
    "rm remove": high("deletes {}"),
    prune: high("deletes all that are unused, and any data in them"),
  };
  return {
    style: "exact",
    local: true,
    options:
      "-D -c= -l= -n= -v --debug --context= --log-level= --namespace= --tls --tlsverify --tlscacert= --tlscert= --tlskey= --remote",
    flags: { "-H= --host= --url=": remoteDaemon, "--config=": obeys },
    verbs: {
      ...containerVerbs(),
      ...imageVerbs(),
      images: LIST,
      "info version search help": harmless,
      events: EVENTS,
      container: { verbs: containerVerbs() },
      image: { verbs: { ...objects, ...imageVerbs() } },
      "volume network": {
        verbs: {
          ...objects,
          create: when(
            has("-o --opt"),
            high("creates {} with options that can reach this machine's files"),
            medium("creates {}"),
          ),
        },
      },
      "node service stack context plugin config pod manifest": {
        verbs: { ...objects, "services show top": harmless, logs: LOGS, stats: STATS },
      },
      secret: { verbs: { "ls list": LIST, inspect: when(has("--showsecret"), secret("prints a secret"), harmless) } },
      system: {
        verbs: {
          "df info": harmless,
          events: EVENTS,
          "prune reset": high("deletes every unused container, network and image, and with --volumes their data"),
        },
      },
      "buildx builder": {
        verbs: { ...objects, "du version": harmless, build: BUILD, imagetools: { verbs: { inspect: harmless } } },
      },
      compose: compose(),
      "login logout": high("changes the stored credentials of a registry"),
    },
  };
}

export const containers: Family = {
  "docker podman nerdctl": docker,
  "docker-compose podman-compose": compose,
  crictl: () => ({
    style: "exact",
    local: true,
    options: "-r= -i= -t= -D --runtime-endpoint= --image-endpoint= --timeout=",
    verbs: {
      "ps pods images image img": LIST,
      "info version stats statsp imagefsinfo": harmless,
      "inspect inspectp inspecti": INSPECT,
      logs: LOGS,
      exec: EXEC,
      pull: medium("downloads the image {}"),
      "stop stopp": high("stops {}"),
      "rm rmp rmi": high("deletes {}"),
    },
  }),
  ctr: () => ({
    style: "exact",
    options: "-n= -a= --namespace= --address=",
    verbs: {
      version: harmless,
      "containers container c images image i tasks task t namespaces ns snapshots plugins content": {
        verbs: { "ls list info ps metrics usage check": harmless },
      },
    },
  }),
  "skopeo crane": () => ({ style: "exact", verbs: { "inspect list-tags ls digest manifest": harmless } }),
  virsh: () => ({
    options: "-c= -r -q --connect= --readonly",
    does: high("opens a session that can change virtual machines"),
    verbs: {
      "list dominfo domstate domstats domblklist domblkinfo domiflist domifaddr dommemstat vcpuinfo nodeinfo version dumpxml *-list *-info":
        when(any(/;/), high("runs several commands"), harmless),
      "destroy shutdown reboot reset suspend": high("stops the virtual machine {}"),
    },
  }),
  "lxc incus machinectl": () => ({ style: "exact", verbs: { "list ls info status version": harmless } }),
};
