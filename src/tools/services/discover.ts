import { z } from "zod";
import type { Service } from "../../config/sections/services.ts";
import type { Settings } from "../../config/settings.ts";
import { OpsbeltError } from "../../core/errors.ts";
import { clip, suggestion } from "../../core/text.ts";
import { defineTool, type Tool } from "../../runtime/tool.ts";
import { invalid, maybe, usually } from "./fields.ts";
import { type Detail, planOperation, runOperation } from "./operation.ts";
import { type DiscoverArgs, LISTINGS, type Operation, type Section, type Vendor } from "./types.ts";
import { VENDORS } from "./vendors.ts";

const NEEDS = 'No service is configured. The user can add one under "services".';

const input = z.object({
  service: maybe("A configured service's name. Optional when there is one"),
  list: z.enum(LISTINGS).optional().describe("Default: its metrics, indices or the like. alerts: those that fire now"),
  name: maybe("The label for label_values; the index, table or event type for fields"),
  match: maybe('Only within this selector: {job="api"}'),
  search: maybe("Only entries that contain this text"),
  start: usually("now-1d", "Seen since; default now-1d"),
});
type Args = z.output<typeof input>;

export const discover: Tool = defineTool<typeof input, Detail>({
  name: "service_discover",
  description: "List what a service holds, instead of guessing names.",
  input,
  examples: [{ list: "metrics", search: "http" }],
  timeout: 60,
  readOnly: true,
  available: (settings) => namesOf(settings).length > 0,
  needs: () => NEEDS,
  describe(settings) {
    const names = namesOf(settings).map((name) => `${name} (${settings.services[name]?.type})`);
    return names.length > 0 ? `Services: ${names.join(", ")}.` : "";
  },
  async plan(args, context) {
    const name = chosen(args.service, context.settings);
    const service = context.settings.services[name] as Service;
    return planOperation(...(await listing(service, args)), { name, service }, args, context);
  },
  async run(plan, context) {
    const service = context.settings.services[plan.detail.service as string] as Service;
    return runOperation(...(await listing(service, plan.detail.args as Args)), plan, context);
  },
});

/** For a listing that cannot do without `name`. */
export function needName({ name }: DiscoverArgs, what: string): string {
  return name ?? invalid(`Set name to ${what}.`);
}

export function nameRows(noun: string, names: string[], about?: string): Section {
  return { noun, rows: names.map((name) => ({ name })), ...(about ? { about } : {}) };
}

function namesOf({ services }: Settings): string[] {
  return Object.keys(services).filter((name) => !/^(http|splunk_hec)$/.test(services[name]?.type ?? ""));
}

function chosen(given: string | undefined, settings: Settings): string {
  const names = namesOf(settings);
  if (names.length === 0) throw new OpsbeltError("missing", NEEDS);
  const name = given ?? (names.length === 1 ? names[0] : undefined);
  if (name && names.includes(name)) return name;
  const wrong = given ? `No service is called "${clip(given, 80)}".${suggestion(given, names)} ` : "";
  return invalid(`${wrong}Set service to one of ${names.join(", ")}.`);
}

async function listing(
  { type }: Service,
  { list: asked, search }: Args,
): Promise<[Vendor, Operation<unknown, unknown>]> {
  const vendor = await VENDORS[type as keyof typeof VENDORS]();
  const offered = vendor.discover ?? {};
  const list = asked ?? (Object.keys(offered)[0] as keyof typeof offered);
  const operation = offered[list] as Operation<unknown, unknown> | undefined;
  if (!operation) invalid(`${vendor.title} cannot list ${list}. It lists: ${Object.keys(offered).join(", ")}.`);
  if (!search) return [vendor, operation];
  const narrow = (section: Section): Section => {
    if (!("rows" in section)) return section;
    const rows = section.rows.filter((row) =>
      JSON.stringify(Object.values(row)).toLowerCase().includes(search.toLowerCase()),
    );
    const names = section.rows.map(({ name }) => String(name));
    const whenEmpty = `None of the ${names.length} contains that.${suggestion(search, names)}`;
    return { ...section, rows, about: `with ${JSON.stringify(search)}`, whenEmpty };
  };
  return [vendor, { ...operation, run: async (call) => [await operation.run(call)].flat().map(narrow) }];
}
