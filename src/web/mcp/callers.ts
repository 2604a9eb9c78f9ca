import { OpsbeltError } from "../../core/errors.ts";
import type { Mode } from "../../core/risk.ts";
import { suggestion } from "../../core/text.ts";
import { matchesWildcard } from "../../core/wildcard.ts";
import type { Runtime } from "../../runtime/types.ts";
import { fingerprint, MAKE_A_TOKEN, MIN_TOKEN_LENGTH } from "../access/tokens.ts";

const VARIABLE = "OPSBELT_MCP_TOKEN";

/** The holder of one bearer token. */
export interface Caller {
  /** As in the audit. The prefix keeps it apart from `cli` and the other callers, whose outputs are not its own. */
  name: string;
  fingerprint: string;
  runtime: Runtime;
}

interface Entry {
  token_env: string;
  mode?: Mode | undefined;
  tools?: string[] | undefined;
}

export function findCallers(runtime: Runtime, { exposed }: { exposed: boolean }): Caller[] {
  const { env, serve, locate } = runtime.settings;
  const entries: [string, Entry][] = Object.entries(serve.tokens);
  // The configuration may give the usual variable a name and limits of its own.
  if (env[VARIABLE] && !entries.some(([, { token_env }]) => token_env === VARIABLE)) {
    if (serve.tokens.default) {
      const fix = `Rename it, or unset ${VARIABLE}.`;
      throw new OpsbeltError("invalid", `${locate(["serve", "tokens"])}: "default" is the name of ${VARIABLE}. ${fix}`);
    }
    entries.push(["default", { token_env: VARIABLE }]);
  }

  const holders = new Map([[env.OPSBELT_CONSOLE_TOKEN?.trim(), "the console"]]);
  return entries.map(([key, { token_env, mode, tools }]) => {
    const name = `mcp:${key}`;
    const token = env[token_env]?.trim() ?? "";
    const holder = holders.get(token);
    const problem = tokenProblem(token, exposed) ?? (holder && `is also the token of ${holder}`);
    if (problem) throw new OpsbeltError("invalid", `${token_env}, the token of ${name}, ${problem}. ${MAKE_A_TOKEN}`);
    holders.set(token, name);
    runtime.output.redactor.add(token);
    checkTools(runtime, key, tools ?? []);
    return { name, fingerprint: fingerprint(token), runtime: runtime.as({ caller: name, mode, tools }) };
  });
}

function tokenProblem(token: string, exposed: boolean): string | undefined {
  if (!token) return "is not set";
  if (!/^[!-~]+$/.test(token)) return "must be printable ASCII with no spaces";
  if (exposed && token.length < MIN_TOKEN_LENGTH)
    return `must be at least ${MIN_TOKEN_LENGTH} characters beyond loopback`;
  return undefined;
}

function checkTools(runtime: Runtime, key: string, patterns: string[]): void {
  if (patterns.length === 0) return;
  // The loosest view, since `readonly` does not list the tools that always change something.
  const names = runtime
    .as({ caller: runtime.caller, mode: "balanced" })
    .tools()
    .map(({ name }) => name);
  const wrong = patterns.find((pattern) => !names.some((name) => matchesWildcard(pattern, name)));
  if (wrong === undefined) return;
  const where = runtime.settings.locate(["serve", "tokens", key, "tools", patterns.indexOf(wrong)]);
  const fix = `${suggestion(wrong, names)} "opsbelt tools" lists them.`;
  throw new OpsbeltError("invalid", `${where}: no enabled tool matches "${wrong}".${fix}`);
}
