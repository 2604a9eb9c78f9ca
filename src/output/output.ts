import { join } from "node:path";
import type { Settings } from "../config/settings.ts";
import { Capture, type CaptureOptions } from "./capture.ts";
import { Redactor } from "./redact/redactor.ts";
import { OutputStore } from "./store/store.ts";

/** The one exit: whatever a model, a person or the audit gets to see is redacted and fitted here. */
export class Output {
  readonly redactor = new Redactor();
  readonly store: OutputStore;

  constructor(settings: Settings) {
    for (const secret of settings.credentials.values) this.redactor.add(secret);
    this.redactor.addFrom(settings.env);
    this.store = new OutputStore(join(settings.stateDir, "outputs"));
  }

  capture(options: CaptureOptions): Capture {
    return new Capture(this.redactor, this.store, options);
  }
}
