import type { Host } from "../components/host.ts";

/** Installs a systemd service on the host and starts it. */
export async function startService(host: Host, name: string, description: string, command: string): Promise<void> {
  const unit = `[Unit]\nDescription=${description}\n[Service]\nExecStart=${command}\n`;
  await host.exec(
    `cat >/etc/systemd/system/${name}.service && systemctl daemon-reload && systemctl start ${name}`,
    unit,
  );
}

export async function removeService(host: Host, name: string): Promise<void> {
  await host.exec(`systemctl stop ${name}; rm -f /etc/systemd/system/${name}.service; systemctl daemon-reload`);
}
