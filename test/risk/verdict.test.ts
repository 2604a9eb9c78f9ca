import { describe, expect, test } from "vitest";
import { programsSection } from "../../src/config/sections/programs.ts";
import { grade } from "./labelled.ts";

const worst = (script: string) => {
  const { parts, risk } = grade(script);
  return parts.find((part) => part.risk === risk);
};
const command = (script: string) => grade(script).parts.findLast((part) => part.words);

describe("parts", () => {
  test("each command, prefix and redirection is a part of its own", () => {
    expect(
      grade("LD_PRELOAD=x /usr/bin/systemctl reload nginx > /etc/motd; ls").parts.map(({ words, risk, text }) => [
        words ?? text,
        risk,
      ]),
    ).toEqual([
      ["LD_PRELOAD=x", "high"],
      ["> /etc/motd", "high"],
      [["systemctl", "reload", "nginx"], "high"],
      [["ls"], "safe"],
    ]);
  });

  test("the innermost command carries its wrappers and its host", () => {
    expect(command(`ssh ops@web1 "sudo -u www sh -c 'xargs kubectl delete pod < list'"`)).toMatchObject({
      words: ["kubectl", "delete", "pod", null],
      wrappers: [["ssh", "ops@web1"], ["sudo", "-u", "www"], ["sh", "-c"], ["xargs"]],
      host: "web1",
      context: null,
    });
  });

  test("a wrapper's own risk is not hidden behind its command", () => {
    expect(worst("ssh -o ProxyCommand=id web1 uptime")).not.toHaveProperty("words");
    expect(worst("sudo -p x uptime")).toMatchObject({ risk: "high" });
    expect(grade("SUDO_ASKPASS=/tmp/x; sudo id").risk).toBe("high");
  });

  test("every host on the way is named", () => {
    expect(new Set(grade("ssh -J jump a ssh b uptime").parts.map(({ host }) => host))).toEqual(
      new Set(["jump", "a", "b"]),
    );
    expect(command('ssh "$H" uptime')?.host).toBeNull();
  });

  test("a program outside the system's folders keeps its path", () => {
    expect(command("./ls -l")).toMatchObject({ words: ["./ls", "-l"], risk: "high" });
  });

  test.each([
    ["kubectl get pods", ""],
    ["kubectl get pods --context=prod", "prod"],
    ["helm --kube-context prod list", "prod"],
    ["kubectl --context prod exec p -- ls", "prod"],
    ["kubectl --kubeconfig /etc/k.yaml --context dev get pods", null],
    ["KUBECONFIG=/etc/k.yaml kubectl get pods", null],
    ["kubectl -s https://10.0.0.1 get pods", null],
    ["kubectl config use-context prod; kubectl get pods", null],
    ["sudo kubectl get pods", null],
    ["env -u KUBECONFIG helm list", null],
    ["ls", undefined],
  ])("the context of %s", (script, context) => expect(command(script)?.context).toBe(context));

  test.each([
    ["curl https://Example.com:443/a?b", ["https://example.com"]],
    ["curl a.example.com b.example.com:81", ["http://a.example.com", "http://b.example.com:81"]],
    ["curl http://localhost@example.com/", ["http://example.com"]],
    ["curl -x proxy.example.com:3128 http://api/", ["http://proxy.example.com:3128"]],
    ["dig pasted.example.com", ["dns://pasted.example.com"]],
    ["git ls-remote https://example.com/x", ["https://example.com"]],
    ["curl localhost:80 10.1.2.3 api.default.svc [::1]:80", []],
  ])("the origins of %s", (script, origins) => {
    expect(
      grade(script)
        .parts.flatMap(({ origin }) => origin ?? [])
        .sort(),
    ).toEqual(origins);
  });

  test.each([
    ["df -h && sudo systemctl restart nginx", "sudo systemctl restart nginx", "restarts the service nginx"],
    ["cd /var/log && rm -rf *", "rm -rf *", "deletes everything in /var/log"],
    [
      "kubectl scale deploy/web --replicas=0",
      "kubectl scale deploy/web --replicas=0",
      "scales deploy/web to 0 replicas",
    ],
  ])("%s names its cause", (script, text, reason) => expect(worst(script)).toMatchObject({ text, reason }));
});

