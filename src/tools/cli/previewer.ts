import { createHash } from "node:crypto";
import { OpsbeltError } from "../../core/errors.ts";
import type { ArgvEffect } from "../../core/plan.ts";
import { clip, shellJoin } from "../../core/text.ts";
import type { PreviewContext, ToolContext } from "../../runtime/tool.ts";
import { type CliPlan, effectOf, startCommand } from "./command.ts";
import type { Program, Witness } from "./program.ts";

const MAX_BYTES = 64_000_000;

interface ReadOptions {
  /** Exit codes that are answers. Default: 0 alone. */
  codes?: number[];
  env?: ArgvEffect["env"];
  /** What policy is asked about, when the real arguments name a file in the private folder, which no tool may touch. */
  gradedAs?: string[];
}

/** Runs the reads behind a preview, on the plan's own target. */
export class Previewer {
  readonly context: PreviewContext;
  readonly plan: CliPlan;
  readonly #program: Program;

  constructor(program: Program, plan: CliPlan, context: PreviewContext) {
    this.#program = program;
    this.plan = plan;
    this.context = context;
  }

  /** A command's stdout. Throws, saying why, when it fails or would itself need approval. */
  async read(args: string[], { codes = [0], env, gradedAs = args }: ReadOptions = {}): Promise<string> {
    const name = await this.#permit(gradedAs);
    const { code, stdout, stderr } = await collect(this.#program, this.plan, args, env, this.context);
    if (codes.includes(code) && (code === 0 || stdout !== "")) return stdout;
    // Redacted before the cut, which could otherwise halve a secret.
    throw new Error(`${name} failed:\n${clip(this.context.output.redactor.text(stderr || stdout).trim(), 4_000)}`);
  }

  /** Notes what a read gives now, so that the change runs only while it gives the same. */
  async witness(args: string[], subject: string): Promise<Witness> {
    await this.#permit(args);
    const { stdout } = await collect(this.#program, this.plan, args, undefined, this.context);
    return witnessOf(args, stdout, subject);
  }

  mayRead(args: string[]): Promise<boolean> {
    const effect = { ...effectOf(this.plan), argv: this.#argv(args) };
    return this.context.runsUnasked({ target: this.plan.target, effects: [effect] });
  }

  async #permit(args: string[]): Promise<string> {
    const name = clip(this.context.output.redactor.command(shellJoin(this.#argv(args))), 200);
    if (await this.mayRead(args)) return name;
    throw new Error(`${name} would itself need approval.`);
  }

  #argv(args: string[]): string[] {
    return [...effectOf(this.plan).argv.slice(0, 1), ...args];
  }
}

export function witnessOf(args: string[], stdout: string, subject: string): Witness {
  return { args, subject, digest: createHash("sha256").update(stdout).digest("hex") };
}

export async function confirmWitness(
  program: Program,
  plan: CliPlan,
  { args, digest, subject }: Witness,
  context: ToolContext,
): Promise<void> {
  const { stdout } = await collect(program, plan, args, undefined, context);
  if (witnessOf(args, stdout, subject).digest === digest) return;
  throw new OpsbeltError("invalid", `${subject} changed after the preview, so nothing was run. Repeat the call.`);
}

async function collect(
  program: Program,
  plan: CliPlan,
  args: string[],
  env: ArgvEffect["env"],
  context: ToolContext,
): Promise<{ code: number; stdout: string; stderr: string }> {
  const chunks = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  let bytes = 0;
  const write = (stream: keyof typeof chunks, chunk: Uint8Array | string): void => {
    bytes += chunk.length;
    if (bytes <= MAX_BYTES) chunks[stream].push(Buffer.from(chunk));
  };
  const { ending } = await startCommand(program, plan, { args, env, sink: { write }, change: false }, context);
  if (ending?.kind !== "exited") throw context.signal.reason;
  if (bytes > MAX_BYTES) throw new Error(`${program.name} printed more than ${MAX_BYTES / 1e6} MB.`);
  const [stdout = "", stderr = ""] = [chunks.stdout, chunks.stderr].map((each) => Buffer.concat(each).toString());
  return { code: ending.code, stdout, stderr };
}
