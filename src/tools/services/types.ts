import type { Service } from "../../config/sections/services.ts";
import type { ServiceType } from "../../config/service-types.ts";
import type { HttpEffect } from "../../core/plan.ts";
import type { Api } from "./api.ts";
import type { LogLine } from "./views/logs.ts";
import type { Row } from "./views/rows.ts";
import type { Series } from "./views/series.ts";

/** What opsbelt knows about one kind of service. */
export interface Vendor {
  title: string;
  /** The configured types that its tools talk to. */
  types: ServiceType[];
  /** The other types count only when no service has the first, and then log in as the first does. */
  prefersFirstType?: boolean;
  /** The name of its tools' address parameter. Default `endpoint`. */
  address?: string;
  /** A path that people include in the address, although every request adds it. */
  impliedPath?: RegExp;
  /** Query fields of every request. */
  query?: Fields;
  /** Its replies can hold integers that a JavaScript number would round. Those are kept as text. */
  longIntegers?: boolean;
  /** Narrows the services that a call with no address can mean. */
  serves?(service: Service, args: Record<string, unknown>): boolean;
  /** The service's own words for what went wrong, when the reply says that something did, under any status. */
  errorIn(reply: unknown): string | undefined;
  /** Whether a refused read is worth repeating. Default: on 429, 502 and 503. */
  isPassing?(status: number, reply: unknown): boolean;
  /** For `doctor`: proves the address and the credentials, changes nothing, and says what it found. */
  check(api: Api): Promise<string>;
  discover?: Partial<Record<Listing, Operation<DiscoverArgs>>>;
}

export const LISTINGS = ["metrics", "labels", "label_values", "indices", "fields", "datasources", "alerts"] as const;
export type Listing = (typeof LISTINGS)[number];

export interface DiscoverArgs {
  name?: string | undefined;
  match?: string | undefined;
  start: string;
}

/** A service as one call reaches it. Without a name it is not configured, and has no credentials. */
export interface Endpoint {
  name?: string;
  service: Service;
}

type Field = string | number | boolean | undefined;
export type Fields = Record<string, Field | Field[]>;

export interface Request {
  /** Default GET, or POST with a body. */
  method?: string;
  /** Below the service's address. Foreign text enters it only through `segment`. */
  path: string;
  query?: Fields;
  headers?: Record<string, string>;
  json?: unknown;
  form?: Fields;
  /** It changes nothing, although it is a POST within a call that does. */
  onlyReads?: boolean;
}

export interface Scope<Facts> {
  service: Service;
  /** One instant for the whole call. */
  now: number;
  /**
   * A time argument in the service's form. In a plan it stays as it was written, so that the same call gives the same
   * plan a minute later.
   */
  time(text: string, form: (time: number) => string | number, bare?: "back" | "ahead"): string | number;
  /** What `lookUp` found, if it was allowed to run. */
  facts: Facts | undefined;
}

export interface Call<Args, Facts = undefined> extends Scope<Facts> {
  args: Args;
  api: Api;
  /** The planned request, with its times resolved. */
  request: Request;
}

export type Meaning = NonNullable<HttpEffect["meaning"]>;

export interface Operation<Args, Facts = undefined> {
  /** Reads what the plan depends on. It is skipped while contact with the service needs approval. */
  lookUp?(args: Args, api: Api, service: Service): Promise<Facts | undefined>;
  /** Checks the arguments, and gives the request that is graded and shown. */
  request(args: Args, scope: Scope<Facts>): Request;
  /** Seconds, when the arguments ask for longer than the tool's default. */
  needsSeconds?(args: Args): number | undefined;
  /** Default: it only reads. */
  meaning?(args: Args, facts: Facts | undefined): Meaning;
  /** What a write covers, and until when. */
  preview?(call: Call<Args, Facts>): string | Promise<string>;
  run(call: Call<Args, Facts>): Promise<Section | Section[]>;
}

/** What a reply holds, as data. `present` words it for a model. */
export type Section = (
  | { rows: Row[]; noun: string; plural?: string }
  | { logs: LogLine[] }
  | { series: Series[] }
  | { text: string }
) & {
  /** Follows the count: "from … to …". */
  about?: string;
  /** What to try next when there is nothing. It may ask the service for names. */
  whenEmpty?: string | (() => Promise<string>);
};
