import { parseConfig } from "../config/read.ts";
import type { Settings } from "../config/settings.ts";
import type { Result } from "../core/result.ts";
import type { Mode } from "../core/risk.ts";
import { matchesAny } from "../core/wildcard.ts";
import { HttpClient } from "../exec/http/client.ts";
import { LocalExecutor } from "../exec/local/executor.ts";
import { SshExecutor } from "../exec/ssh/executor.ts";
import { Output } from "../output/output.ts";
import { GrantStore } from "./approvals/grants.ts";
import { ApprovalStore } from "./approvals/store.ts";
import { assess } from "./assess.ts";
import { AuditWriter } from "./audit/writer.ts";
import { Call } from "./call.ts";
import { inputSchemaOf } from "./input-schema.ts";
import { Jobs } from "./jobs.ts";
import { Policy } from "./policy/policy.ts";
import type { Session } from "./session.ts";
import type { Tool } from "./tool.ts";
import type { CallOptions, Runtime, Scope, ToolInfo } from "./types.ts";

export interface Toolbox {
  tools: Tool[];
  /** The output and job tools, which no scope takes away. */
  always: Tool[];
  explainAbsent: Session["explainAbsent"];
  close(): Promise<void>;
}

export function openRuntime(settings: Settings, toolbox: Toolbox, caller: string): Runtime {
  const shared = {
    settings,
    policy: new Policy(settings),
    approvals: new ApprovalStore(settings),
    grants: new GrantStore(settings),
    audit: new AuditWriter(settings),
    jobs: new Jobs(),
    output: new Output(settings),
    local: new LocalExecutor(settings),
    ssh: new SshExecutor(settings),
    http: new HttpClient(settings),
    explainAbsent: toolbox.explainAbsent,
  };
  const active = new Set<Call>();
  let closing: Promise<void> | undefined;

  function call(session: Session, tool: string, args: unknown, options: CallOptions): Promise<Result> {
    const started = new Call(session, String(tool), args, closing ? { signal: AbortSignal.abort() } : options);
    active.add(started);
    void started.done.then(() => active.delete(started));
    return started.answer;
  }

  async function close(): Promise<void> {
    for (const each of active) each.release();
    await Promise.all([...active].map(({ done }) => done));
    await Promise.all([shared.ssh.close(), shared.http.close(), toolbox.close()]);
    shared.audit.close();
  }

  function view(scope: Scope, offered: Tool[]): Runtime {
    const own = offered.filter(({ name }) => !scope.tools || matchesAny(scope.tools, name));
    const tools = new Map([...own, ...toolbox.always].map((tool) => [tool.name, tool]));
    const session: Session = { ...shared, caller: scope.caller, callerMode: scope.mode, tools };
    const { approvals, grants, output, ssh, http, policy } = shared;
    return {
      ...{ settings, approvals, grants, output, ssh, http },
      caller: scope.caller,
      mode: policy.modeAt(undefined, scope.mode),
      tools: () => listTools(session),
      call: (tool, args, options = {}) => call(session, tool, args, options),
      assess: (command) => assess(command, session),
      as: (inner) => view({ ...inner, mode: inner.mode === undefined ? scope.mode : checkedMode(inner.mode) }, own),
      close: () => {
        closing ??= close();
        return closing;
      },
    };
  }

  return view({ caller }, toolbox.tools);
}

/** A caller in plain JavaScript can misspell it. */
function checkedMode(mode: Mode): Mode {
  return parseConfig({ mode }, () => "The scope").mode;
}

function listTools({ tools, policy, settings, callerMode }: Session): ToolInfo[] {
  const places = [undefined, ...Object.keys(settings.ssh.hosts)];
  const nothingChanges = places.every((host) => policy.modeAt(host, callerMode) === "readonly");
  return [...tools.values()]
    .filter((tool) => !(nothingChanges && tool.alwaysChanges))
    .map((tool) => ({
      name: tool.name,
      description: [tool.description, tool.describe?.(settings)].filter(Boolean).join(" "),
      inputSchema: inputSchemaOf(tool),
      readOnly: nothingChanges || tool.readOnly === true,
    }));
}
