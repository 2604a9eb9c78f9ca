import type { Conversation } from "./transcript.ts";

export function incidentReport({ title }: Conversation): string {
  return `# ${title}\n`;
}
