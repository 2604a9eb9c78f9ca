export type HostClass = "loopback" | "private" | "metadata" | "public";

const METADATA_NAMES = /^(metadata(\.google(\.internal)?|\.goog|\.tencentyun\.com)?|instance-data(\..*internal)?)$/;
const PRIVATE_NAMES = /^[^.]+$|\.(local|internal|svc|localdomain|lan|home\.arpa)$/;
/** Public DNS services that answer with the address spelled in the name. */
const ADDRESS_IN_NAME = /(?:^|[.-])(\d{1,3})[.-](\d{1,3})[.-](\d{1,3})[.-](\d{1,3})\.(?:nip|sslip|xip)\.io$/;
/** Outside the link-local range: Alibaba's, Oracle's older one and Azure's WireServer. */
const OTHER_METADATA = new Set(["100.100.100.200", "192.0.0.192", "168.63.129.16"]);

/** What a host name or an address reaches, in any spelling that a resolver accepts. Nothing is looked up. */
export function classifyHost(hostOrAddress: string): HostClass {
  const host = canonicalHost(hostOrAddress);
  if (host === undefined) return "public";
  if (host.startsWith("[")) return classifyIpv6(host.slice(1, -1));
  if (/^\d+\.\d+\.\d+\.\d+$/.test(host)) return classifyIpv4(host.split(".").map(Number));
  if (METADATA_NAMES.test(host)) return "metadata";
  const spelled = ADDRESS_IN_NAME.exec(host);
  if (spelled && classifyIpv4(spelled.slice(1).map(Number)) === "metadata") return "metadata";
  if (host === "localhost" || host.endsWith(".localhost")) return "loopback";
  return PRIVATE_NAMES.test(host) ? "private" : "public";
}

/** The URL parser turns decimal, octal, hexadecimal and full-width spellings into the usual one. */
function canonicalHost(text: string): string | undefined {
  const bare = text.trim().replace(/^\[|\]$/g, "");
  const host = bare.includes(":") ? `[${bare.replace(/%.*/, "")}]` : bare;
  return URL.parse(`http://${host}/`)?.hostname.replace(/\.+$/, "");
}

function classifyIpv4(bytes: number[]): HostClass {
  const [a = 0, b = 0] = bytes;
  if ((a === 169 && b === 254) || OTHER_METADATA.has(bytes.join("."))) return "metadata";
  if (a === 127 || a === 0) return "loopback";
  const reserved =
    a === 10 || (a === 172 && b >= 16 && b < 32) || (a === 192 && b === 168) || (a === 100 && b >= 64 && b < 128);
  return reserved ? "private" : "public";
}

function classifyIpv6(address: string): HostClass {
  if (address === "::1" || address === "::") return "loopback";
  if (/^(fd00:ec2::(254|23)|fd20:ce::254|fd00:c1::a9fe:a9fe|fe80::a9fe:a9fe)$/.test(address)) return "metadata";
  const embedded = /^(?:::ffff:(?:0:)?|::|64:ff9b::)([\da-f]+):([\da-f]+)$/.exec(address);
  if (embedded) {
    const halves = embedded.slice(1).map((half) => Number.parseInt(half, 16));
    return classifyIpv4(halves.flatMap((half) => [half >> 8, half & 255]));
  }
  return /^(f[cd][\da-f]{2}|fe[89ab][\da-f]):/.test(address) ? "private" : "public";
}
