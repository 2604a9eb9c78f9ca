import { readFileSync } from "node:fs";
import { createSecureContext, getCACertificates, type SecureContext } from "node:tls";
import { configuredPath, type Settings } from "../../config/settings.ts";
import { messageOf, OpsbeltError } from "../../core/errors.ts";
import type { TlsFiles } from "./client.ts";

export interface TlsOptions {
  secureContext: SecureContext | undefined;
  /** Said outright, so that NODE_TLS_REJECT_UNAUTHORIZED cannot send a credential to an unchecked server. */
  rejectUnauthorized: true;
}

export function tlsOptions(files: TlsFiles, settings: Settings): TlsOptions {
  return { secureContext: secureContextOf(files, settings), rejectUnauthorized: true };
}

/** What to trust and what to present. With nothing configured, Node's own defaults apply. */
function secureContextOf(files: TlsFiles, settings: Settings): SecureContext | undefined {
  const read = (key: string, path: string | undefined): string[] => (path ? [readPem(key, path, settings)] : []);
  const { SSL_CERT_FILE } = settings.env;
  // Naming any CA turns off those that Node trusts by itself, so they are named again.
  const usual = (): string[] =>
    SSL_CERT_FILE ? [...getCACertificates(), ...read("SSL_CERT_FILE", SSL_CERT_FILE)] : [];
  const ca = files.ca_file ? read("ca_file", files.ca_file) : usual();
  const [cert] = read("cert_file", files.cert_file);
  const [key = cert] = read("key_file", files.key_file);
  if (ca.length === 0 && !cert) return undefined;
  try {
    return createSecureContext({ ca: ca.length > 0 ? ca : undefined, cert, key });
  } catch (error) {
    const fix = "key_file must be the private key of cert_file, with no passphrase.";
    throw new OpsbeltError(
      "invalid",
      `Cannot use the client certificate ${files.cert_file}: ${messageOf(error)}. ${fix}`,
    );
  }
}

function readPem(key: string, path: string, settings: Settings): string {
  try {
    const text = readFileSync(configuredPath(settings, path), "utf8").trim();
    if (!text.includes("-----BEGIN ")) throw new Error("it is not in PEM form");
    return text;
  } catch (error) {
    throw new OpsbeltError("invalid", `Cannot use ${key} ${path}: ${messageOf(error)}. Name a readable PEM file.`);
  }
}
