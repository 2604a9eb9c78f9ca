import type { Effect, Target } from "../core/plan.ts";
import { shellJoin } from "../core/text.ts";
import type { Redactor } from "../output/redact/redactor.ts";

const MAX_STORED = 200_000;

/** All that a plan does, as a person reads it in a prompt or the audit. */
export function describeAction(effects: Effect[], redactor: Redactor): string {
  return effects.map((effect) => describeEffect(effect, redactor)).join("\n");
}

function describeEffect(effect: Effect, redactor: Redactor): string {
  switch (effect.kind) {
    case "script":
      return redactor.command(effect.script);
    case "argv": {
      const command = redactor.command(shellJoin(effect.argv));
      if (effect.stdin === undefined) return command;
      // Input to an inner command may be a script, of which a mask must hide no syntax.
      const input = effect.argv.includes("exec") ? redactor.command(effect.stdin) : redactor.text(effect.stdin);
      return `${command} <<'INPUT'\n${input}\nINPUT`;
    }
    case "file": {
      const link = effect.realPath === effect.path ? "" : ` (really ${effect.realPath})`;
      return redactor.text(`${effect.access} ${effect.path}${link}`);
    }
    case "http": {
      const headers = Object.entries(effect.headers ?? {}).map(([name, value]) => `\n${name}: ${value}`);
      return redactor.text(
        `${effect.method} ${effect.url}${headers.join("")}${effect.body ? `\n\n${effect.body}` : ""}`,
      );
    }
    case "declared":
      return redactor.text(effect.summary);
  }
}

/** "ops@web1, ops@web2", "this machine, context prod, namespace shop". */
export function describeTarget({ hosts, service, user, cwd, ...scopes }: Target): string {
  const local = user ? `this machine as ${user}` : "this machine";
  const named = hosts?.map((host) => (host.user ? `${host.user}@${host.name}` : host.name));
  const details = Object.entries(scopes).flatMap(([name, value]) => (value ? `${name} ${value}` : []));
  return [...(named ?? [service ? `service ${service}` : local]), ...details, ...(cwd ? [`in ${cwd}`] : [])].join(", ");
}

/** Redacted text of a size that can be stored and shown. A plan's summary is at its end, so both ends stay. */
export function bounded(text: string): string {
  if (text.length <= MAX_STORED) return text;
  const gap = `\n[${text.length - MAX_STORED} characters are not shown]\n`;
  return (text.slice(0, MAX_STORED / 2) + gap + text.slice(-MAX_STORED / 2)).toWellFormed();
}
