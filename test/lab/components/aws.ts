import { condaPath } from "./install.ts";
import { type Component, freePort, request, run, startDaemon } from "./process.ts";

export interface Aws extends Component {
  url: string;
  /** Points the aws CLI at the emulator, with made-up keys. */
  env: Record<string, string>;
  /** Runs the CLI and gives its stdout. */
  aws(...args: string[]): Promise<string>;
}

/** moto, an emulator of AWS, for the real aws CLI. */
export async function startAws(): Promise<Aws> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const env = {
    AWS_ENDPOINT_URL: url,
    AWS_DEFAULT_REGION: "us-east-1",
    AWS_ACCESS_KEY_ID: "lab-key-id",
    AWS_SECRET_ACCESS_KEY: "lab-secret-access-key",
    AWS_CONFIG_FILE: "/dev/null",
    AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
    AWS_EC2_METADATA_DISABLED: "true",
  };
  const moto = startDaemon([condaPath("moto", "bin/moto_server"), "-H", "127.0.0.1", "-p", String(port)], { env });
  await moto.ready(() => request(`${url}/moto-api/data.json`));
  return { url, env, aws: (...args) => run(["aws", ...args], { env }), stop: moto.stop };
}
