import type { Command } from "commander";
import { OpsbeltError } from "../../core/errors.ts";
import { suggestion, table } from "../../core/text.ts";
import type { ToolInfo } from "../../runtime/types.ts";
import { withRuntime, withToolOptions } from "../context.ts";
import { print, printJson } from "../print.ts";

export function defineTools(program: Command): void {
  withToolOptions(program.command("tools"))
    .description("list the enabled tools, or show one's parameters")
    .argument("[tool]")
    .option("--json", "print an array of {name, description, inputSchema}")
    .action((wanted: string | undefined, { json }, command: Command) =>
      withRuntime(command, {}, (runtime) => {
        const all = runtime.tools();
        const tools = all.filter(({ name }) => name === (wanted ?? name));
        if (wanted && tools.length === 0) {
          const hint = suggestion(
            wanted,
            all.map(({ name }) => name),
          );
          throw new OpsbeltError("invalid", `No enabled tool is named ${wanted}.${hint} Try --toolsets all.`);
        }
        if (json) printJson(tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })));
        else if (wanted) print(tools.map(helpFor).join("\n"));
        else print(table(tools.map(({ name, description }) => [name, description.split(/(?<=\.) /)[0] ?? ""])));
      }),
    );
}

function helpFor({ name, description, inputSchema: { properties, required = [] } }: ToolInfo): string {
  const rows = Object.entries(properties).map(([key, property]) => [
    `  ${key}`,
    `${property.enum?.join("|") ?? property.type ?? "any"}${required.includes(key) ? ", required" : ""}`,
    property.description ?? "",
  ]);
  return `${name}: ${description}\n\n${table(rows)}`;
}
