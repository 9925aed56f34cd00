import { describe, expect, test } from 'vitest';
import { withoutSecrets } from '../../../../main/core/exec/process/secret-variables.ts';
import { withoutCredentials } from '../../../../main/core/exec/sandbox/home-settings.ts';
import { sandboxedProject } from '../../../support/sandbox.ts';
import { read } from '../../../support/steps.ts';
import { createWorld, writeFiles } from '../../../support/world.ts';

test('a variable is dropped by a whole word of its name, or by its value', () => {
  const kept = {
    KEYBOARD: 'us',
    PATH: '/bin',
    GIT_AUTHOR_NAME: 'A',
    PASSENGER_ENV: 'x',
    TOKENIZERS_PARALLELISM: '0',
    GIT_CONFIG_KEY_0: 'a.b',
    REMOTE: 'ssh://git@host/x',
  };
  const names = [
    'GH_PAT',
    'DB_PASS',
    'PGPASSWORD',
    'MYSQL_PWD',
    'OPENAI_API_KEY',
    'npm_config__authToken',
    'S3_KEY2',
  ];
  const values = ['redis://:pw@host', `ghp_${'a'.repeat(36)}`, '-----BEGIN RSA PRIVATE KEY-----'];
  const dropped = {
    ...Object.fromEntries(names.map((name) => [name, 'x'])),
    ...Object.fromEntries(values.map((value, index) => [`V${index}`, value])),
  };
  expect(withoutSecrets({ ...kept, ...dropped, GIT_CONFIG_VALUE_0: values[0] })).toEqual({
    ...kept,
    GIT_CONFIG_VALUE_0: '',
  });
});

test.each([
  [
    '\uFEFFregistry=https://me:hunter2@r.test/\r\n//r.test/:_authToken=hunter2\r\n; _auth=hunter2\r\n',
    'registry=https://r.test/\n',
  ],
  [
    'npmRegistries:\n  "//r.test":\n    npmAuthIdent: "me:hunter2"\n    npmAuthToken: hunter2',
    'npmRegistries:\n  "//r.test":',
  ],
  [
    '[user]\n\tname = Pat Key\n[http "https://r.test"]\n\textraHeader = X: hunter2\n[url "https://hunter2@r.test/"]',
    '[user]\n\tname = Pat Key\n[http "https://r.test"]\n[url "https://r.test/"]',
  ],
  [
    '[registries.own]\nindex = "sparse+https://r.test/"\ntoken = "hunter2"',
    '[registries.own]\nindex = "sparse+https://r.test/"',
  ],
])('settings keep their addresses and lose their credentials: %#', (text, expected) => {
  expect(withoutCredentials(text)).toBe(expected);
});

describe.runIf(process.platform === 'linux')('in the sandbox', () => {
  test("a private registry's address is used, and its token is not shown", async () => {
    const world = createWorld({
      env: { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'a.b', GIT_CONFIG_VALUE_0: 'c' },
    });
    writeFiles(world.home, {
      '.npmrc': 'registry=https://r.test/\n//r.test/:_authToken=hunter2\n',
    });
    const { run } = await sandboxedProject(
      {},
      world,
      `git config --global core.excludesFile '~/ignored'; echo local.txt > ~/ignored; touch local.txt`,
    );
    const { stdout } = await run(
      'npm config get registry; git config a.b; git status --short; cat ~/.npmrc',
    );
    expect(stdout.text).toBe('https://r.test/\nc\nregistry=https://r.test/\n');
  });

  test('what git tracks is no secret, but a command cannot make a secret so', async () => {
    const { run, agent, hand } = await sandboxedProject({
      '.env.test': 'A=1\n',
      '.env': 'hunter2',
    });
    const canRead = async (name) => [
      (await run(`grep -q '^[^#]' ${name}`)).exit_code === 0,
      !(await agent.read([read(name)])).isError,
    ];
    hand('echo B=2 >> .env.test');
    expect(await canRead('.env.test')).toEqual([true, true]);
    const blob = '$(git rev-parse HEAD:readme.txt)';
    await run(
      `for name in .env .env.local; do git update-index --add --cacheinfo 100644,${blob},$name; done; git commit -qm x`,
    );
    hand('echo hunter2 > .env.local');
    for (const name of ['.env', '.env.local']) expect(await canRead(name)).toEqual([false, false]);
    hand('git update-index --skip-worktree .env.test');
    expect(await canRead('.env.test')).toEqual([false, false]);
  });

  test('a key that a command made is no secret, until the user puts a real one in it', async () => {
    const { run, hand } = await sandboxedProject();
    await run('echo made > dev.key; echo sample > .env; git add -f .env');
    expect(await run('cat dev.key .env && rm dev.key')).toMatchObject({
      exit_code: 0,
      stdout: { text: 'made\nsample\n' },
    });
    hand('echo A=hunter2 >> .env');
    const { sandbox, stdout } = await run('node --env-file=.env -p process.env.A');
    expect(stdout.text).toBe('undefined\n');
    expect(sandbox).toMatch(/secret files, such as \.env.*unsandboxed: true/);
  });

  test('a secret that git could add cannot be opened, so no blank one is committed', async () => {
    const { run, hand } = await sandboxedProject({}, undefined, 'echo hunter2 > .env.local');
    expect((await run('git add -A')).sandbox).toContain('secret files, such as .env.local');
    expect(hand('git status --short')).toBe('?? .env.local');
  });

  test('2,000 packages with a secret each are covered, and their folders stay put', async () => {
    const files = Object.fromEntries(
      Array.from({ length: 2000 }, (_, index) => [`packages/p ${index}/.env`, 'hunter2']),
    );
    const { run, agent } = await sandboxedProject(files);
    const command =
      'cat packages/*/.env; mv "packages/p 7" node_modules; touch a && ln a "packages/p 7/a" && git config a.b c; ls /run/stage/*';
    const { stdout, stderr } = await run(`(${command}) 2>&1 | grep -v '^# The sandbox hides'`);
    expect(stdout.text + stderr.text).toMatch(/^mv: .*busy\nerror: .*config.*busy\nls: [^\n]*\n$/);
    const job = await agent.call('job_start', {
      command: 'cat packages/*/.env | grep -c hunter2',
      wait_ms: 30_000,
    });
    expect(job.output_tail).toBe('0\n');
  });

  test('no command runs beside a path that is too long to be protected', async () => {
    const { run, hand } = await sandboxedProject();
    const name = 'n'.repeat(250);
    const descend = `for i in {1..17}; do mkdir -p ${name}; cd ${name}; done`;
    hand(`${descend}; echo hunter2 > .env`);
    const result = await run(`${descend}; cat .env`).finally(() => hand(`rm -r ${name}`));
    expect(result).toMatchObject({ code: 'too_large', error: expect.stringContaining('too long') });
    expect((await run('true')).exit_code).toBe(0);
  });
});
