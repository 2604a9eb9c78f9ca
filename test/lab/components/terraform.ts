import { rm } from "node:fs/promises";
import { join } from "node:path";
import { type Component, type Files, run, scratch, writeFiles } from "./process.ts";

export interface Terraform extends Component {
  /** The module's folder, already initialised. */
  dir: string;
  /** Keeps the program from the network and from the user's own configuration. */
  env: Record<string, string>;
  /** Runs the program in `dir` and gives its stdout. */
  terraform(...args: string[]): Promise<string>;
}

const ONE_RESOURCE = `variable "size" { default = "small" }
resource "terraform_data" "server" { input = var.size }
output "size" { value = terraform_data.server.output }
`;

/** A module with local state. No provider can be fetched, so it uses the built-in `terraform_data`. */
export async function startTerraform({
  program = "terraform",
  files = { "main.tf": ONE_RESOURCE },
}: {
  program?: "terraform" | "tofu";
  files?: Files;
} = {}): Promise<Terraform> {
  const folder = scratch("tf");
  const dir = join(folder, "module");
  writeFiles(folder, { "empty.tfrc": "" });
  writeFiles(dir, files);
  const env = { CHECKPOINT_DISABLE: "1", TF_CLI_CONFIG_FILE: join(folder, "empty.tfrc") };
  const terraform = (...args: string[]): Promise<string> => run([program, ...args], { env, cwd: dir });
  await terraform("init", "-input=false");
  return { dir, env, terraform, stop: () => rm(folder, { recursive: true }) };
}