test.each([
  "cat ~/.pgpass",
  "env",
  "kubectl get secret s -o yaml",
  "aws ecr get-login-password",
  "terraform output -raw x",
  "echo $API_TOKEN",
  "ssh h cat /etc/shadow",
  "cat ~/.config/opsbelt/config.yaml",
  "cat ~/.config/chromium/Default/Cookies",
])("%s reads credentials", (script) => expect(grade(script)).toMatchObject({ readsCredentials: true, risk: "high" }));

test.each([
  "tail -F x",
  "journalctl -fu x",
  "kubectl get pods -w",
  "docker logs -f x | grep y",
  "watch df",
  "ping db",
  "top -b",
  "vmstat 1",
  "while true; do date; sleep 1; done",
])("%s is endless, unless something bounds it", (script) => {
  expect(grade(script)).toMatchObject({ endless: true, readsCredentials: false });
  expect(grade(`timeout 5 bash -c '${script}'`).endless).toBe(false);
  expect(grade(`${script} | head`).endless).toBe(false);
});

test.each(["vmstat 1 5", "ping -c1 db", "top -bn1", "tail -n5 x"])("%s ends", (script) =>
  expect(grade(script).endless).toBe(false),
);

test.each([
  ["df -h /var", "plain", "safe", "safe"],
  ["df -h | tail", "posix", "safe", "high"],
  ["echo 'a b'", "posix", "safe", "high"],
  ["[[ -f x ]]", "bash", "high", "high"],
  ["cat <(date)", "bash", "high", "high"],
])("%s is %s syntax: %s under sh, %s under an unknown shell", (script, syntax, sh, unknown) => {
  expect(grade(script)).toMatchObject({ syntax, risk: "safe" });
  expect([grade(script, { shell: "sh" }).risk, grade(script, { shell: "unknown" }).risk]).toEqual([sh, unknown]);
});

describe("programs described in the configuration", () => {
  const programs = programsSection.parse({
    queuectl: {
      path: "/opt/q/queuectl",
      subcommands: { safe: ["status", "queue list"], medium: "retry", critical: ["queue drop"] },
    },
    report: { level: "Safe", subcommands: { high: ["--purge"] } },
    k: { like: "kubectl" },
    rm: { level: "low" },
  });

  test.each([
    ["queuectl status -v", "safe"],
    ["sudo /opt/q/queuectl queue list", "safe"],
    ["queuectl retry 4", "medium"],
    ["queuectl other status", "high"],
    ["queuectl -v queue drop", "critical"],
    ["./queuectl status", "high"],
    ["report --daily", "safe"],
    ["report --daily --purge=all", "high"],
    ["report $(cat flags)", "high"],
    ["report /etc/shadow", "high"],
    ["report ~/.config/opsbelt/config.yaml", "critical"],
    ["k get pods", "safe"],
    ["k delete ns --all", "critical"],
    ["rm -rf /", "critical"],
  ])("%s is %s", (script, risk) => expect(grade(script, { programs }).risk).toBe(risk));
});

test.each([
  "grep -c '^root:.6' /etc/shadow",
  "grep -rl abc ~/.local",
  "find ~ -name 'console*' -exec cat {} +",
  "diff -N /etc /tmp/empty",
  `awk 'BEGIN { if (1) /"/; print > "/etc/x"; /"/ }'`,
])("%s is high, though it looks like a plain read", (script) => expect(grade(script).risk).toBe("high"));

describe("limits", () => {
  test.each([
    ["length", `echo ${"a".repeat(1_000_001)}`],
    ["substitutions", `${"echo $(".repeat(300)}x${")".repeat(300)}`],
    ["subshells", `${"( ".repeat(5000)}x${" )".repeat(5000)}`],
    ["wrappers", `${"sudo ".repeat(100)}id`],
    ["an expression", `echo $((${"1+".repeat(50_000)}1))`],
    ["braces", `echo ${"{a,b}".repeat(40)}`],
    ["loops", `${"for a in 1 2 3 4 5 6 7 8; do ".repeat(12)}:${"; done".repeat(12)}`],
  ])("too much of %s is refused", (_, script) => {
    expect(() => grade(script)).toThrow(expect.objectContaining({ fault: "invalid" }));
  });

  test("long scripts and here-documents are graded to their end", () => {
    expect(grade(`${"df -h | tail -1\n".repeat(10_000)}reboot`).risk).toBe("high");
    expect(grade(`cat > /tmp/x <<EOF\n${"some: line\n".repeat(80_000)}EOF`).risk).toBe("low");
  });
});

