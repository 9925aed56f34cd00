import { z } from 'zod';
import {
  defaultShell,
  findPython,
  invokeShell,
  pythonRunner,
} from '../../core/exec/commands/interpreters.ts';
import { withoutNul } from '../fields.ts';
import { defineTool, type Tool } from '../tool.ts';
import { authorizeCommand } from './authorize.ts';
import { commandResult } from './command-result.ts';
import { commandFields, timeoutField } from './shell-fields.ts';
import type { ShellServices } from './shell-services.ts';

const shellHint = defaultShell === 'powershell' ? ', maybe 5.1: use `; if ($?) {…}`, not &&' : '';

export function commandTools(services: ShellServices): Tool[] {
  const shellRun = defineTool({
    name: 'shell_run',
    title: 'Run a command',
    description: `Run a command (default ${defaultShell}${shellHint}; no stdin). Its file changes can be undone, except those in not_saved. Long output is cut and saved. For servers use job_start. unsandboxed: asks the user, for git push, Docker and the like.`,
    annotations: { destructiveHint: true },
    input: z.strictObject({ ...commandFields, timeout_ms: timeoutField }),
    access: (args, call) => authorizeCommand(services, args, call),
    async run({ command, shell = defaultShell, timeout_ms: timeoutMs }, access, { signal }) {
      const invocation = invokeShell(shell, command, access.environment, access.cwd);
      const request = { ...access, ...invocation, tool: 'shell_run', command, timeoutMs } as const;
      return commandResult({ shell }, await services.runner.run(request, signal), timeoutMs);
    },
  });

  const runPython = defineTool({
    name: 'run_python',
    title: 'Run Python',
    description: "Run Python code, in the project's .venv if any.",
    annotations: { destructiveHint: true },
    input: z.strictObject({
      code: withoutNul.min(1),
      cwd: commandFields.cwd,
      timeout_ms: timeoutField,
      args: z.array(withoutNul).optional(),
    }),
    access: ({ cwd, code }, call) => authorizeCommand(services, { cwd, command: code }, call),
    async run({ code, args = [], timeout_ms: timeoutMs }, access, { caller, signal }) {
      const program = findPython(access.environment, access.cwd, caller.project);
      const result = await services.runner.run(
        {
          ...access,
          environment: { PYTHONIOENCODING: 'utf-8', ...access.environment },
          program,
          args: ['-u', '-c', pythonRunner, ...args],
          input: code,
          tool: 'run_python',
          command: code,
          timeoutMs,
        },
        signal,
      );
      return commandResult({ python_executable: program }, result, timeoutMs);
    },
  });
  return [shellRun, runPython];
}
