import path from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { packagedApp } from '../../../scripts/locations.ts';
import { desktopWorld } from '../../support/desktop-world.ts';
import { controlOf, uniqueSleep } from '../../support/processes.ts';

/** The packaged app, so that its native modules and its supervisor are the ones that run. */
async function desktopProject() {
  const { desktop, world } = await desktopWorld({
    command: [packagedApp.command],
    env: { ELECTRON_OVERRIDE_DIST_PATH: '' },
  });
  await world.approve(world.project, 'full');
  onTestFinished(async () => {
    await world.cli('roots', 'remove', world.project);
  });
  const agent = await world.connect();
  expect((await world.status()).mode).toBe('desktop');
  return { desktop, world, agent, control: await controlOf(world) };
}

/** The picture's size, then its colour at each point. */
async function inspect(file, ...points) {
  const format = ['%wx%h', ...points.map((point) => `%[hex:p{${point}}]`)].join(' ');
  const { stdout } = await execa('convert', [
    file,
    '-alpha',
    'off',
    '-depth',
    '8',
    '-format',
    format,
    'info:',
  ]);
  return stdout.split(' ');
}

test('after a grant in the tray, screenshots have the right size and the pixels that were drawn', async () => {
  const { desktop, world, agent, control } = await desktopProject();
  const drawing = path.join(world.folder, 'drawing.png');
  await execa('convert', [
    '-size',
    '301x203',
    'xc:#ff0000',
    '-fill',
    '#0000ff',
    '-draw',
    'rectangle 150,0 300,202',
    drawing,
  ]);
  const viewer = execa('display', ['-title', 'Two Colours', '-geometry', '+200+200', drawing], {
    env: desktop.env,
    reject: false,
  });
  onTestFinished(() => void viewer.kill());
  await execa('xdotool', ['search', '--sync', '--onlyvisible', '--name', 'Two Colours'], {
    env: desktop.env,
  });

  const asking = agent.client.callTool({ name: 'screenshot', arguments: {} });
  await world.request('screenshot');
  await desktop.clickTrayItem(0, -2);
  const [text, image] = (await asking).content;
  const screen = JSON.parse(text.text);
  expect(screen).toMatchObject({ width: 1280, height: 720, target: 'screen' });
  expect(await inspect(screen.path, '250,300', '450,300')).toEqual([
    '1280x720',
    'FF0000',
    '0000FF',
  ]);
  const preview = await execa('identify', ['-format', '%m %wx%h', '-'], {
    input: Buffer.from(image.data, 'base64'),
  });
  expect([image.mimeType, preview.stdout]).toEqual(['image/jpeg', 'JPEG 1280x720']);

  const output_path = path.join(world.project, 'shots/window.png');
  expect(
    await agent.call('screenshot', { target: 'window', window_title: 'two col', output_path }),
  ).toMatchObject({
    path: output_path,
    width: 301,
    height: 203,
    window_title: 'Two Colours',
  });
  expect(await inspect(output_path, '0,0', '149,100', '150,100', '300,202')).toEqual([
    '301x203',
    'FF0000',
    'FF0000',
    '0000FF',
    '0000FF',
  ]);

  expect((await agent.call('screenshot', { window_title: 'absent' })).error).toMatch(
    /No window.*Two Colours/,
  );
  expect((await agent.call('screenshot', { target: 'window' })).code).toBe('invalid_arguments');
  await control('revokeScreenshots', { client: 'test-agent' });
  const refused = agent.call('screenshot', {});
  await world.cli('refuse', (await world.request('screenshot')).id);
  expect((await refused).error).toMatch(/refused/);
  await control('revokeScreenshots', { client: 'test-agent' });
  expect(await control('listScreenshotAccess', {})).toEqual([]);
});

test("the tray kills a terminal job, which had nothing of Electron's", async () => {
  const { desktop, agent } = await desktopProject();
  const sleep = uniqueSleep();
  const command = `env | grep -cE 'RUN_AS_NODE|CHROME_'; ${sleep.command}`;
  const { job_id, output_tail } = await agent.call('job_start', {
    command,
    pty: true,
    wait_for: '\\d\\n',
    wait_ms: 30_000,
  });
  expect(output_tail).toBe('0\n');
  expect((await agent.call('shell_run', { command: 'env' })).stdout.text).not.toMatch(
    /RUN_AS_NODE|CHROME_/,
  );

  // The job is the last item before Open, Pause and Quit.
  await desktop.clickTrayItem(-4, -1);
  await desktop.confirmDialog();
  expect(await agent.call('job_wait', { job_id, timeout_ms: 30_000 })).toMatchObject({
    killed_by: 'the user',
  });
  expect(sleep.count()).toBe(0);
});

test("commands and jobs inherit none of Electron's open files", async () => {
  const { agent } = await desktopProject();
  const command = 'ls -1 /proc/$$/fd; true';
  expect((await agent.call('shell_run', { command })).stdout.text).toBe('0\n1\n2\n');
  for (const pty of [false, true]) {
    expect((await agent.call('job_start', { command, pty, wait_ms: 30_000 })).output_tail).toBe(
      '0\n1\n2\n',
    );
  }
});

test('a job that fails is announced, and one that succeeds or is killed is not', async () => {
  const { desktop, world, agent } = await desktopProject();
  const options = {
    env: { ...desktop.env, HOME: world.home, WAYLAND_DISPLAY: undefined },
    reject: false,
  };
  const server = execa('stdbuf', ['-oL', 'dunst', '-print'], options);
  onTestFinished(() => void server.kill());
  let shown = '';
  server.stdout.on('data', (text) => (shown += text));
  await expect.poll(async () => (await execa('dunstctl', ['count'], options)).exitCode).toBe(0);

  await agent.call('job_start', { command: 'true', wait_ms: 30_000 });
  const { job_id } = await agent.call('job_start', { command: 'sleep 100' });
  await agent.call('job_kill', { job_id });
  await agent.call('job_start', { command: 'exit 3', name: '<b>build' });
  await expect.poll(() => shown).toContain('&#60;b&#62;build exited with 3.');
  expect(shown.match(/summary: .*/g)).toEqual(["summary: 'A job failed'"]);
});
