import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { inSeatbelt } from '../../../../main/core/exec/sandbox/seatbelt.ts';

test.skipIf(process.platform === 'win32')(
  "macOS's command line keeps text as text, and its profile opens the network but not Unix sockets",
  async () => {
    const root = "/code/it's [x]";
    const request = { program: 'echo', args: [`'$(a)"`], cwd: root, environment: { A: '$b c' } };
    const { args, environment } = await inSeatbelt(request, [
      { filePath: root, mode: 'write' },
      { filePath: `${root}/.vscode`, mode: 'read' },
      { filePath: `${root}/.env`, mode: 'hide' },
    ]);
    expect(environment).not.toHaveProperty('A');
    const printing = args[1].replace(/^exec/, String.raw`printf '%s\0'`);
    const words = execaSync('sh', ['-c', printing]).stdout.split('\0');
    expect(words).toContain('A=$b c');
    const [profile, shell, ...command] = words.slice(words.indexOf('-p') + 1);
    expect(execaSync(shell, command).stdout).toBe(`'$(a)"`);

    const rules = profile.split(/^(?=\()/m);
    const actionsOn = (filePath) =>
      rules
        .filter((rule) => rule.includes(`(subpath "${filePath}")`))
        .map((rule) => rule.split('\n')[0]);
    expect(actionsOn(root).join()).toContain('(allow file-write*');
    expect(actionsOn(`${root}/.vscode`).join()).toContain('(deny file-write*');
    expect(actionsOn(`${root}/.env`).join()).toContain('(deny file-read*');
    expect(profile).toContain('(allow network-outbound (remote ip "*:*"))');
    expect(profile).not.toContain('(allow network*)');
  },
);
