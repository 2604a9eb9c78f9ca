import type { Family } from "../program/spec.ts";
import { archives } from "./archives.ts";
import { batches } from "./batches.ts";
import { builtins } from "./builtins.ts";
import { cloud } from "./cloud.ts";
import { cluster } from "./cluster.ts";
import { containers } from "./containers.ts";
import { databases } from "./databases.ts";
import { disks } from "./disks.ts";
import { files } from "./files.ts";
import { filters } from "./filters.ts";
import { finders } from "./find.ts";
import { forges } from "./forges.ts";
import { git } from "./git.ts";
import { kubectl } from "./kubectl.ts";
import { network } from "./network.ts";
import { packages } from "./packages.ts";
import { provisioning } from "./provisioning.ts";
import { services } from "./services.ts";
import { shells } from "./shells.ts";
import { system } from "./system.ts";
import { text } from "./text.ts";
import { transfer } from "./transfer.ts";
import { uncommon } from "./uncommon.ts";
import { web } from "./web.ts";
import { wrappers } from "./wrappers.ts";

export const FAMILIES: Family[] = [
  archives,
  uncommon,
  batches,
  builtins,
  cloud,
  cluster,
  containers,
  databases,
  disks,
  files,
  filters,
  finders,
  forges,
  git,
  kubectl,
  network,
  packages,
  provisioning,
  services,
  shells,
  system,
  text,
  transfer,
  web,
  wrappers,
];
