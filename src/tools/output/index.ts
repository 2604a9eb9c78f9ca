import type { Tool } from "../../runtime/tool.ts";
import { analyzeOutput } from "./analyze.ts";
import { readOutput } from "./read.ts";

export const tools: Tool[] = [analyzeOutput, readOutput];
