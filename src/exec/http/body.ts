import { pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import type { HttpRequest } from "./client.ts";

const CHUNK = { chunkSize: 256 * 1024 };

/** Reads a body up to the request's bound. What came before a break is kept. */
export async function readBody(
  raw: Readable,
  headers: Record<string, string>,
  { method, maxBytes, wholeOnly }: HttpRequest,
): Promise<{ bytes: Buffer; cut?: "limit" | Error }> {
  if (wholeOnly && method !== "HEAD" && Number(headers["content-length"]) > maxBytes) {
    raw.on("error", () => {}).destroy();
    return { bytes: Buffer.alloc(0), cut: "limit" };
  }
  const decompressor = decompressorFor(headers["content-encoding"]);
  // A failure of either stream also ends the loop below.
  const stream = decompressor ? pipeline(raw, decompressor, () => {}) : raw;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) return { bytes: Buffer.concat(chunks, wholeOnly ? 0 : maxBytes), cut: "limit" };
    }
    return { bytes: Buffer.concat(chunks) };
  } catch (error) {
    // The answer to HEAD, and a 204, may name an encoding and have nothing to decode.
    const isEmpty = decompressor?.bytesWritten === 0 && raw.readableEnded;
    return isEmpty ? { bytes: Buffer.alloc(0) } : { bytes: Buffer.concat(chunks), cut: error as Error };
  }
}

function decompressorFor(encoding = ""): (Transform & { bytesWritten: number }) | undefined {
  if (/^(x-)?gzip$|^deflate$/i.test(encoding)) return createUnzip(CHUNK);
  return /^br$/i.test(encoding) ? createBrotliDecompress(CHUNK) : undefined;
}
