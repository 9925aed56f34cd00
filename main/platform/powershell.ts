import path from 'node:path';

/** How to run a script in the PowerShell that is part of Windows. */
export function windowsPowerShell(script: string): { program: string; args: string[] } {
  const system = process.env['SystemRoot'] ?? String.raw`C:\Windows`;
  return {
    program: path.join(system, 'System32', 'WindowsPowerShell', 'v1.0', 'powershell.exe'),
    args: ['-NoProfile', '-NonInteractive', '-Command', script],
  };
}
