#!/usr/bin/env node
/**
 * The `opsbelt` command's file. It loads the bundle's chunks with the bytecode that the build saved, which saves a third
 * of start-up. V8 refuses bytecode from another version of Node, and then compiles the source as usual.
 */
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Script } from "node:vm";

const folder = join(import.meta.dirname, "chunks");
const requireBuiltIn = createRequire(import.meta.filename);

/** By path. The build reads it after a run, to save the bytecode of what that run needed. */
export const chunks = new Map<string, { script: Script; exports: unknown }>();

function load(id: string): unknown {
  if (!id.startsWith("./")) return requireBuiltIn(id);
  const filename = join(folder, id);
  let chunk = chunks.get(filename);
  if (!chunk) {
    const source = `(function(module,require,__filename){${readFileSync(filename, "utf8")}\n})`;
    const cachedData = existsSync(`${filename}.v8`) ? readFileSync(`${filename}.v8`) : undefined;
    chunk = { script: new Script(source, { filename, cachedData }), exports: {} };
    chunks.set(filename, chunk);
    chunk.script.runInThisContext()(chunk, load, filename);
  }
  return chunk.exports;
}

load("./cli.cjs");
