import type { Tool } from "../../runtime/tool.ts";
import { sshExecute } from "./execute.ts";

export const tools: Tool[] = [sshExecute];
