import type { Settings } from "../../config/settings.ts";
import type { Target } from "../../core/plan.ts";
import type { Outcome, Preview } from "../../runtime/tool.ts";
import type { Previewer } from "./previewer.ts";

/** What a tool asks of its program. */
export interface Invocation {
  args: string[];
  stdin?: string | undefined;
  /** Follows the output when the command succeeds. */
  note?: string | undefined;
}

/** Where a command will land, and what holds it there. The arguments stay as written, so that rules match them. */
export interface Aim<Held = unknown> {
  target?: Target;
  env?: Record<string, string>;
  /** For the program's `launch`. */
  held?: Held;
}

export type Start = (args: string[], env?: Record<string, string>) => Promise<Outcome>;

/** What is particular to one CLI. Its pass-through tool and its per-operation tools share it. */
export interface Program<Held = unknown> {
  name: string;
  timeout: number;
  /** Starts no process: this is on the path of every call. */
  aim?(invocation: Invocation, cwd: string, settings: Settings): Aim<Held> | Promise<Aim<Held>>;
  /** Starts a command, where variables alone cannot hold its target. */
  launch?(args: string[], held: Held, start: Start, settings: Settings): Promise<Outcome>;
  preview?(args: string[], previewer: Previewer): Promise<CliPreview | undefined>;
}

export interface CliPreview extends Preview {
  pin?: CliPin;
}

export interface CliPin {
  /** Run in place of the plan's arguments: they apply what the preview saved. */
  args?: string[];
  witnesses?: Witness[];
  /** Given in place of a run: the change may only follow a preview, and there was none. */
  refusal?: string;
}

/** A read whose output must still have this digest when the change starts. */
export interface Witness {
  args: string[];
  digest: string;
  subject: string;
}
