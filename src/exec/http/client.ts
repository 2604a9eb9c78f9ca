import type { Settings } from "../../config/settings.ts";

export class HttpClient {
  readonly settings: Settings;

  constructor(settings: Settings) {
    this.settings = settings;
  }

  async close(): Promise<void> {}
}
