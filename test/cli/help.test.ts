import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { withProgress } from '../../main/cli/progress.ts';
import { createProgram } from '../../main/cli/run-cli.ts';

const withSubcommands = (command) => [command, ...command.commands.flatMap(withSubcommands)];

test('every example in the help is a command line that parses', async () => {
  let help = '';
  for (const command of withSubcommands(createProgram()))
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  const lines = new Set(help.match(/(?<=^ {2}deckhand ).*?(?= +#)/gm));
  expect(lines.size).toBeGreaterThan(20);
  for (const line of lines) {
    const [program, ran] = [createProgram(), []];
    for (const command of withSubcommands(program).slice(1))
      command.exitOverride().action(() => void ran.push(command));
    await program.parseAsync(line.split(' '), { from: 'user' });
    expect(ran, line).toHaveLength(1);
  }
});

test('work that takes long shows its time on a terminal, and then clears the line', async () => {
  const terminal = Object.assign(new PassThrough({ encoding: 'utf8' }), { isTTY: true });
  await withProgress('Quick', Promise.resolve(), terminal);
  await withProgress(
    'Slow',
    new Promise((resolve) => terminal.once('readable', resolve)),
    terminal,
  );
  expect(terminal.read()).toMatch(/^\rSlow… \d+ s\r.\[K$/);
});
