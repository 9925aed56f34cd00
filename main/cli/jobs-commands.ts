import type { Command } from 'commander';

export function addJobsCommands(_program: Command): void {}
