import type { Family } from "../program/spec.ts";
import { builtins } from "./builtins.ts";
import { cloud } from "./cloud.ts";
import { cluster } from "./cluster.ts";
import { containers } from "./containers.ts";
import { files } from "./files.ts";
import { finders } from "./find.ts";
import { git } from "./git.ts";
import { kubectl } from "./kubectl.ts";
import { provisioning } from "./provisioning.ts";
import { shells } from "./shells.ts";
import { text } from "./text.ts";
import { transfer } from "./transfer.ts";
import { wrappers } from "./wrappers.ts";

export const FAMILIES: Family[] = [
  builtins,
  cloud,
  cluster,
  containers,
  files,
  finders,
  git,
  kubectl,
  provisioning,
  shells,
  text,
  transfer,
  wrappers,
];