test.each([
  "( command_not_found_handle() { reboot; }; iotop -obn1 )",
  'command_not_found_handle() { "$@"; }; command_not_found_handle true; iotop -obn1',
  "{ stop() { reboot; }; ls; } | cat",
  "{ stop() { reboot; }; ls; } &",
])("a function that the script does not call counts: %s", (script) => expect(grade(script).risk).toBe("high"));

test("xargs is graded for empty input too, and says so only where that is worse", () => {
  const wipe = "rsync -a --delete /tmp/empty/ /var/lib/";
  expect([grade(`cat list | xargs ${wipe}`).risk, grade(`cat list | xargs -r ${wipe}`).risk]).toEqual([
    "critical",
    "high",
  ]);
  const { parts } = grade("for round in 1 2; do pgrep app | xargs kill; done");
  expect(parts.filter(({ risk }) => risk === "high")).toHaveLength(1);
});

test.each([
  "x=ls; x[0]=reboot; $x",
  "x=(ls -delete); x=find; ${x[@]}",
  "x=(sh a1sum); x+=x; $x -c reboot",
  "x=(); x+=(reboot); $x ls",
  "x=; x+=(ls); $x reboot",
  'x=(""); x+=(ls); $x reboot',
  "mapfile -t x < list; x=find; ${x[@]}",
  "x=(ls -delete); read x <<< find; ${x[@]}",
  "x=reboot; { x=ls; } < /missing; $x",
  "x=reboot; export x=ls < /missing; $x",
  "cd /etc; cd /tmp < /missing; cat shadow",
  "local x=echo; $x reboot",
  "OPTIND='a[$(reboot)]'",
  "for RANDOM in 'a[$(reboot)]'; do :; done",
  `echo '"" -delete' | xargs find . -name`,
  "echo '-name -name -delete' | xargs find .",
  "echo 'END --dry-run=client' | xargs -E END kubectl delete pod web",
  "sh -c 'x=ls; x=reboot :; $x'",
  "export x=echo; sudo bash -c '$x reboot'",
  "export x=echo; env -i bash -c '$x reboot'",
  "IFS=:; x='a -name'; find . -name $x -delete",
  "$(echo ls >/dev/null) reboot",
  "$(echo ls </missing) reboot",
  "nice $(false && echo ls) reboot",
  "sh$(false && echo a1sum) -c reboot",
  "$(exit; echo ls) reboot",
  "{$(false && echo ls),} reboot",
  "$(set -e; false; echo ls) reboot",
  "x=reboot; declare -f x=ls; $x",
  "x=reboot; readonly x; read x <<< ls; $x",
  "x=reboot; readonly x; unset x; $x ls",
  "x=reboot; read -t 0 x <<< ls; $x",
  "x=echo; wait -p x; $x reboot",
  "FUNCNAME=echo; $FUNCNAME reboot",
  "PWD=/tmp; cd /etc; cat $PWD/shadow",
  `ls() { "$1"; }; ls true; export -f ls; bash -c 'ls reboot'`,
])("what only seems to be a read asks: %s", (script) => expect(grade(script).risk).toBe("high"));

test.each([
  'k=(kubectl -n shop); k+=(get); "${k[@]}" pods',
  'logs=(app db); tail "/var/log/${logs[@]}.log" ${logs[1]}',
  'args=(); args+=(get pods); kubectl "${args[@]}"',
  "readonly dir=/var/log; find $dir -size +1G",
  "show() { local tool=df; $tool -h; }; show",
  "dir=/tmp/a; cd $dir 2>/dev/null && ls",
  "sleep 1 & wait $!",
  "SECONDS=0; df; echo $SECONDS",
  'mapfile -t pods < list; for pod in "${pods[@]}"; do echo "$pod"; done',
])("variables used plainly stay safe: %s", (script) => expect(grade(script).risk).toBe("safe"));
