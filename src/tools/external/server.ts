import {
  type CallToolResult,
  Client,
  type Tool as ListedTool,
  ProtocolError,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import type { McpServer } from "../../config/sections/mcp-servers.ts";
import { configuredPath, type Settings } from "../../config/settings.ts";
import { messageOf, OpsbeltError } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import { VERSION } from "../../core/version.ts";
import { fetchFor } from "../../exec/http/sdk-fetch.ts";
import { findProgram } from "../../exec/local/programs.ts";
import { INSIDE_CALL } from "../../exec/quiet-env.ts";
import { Output } from "../../output/output.ts";
import { isSecretValue, secrecyOf } from "../../output/redact/names.ts";
import type { Redactor } from "../../output/redact/redactor.ts";
import { ServerProcess } from "./stdio.ts";

/** The servers above this process. If one of them is opsbelt with the same configuration, it would never end. */
const ANCESTORS = "OPSBELT_SERVER_OF";

/** One external server. It is connected on demand, and again after it has gone. */
export class ExternalServer {
  readonly config: McpServer;
  readonly #settings: Settings;
  #client: Promise<Client> | undefined;
  #transport: Transport | undefined;
  #calls = 0;

  constructor(config: McpServer, settings: Settings) {
    this.config = config;
    this.#settings = settings;
  }

  /** Like `connect`, rejects with a redacted `OpsbeltError`. */
  async listTools(): Promise<ListedTool[]> {
    const client = await this.connect();
    try {
      return (await client.listTools(undefined, { timeout: this.config.start_seconds * 1000 })).tools;
    } catch (error) {
      await this.close();
      throw this.#down(error);
    }
  }

  connect(): Promise<Client> {
    this.#client ??= this.#open().catch(async (error) => {
      await this.close();
      throw this.#down(error);
    });
    return this.#client;
  }

  /** After a failure the connection is made afresh, but never while other calls depend on it. */
  async call(client: Client, ...[request, options]: Parameters<Client["callTool"]>): Promise<CallToolResult> {
    this.#calls++;
    try {
      return await client.callTool(request, options);
    } catch (error) {
      if (this.#calls === 1 && !options?.signal?.aborted && !(error instanceof ProtocolError)) await this.close();
      throw error;
    } finally {
      this.#calls--;
    }
  }

  async close(): Promise<void> {
    this.#client = undefined;
    await this.#transport?.close();
  }

  /** Secrets that are written in the configuration itself, where the runtime does not look for them. */
  hideSecrets(redactor: Redactor): void {
    for (const [name, value] of Object.entries({ ...this.config.env, ...this.config.headers })) {
      const secret = value.replace(/^(Bearer|Basic|Token) /i, "");
      if (secrecyOf(name) !== "no" && isSecretValue(secret, secrecyOf(name))) redactor.add(secret);
    }
  }

  async #open(): Promise<Client> {
    const { url, start_seconds: seconds } = this.config;
    this.#transport = url ? await this.#overHttp(url) : this.#overStdio();
    // Over stdio, asking which revision a server speaks ends some older ones.
    const client = new Client(
      { name: "opsbelt", version: VERSION },
      url ? { versionNegotiation: { mode: "auto" } } : {},
    );
    await client.connect(this.#transport, { timeout: seconds * 1000, signal: AbortSignal.timeout(seconds * 1000) });
    const current = this.#client;
    client.onclose = () => {
      if (this.#client === current) this.#client = undefined;
    };
    return client;
  }

  async #overHttp(url: string): Promise<Transport> {
    const { headers: plain, headers_env: secret, token_env: token } = this.config;
    const bearer: Record<string, string> = token ? { authorization: `Bearer ${this.#variable(token)}` } : {};
    const headers = { ...plain, ...this.#resolve(secret), ...bearer };
    const fetch = await fetchFor(url, this.#settings.env);
    return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers }, fetch });
  }

  #overStdio(): Transport {
    const settings = this.#settings;
    const { name, command = "", args, cwd = ".", env, secrets_env: secrets } = this.config;
    const ancestors = settings.env[ANCESTORS]?.split(",") ?? [];
    if (ancestors.includes(name)) throw new Error("it is opsbelt itself, and would start itself without end");
    const program = command.includes("/") ? configuredPath(settings, command) : findProgram(settings, command);
    if (!program) throw new Error(`"${command}" is not on PATH${/\s/.test(command) ? "; arguments go in args" : ""}`);
    const marks = { [INSIDE_CALL]: "1", [ANCESTORS]: [...ancestors, name].join() };
    return new ServerProcess({
      argv: [program, ...args],
      cwd: configuredPath(settings, cwd),
      env: { ...settings.credentials.childEnv, ...env, ...this.#resolve(secrets), ...marks },
    });
  }

  #resolve(sources: Record<string, string>): Record<string, string> {
    return Object.fromEntries(Object.entries(sources).map(([name, source]) => [name, this.#variable(source)]));
  }

  #variable(name: string): string {
    const value = this.#settings.env[name];
    if (!value) throw new Error(`${name} is not set`);
    return value;
  }

  #down(error: unknown): OpsbeltError {
    const { redactor } = new Output(this.#settings);
    this.hideSecrets(redactor);
    const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
    const log = this.#transport instanceof ServerProcess ? redactor.text(this.#transport.log).trim() : "";
    const said = log ? ` It said: ${clip(log.split("\n").slice(-5).join(" / "), 500)}` : "";
    const why = clip(redactor.text(messageOf(cause)), 300).replace(/\.$/, "");
    return new OpsbeltError("unreachable", `The MCP server ${this.config.name} is down: ${why}.${said}`);
  }
}
