import { SocketAddress } from "node:net";
import type { Listener } from "../report.ts";

/** ss and netstat both have the two queue sizes, then the local address. BSD puts a dot before the port. */
const TOOL_ROW = /^\S+ +\d+ +\d+ +(\S*)[:.](\d+) /;
const OWNER = /users:\(\("(?<name>[^"]*)",pid=(?<pid>\d+)/;
const NETSTAT_OWNER = /LISTEN +(?<pid>\d+)\/(?<name>[^\s:]+)/;
const PROC_ROW = /^ *\d+: ([0-9A-F]{8}|[0-9A-F]{32}):([0-9A-F]{4}) /;
const EVERY_ADDRESS = /^(0\.0\.0\.0|\[?::\]?|\*|)$/;

export function parsePorts(lines: string[]): Listener[] {
  const listeners = new Map<string, Listener>();
  for (const line of lines) {
    const listener = fromTool(line) ?? fromProc(line);
    if (!listener) continue;
    const address = EVERY_ADDRESS.test(listener.address) ? "*" : listener.address;
    listeners.set(`${address}:${listener.port}`, { ...listener, address });
  }
  return [...listeners.values()].sort((a, b) => a.port - b.port);
}

function fromTool(line: string): Listener | undefined {
  const [, address, port] = TOOL_ROW.exec(line) ?? [];
  if (address === undefined) return undefined;
  const owner = (OWNER.exec(line) ?? NETSTAT_OWNER.exec(line))?.groups;
  return { address, port: Number(port), ...(owner && { process: owner.name, pid: Number(owner.pid) }) };
}

function fromProc(line: string): Listener | undefined {
  const [, hex, port = ""] = PROC_ROW.exec(line) ?? [];
  if (!hex) return undefined;
  // The kernel prints each 32-bit word in the machine's order, which is little-endian nearly everywhere.
  const bytes = Buffer.from(hex, "hex").swap32();
  const groups = bytes.toString("hex").replace(/.{4}(?!$)/g, "$&:");
  const address =
    bytes.length === 4 ? bytes.join(".") : `[${new SocketAddress({ address: groups, family: "ipv6" }).address}]`;
  return { address, port: Number.parseInt(port, 16) };
}
