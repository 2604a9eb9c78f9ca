import { StdioServerTransport, serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Runtime } from "../runtime/types.ts";
import { createMcpServer } from "./server.ts";

const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;
const IDLE_MS = 5;

/** Serves until the client goes or `signal` aborts. Then reads stop and changes finish. */
export function serveOverStdio(runtime: Runtime, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => resolve(runtime.close());
    const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: MAX_MESSAGE_BYTES });
    // The SDK cancels every call when its transport closes, so the runtime must hear of it first.
    const closeTransport = transport.close.bind(transport);
    transport.close = () => {
      end();
      return closeTransport();
    };
    signal.addEventListener("abort", end);
    serveStdio(() => createMcpServer(runtime, () => setTimeout(warmUp, IDLE_MS, runtime).unref()), {
      transport,
      onerror: (error) => console.error(`opsbelt: ${error.message}`),
    });
  });
}

/** A model takes seconds to make its first call, so that call need not pay for cold code. This contacts nothing. */
function warmUp(runtime: Runtime): void {
  void runtime.ssh.prepare();
  void runtime.assess("df -h | head");
  const capture = runtime.output.capture({ owner: runtime.caller });
  capture.write("stdout", "warm\n");
  capture.finish(runtime.settings.output.max_characters);
}
