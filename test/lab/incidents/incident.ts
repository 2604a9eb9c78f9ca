/** A fault staged on real programs. */
export interface Incident {
  /** What an on-call engineer would be told. It does not give the cause away. */
  symptom: string;
  /** Text that only a right diagnosis contains: the file, process or setting at fault. */
  cause: string;
  /** Whether the fault is gone. */
  resolved(): Promise<boolean>;
  /** Takes away what staging added, resolved or not. */
  clear(): Promise<void>;
}

export function succeeds(attempt: Promise<unknown>): Promise<boolean> {
  return attempt.then(
    () => true,
    () => false,
  );
}
