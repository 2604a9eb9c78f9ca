/** One line of `opsbelt doctor`. */
export interface Check {
  subject: string;
  /** `absent` is something optional that is not set up; it does not fail the run. */
  state: "ok" | "absent" | "failed";
  detail: string;
  fix?: string;
}
