/** This machine's `host`, as in rules. */
export const LOCAL = "local";

export type Severity = "critical" | "warning" | "note";

export interface Finding {
  severity: Severity;
  message: string;
  /** A read that shows more. */
  next?: string;
}

export interface Disk {
  mount: string;
  type?: string;
  size_bytes: number;
  free_bytes: number;
  used_percent: number;
  inodes_used_percent?: number;
  /** Mounted for writing, yet the file system takes no writes: the kernel does that after errors. */
  forced_read_only: boolean;
}

export interface Memory {
  total_bytes: number;
  available_bytes: number;
  /** The figures are a container's limit and use, not the machine's. */
  limited: boolean;
  swap_total_bytes: number;
  swap_used_bytes: number;
}

export interface System {
  hostname: string;
  os: string;
  uptime_seconds?: number;
  cores?: number;
  /** Over 1, 5 and 15 minutes. */
  load?: number[];
  memory?: Memory;
  /** The share of the last minute in which every task waited for it. */
  stalled_percent: { memory?: number; io?: number };
}

export interface Process {
  pid: number;
  user: string;
  /** Never its arguments, which may hold credentials. */
  name: string;
  unit?: string;
  /** Of one core. */
  cpu_percent: number;
  memory_bytes: number;
}

export interface Processes {
  /** The five busiest and the five largest. */
  top: Process[];
  count?: number;
  zombies?: number;
  /** In uninterruptible sleep at both ends of the sample. */
  blocked?: number;
  /** Of all cores. Measured only when some process is busy. */
  cpu_percent?: { busy: number; stolen: number };
}

export interface Unit {
  name: string;
  state: "failed" | "restarting";
  /** The most telling line that its last run logged. */
  said?: string;
}

export interface Listener {
  address: string;
  port: number;
  process?: string;
  pid?: number;
}

export interface LogMessage {
  /** The latest of the lines that differ only in their numbers. */
  message: string;
  count: number;
}

export interface Errors {
  /** `journal`, for its last hour, or a file, for its last lines. */
  source: string;
  /** Newest first. */
  messages: LogMessage[];
}

/** What was read on one machine. A section that could not be read is absent, and named in `not_checked`. */
export interface Readings extends System {
  disks: Disk[];
  hung_mounts: string[];
  processes?: Processes;
  failed_units?: Unit[];
  listening?: Listener[];
  errors?: Errors;
  not_checked: { section: string; reason: string; timed_out: boolean }[];
}

export interface Report extends Readings {
  host: string;
  /** The worst first. */
  findings: Finding[];
}

export interface Unchecked {
  host: string;
  error: string;
}

/** The `data` of `host_check`. */
export interface HostCheckData {
  hosts: (Report | Unchecked)[];
}
