import { z } from "zod";
import type { Settings } from "../../config/settings.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { addressParameter, chooseEndpoint, endpointsOf, howToConfigure } from "./endpoint.ts";
import { type Detail, planOperation, previewOperation, runOperation } from "./operation.ts";
import type { Meaning, Operation, Vendor } from "./types.ts";

export type ArgsOf<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

interface ServiceTool<Shape extends z.ZodRawShape, Facts> extends Operation<ArgsOf<Shape>, Facts> {
  name: string;
  description: string;
  /** Without the address parameter, which is added. */
  input: Shape;
  examples: z.input<z.ZodObject<Shape>>[];
  timeout?: number;
  /** What every call of it changes: "creates an incident". Such a call asks, unless `meaning` says otherwise. */
  changes?: string;
}

/** A tool that sends one operation to one of a vendor's services. */
export function serviceTool<Shape extends z.ZodRawShape, Facts = undefined>(
  vendor: Vendor,
  { name, description, input, examples, timeout = 60, changes, ...steps }: ServiceTool<Shape, Facts>,
): Tool {
  const asks = changes ? { meaning: (): Meaning => ({ risk: "high", reason: changes }) } : {};
  const operation = { ...asks, ...steps } as Operation<unknown, unknown>;
  const address = z.string().optional().describe("A configured service's name, or a URL. Optional when there is one");
  return defineTool<z.ZodObject, Detail>({
    ...{ name, description, examples, timeout },
    input: z.object({ ...input, [addressParameter(vendor)]: address }),
    readOnly: !operation.meaning,
    alwaysChanges: changes !== undefined,
    available: (settings) => endpointsOf(vendor, settings).length > 0,
    needs: () => howToConfigure(vendor),
    describe: (settings) => describeEndpoints(vendor, settings),
    plan: (args, context) =>
      planOperation(vendor, operation, chooseEndpoint(vendor, args, context.settings), args, context),
    preview: (plan, context) => previewOperation(vendor, operation, plan, context),
    run: (plan, context) => runOperation(vendor, operation, plan, context),
  });
}

function describeEndpoints(vendor: Vendor, settings: Settings): string {
  const endpoints = endpointsOf(vendor, settings);
  if (endpoints.length < 2 && !endpoints[0]?.service.account_id) return "";
  const names = endpoints.map(
    ({ name, service }) => name + (service.account_id ? ` (account ${service.account_id})` : ""),
  );
  return `Services: ${names.join(", ")}.`;
}
