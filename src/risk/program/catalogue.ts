import { FAMILIES } from "../programs/index.ts";
import type { Rule, Spec } from "./spec.ts";
import { asSpec, namesIn } from "./tables.ts";

/** Other spellings of a name: a version, Kafka's `.sh`, a file system's type. */
const VARIANT =
  /(?<=^(python|pip|php|php-fpm|perl|ruby|lua|ksh))[\d.]+$|(?<=^kafka-.*)\.sh$|(?<=^(mkfs|fsck|mount))\.\w+$|(?<=^ip6?tables)-(nft|legacy)/;

let builders: Map<string, () => Spec | Rule> | undefined;
const built = new Map<() => Spec | Rule, Spec>();

export function findProgram(name: string): Spec | undefined {
  builders ??= new Map(
    FAMILIES.flatMap((family) =>
      Object.entries(family).flatMap(([names, build]) => namesIn(names).map((each) => [each, build] as const)),
    ),
  );
  const build = builders.get(name) ?? builders.get(name.slice(0, 100).replace(VARIANT, ""));
  if (!build) return undefined;
  const spec = built.get(build) ?? asSpec(build());
  built.set(build, spec);
  return spec;
}
