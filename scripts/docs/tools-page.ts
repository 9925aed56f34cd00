import { join } from 'node:path';
import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { markdownTable } from 'markdown-table';
import { format, resolveConfig } from 'prettier';
import type { JsonSchema } from '../../main/servers/advertised-schema.ts';
import { repository } from '../locations.ts';
import { listTools } from './list-tools.ts';

export const toolsPage: string = join(repository, 'docs/reference/tools.md');

const INTRODUCTION = `# The tools

This is what a model sees of each tool. \`npm run docs\` generates the page from their declarations, and a test fails when it is out of date.

A built-in tool's result is one text block: plain text from \`read_files\`, and otherwise JSON. A failure sets \`isError\`, and gives a sentence in \`error\` and a word in \`code\`. Unknown arguments and numbers out of range are refused by name.`;

const SERVERS = {
  ops: '[File operations](ops.md) has each step and its rows. Only `ops_batch` and `ops_result` are listed unless the bridge has `DSH_OPS_ENABLE_LEGACY_TOOLS=1`.',
  shell: '[Commands and jobs](shell.md) has the results and limits.',
  project:
    'These are listed beside the tools of [project servers](manifests.md), when any is configured.',
};

export async function renderToolsPage(): Promise<string> {
  const parts = [INTRODUCTION];
  for (const [server, note] of Object.entries(SERVERS)) {
    parts.push(`## The \`${server}\` server`, note, ...(await listTools(server)).flatMap(describe));
  }
  return format(parts.join('\n\n'), { ...(await resolveConfig(toolsPage)), filepath: toolsPage });
}

function describe({ name, description = '', inputSchema, annotations }: Tool): string[] {
  const rows = argumentRows(inputSchema, '');
  const header = ['Argument', 'Type', 'Required', 'Default', 'Maximum', 'Notes'];
  return [
    `### \`${name}\`${annotations?.readOnlyHint ? ' (read-only)' : ''}`,
    ['```text', description, '```'].join('\n'),
    rows.length > 0 ? markdownTable([header, ...rows]) : 'It takes no arguments.',
  ];
}

function argumentRows({ properties = {}, required = [] }: JsonSchema, prefix: string): string[][] {
  return Object.entries(properties).flatMap(([name, field]) => [
    [
      `\`${prefix}${name}\``,
      field.items ? `${field.items.type}[]` : (field.type ?? ''),
      required.includes(name) ? 'yes' : '',
      field.default === undefined ? '' : code(field.default),
      field.maximum?.toLocaleString('en') ?? '',
      [field.description?.replaceAll(/[|*<\\]/g, '\\$&'), field.enum?.map(code).join(', ')]
        .filter(Boolean)
        .join(' '),
    ],
    ...(field.items ? argumentRows(field.items, `${prefix}${name}[].`) : []),
  ]);
}

function code(value: unknown): string {
  return `\`${typeof value === 'string' ? value : JSON.stringify(value)}\``;
}
