import type { Tool } from '../tool.ts';
import { commandTools } from './command-tools.ts';
import { fileTools } from './file-tools.ts';
import { grepTool } from './grep-tool.ts';
import { inspectionTools } from './inspection-tools.ts';
import { jobListTool } from './job-list-tool.ts';
import { jobTools } from './job-tools.ts';
import { lockTools } from './lock-tools.ts';
import { readTool } from './read-tool.ts';
import { screenshotTool } from './screenshot-tool.ts';
import type { ShellServices } from './shell-services.ts';

export function shellServer(services: ShellServices): () => Tool[] {
  const groups = [
    readTool,
    commandTools,
    fileTools,
    grepTool,
    jobTools,
    jobListTool,
    lockTools,
    screenshotTool,
    inspectionTools,
  ];
  const tools = groups.flatMap((group) => group(services));
  return () => tools;
}
