import { connect } from 'node:net';
import { describe, expect, test } from 'vitest';
import {
  formatHost,
  matchesHost,
  parseHostPattern,
} from '../../../../main/core/exec/network/host-pattern.ts';
import { reconnected } from '../../../support/processes.ts';
import { mockServer, sandboxedProject } from '../../../support/sandbox.ts';
import { createWorld, writeFiles } from '../../../support/world.ts';

test.each([
  ['Example.COM.', 'example.com'],
  [' https://example.com:8443/a?b ', 'example.com:8443'],
  ['*.bücher.example', '*.xn--bcher-kva.example'],
  ['127.0.0.1:5432', 'localhost:5432'],
  ['[::1]:80', 'localhost:80'],
  ['0x7f.1', 'localhost'],
  ['fd00::1', '[fd00::1]'],
  ['*', '*'],
])('the host %j is stored as %s', (given, stored) => {
  expect(formatHost(parseHostPattern(given))).toBe(stored);
});

test.each(['', 'a b', '*example.com', 'a.*.com', 'a:0', 'a:99999', 'me@a', '*.'])(
  '%j is no host',
  (given) => {
    expect(() => parseHostPattern(given)).toThrow('is not a host');
  },
);

test('a pattern covers subdomains, and no name that only ends alike', () => {
  const covers = (name) => matchesHost(parseHostPattern('*.example.com'), { name, port: 443 });
  expect(['a.b.example.com', 'example.com', 'badexample.com'].map(covers)).toEqual([
    true,
    false,
    false,
  ]);
});

describe.runIf(process.platform === 'linux')("a project's network", () => {
  test("lets out the hosts that were allowed for it, through the user's own proxy", async () => {
    const [site, upstream] = [await mockServer('tunnelled '), await mockServer('proxied ')];
    upstream.server.on('connect', (request, client) => {
      upstream.asked.push(
        `${request.url} ${atob(request.headers['proxy-authorization'].slice(6))}`,
      );
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      client.pipe(connect(site.port, '127.0.0.1')).pipe(client);
    });
    const world = createWorld({
      env: { http_proxy: `http://me:hunter2@127.0.0.1:${upstream.port}` },
    });
    const { project, run } = await sandboxedProject({}, world);
    const command = 'curl -sf http://a.test/x && curl -sfp http://a.test/y; env | grep -c hunter2';

    const refused = await run(command);
    expect(refused.sandbox).toContain(`deckhand network allow a.test ${project}`);
    expect(upstream.asked).toEqual([]);
    await world.allow('host');
    expect((await run(command)).stdout.text).toBe('proxied tunnelled 0\n');
    expect(upstream.asked).toEqual(['http://a.test/x', 'a.test:80 me:hunter2']);

    await run('curl -s http://a.test http://b.test');
    const [{ ref }] = (await world.control('listHistory')).entries;
    expect((await world.control('getEntry', { ref })).notes).toEqual([
      'It reached a.test.',
      'It was kept from reaching b.test.',
    ]);
    await world.cli('refuse', (await world.request('host')).id);
    await run('curl -s http://b.test');
    expect((await world.status()).requests).toEqual([]);
    expect((await world.cli('network', 'list')).stdout).toMatch(
      /a\.test +allowed .*\nb\.test +refused/,
    );

    const other = world.makeProject('other');
    await world.approve(other, 'sandboxed');
    const stranger = await world.connect({ cwd: other });
    const theirs = async () =>
      (await stranger.call('shell_run', { command: 'curl -sf http://a.test' })).exit_code;
    expect(await theirs()).toBe(22);
    await world.cli('network', 'allow', '*.test');
    expect(await theirs()).toBe(0);
    await world.cli('network', 'remove', '*.test');
    expect(await theirs()).toBe(22);
  });

  test('does not open a private address for a name that leads to it', async () => {
    const world = createWorld();
    writeFiles(world.folder, { hosts: '127.0.0.1 inner.test\n' });
    const withHosts = [
      'bwrap',
      '--dev-bind',
      '/',
      '/',
      '--ro-bind',
      `${world.folder}/hosts`,
      '/etc/hosts',
    ];
    world.command.unshift(...withHosts);
    const { run } = await sandboxedProject({}, world);
    const { port, asked } = await mockServer();
    await world.cli('network', 'allow', 'inner.test');
    expect((await run(`curl -sf http://inner.test:${port}`)).sandbox).toContain(
      `localhost:${port}`,
    );
    expect(asked).toEqual([]);
    expect(await world.allow('host')).toContain('which inner.test leads to');
    expect((await run(`curl -sf http://inner.test:${port}`)).stdout.text).toBe('from outside');
  });

  test('opens a service on loopback without the proxy once it is allowed, and cuts it when that ends', async () => {
    const { world, project, agent, run } = await sandboxedProject();
    const { port } = await mockServer();
    const raw = `printf 'GET / HTTP/1.0\\r\\n\\r\\n' | socat - TCP:localhost:${port}`;
    expect((await run(raw)).sandbox).toContain(`localhost:${port}`);
    await world.allow('host');
    expect((await run(raw)).stdout.text).toContain('from outside');

    const open = `exec 3<>/dev/tcp/127.0.0.1/${port}; printf 'GET / HTTP/1.1\\r\\nHost: a\\r\\n\\r\\nGET /' >&3; cat <&3; echo cut`;
    const { job_id } = await agent.call('job_start', { command: open, wait_for: 'from outside' });
    await world.cli('network', 'remove', `localhost:${port}`, project);
    expect((await agent.call('job_wait', { job_id, timeout_ms: 4000 })).output_tail).toContain(
      'cut',
    );
    expect((await run(raw)).stdout.text).toBe('');
    await world.cli('network', 'allow', '*');
    expect((await run(raw)).stdout.text).toContain('from outside');
  });

  test("has a job's port reachable from outside and from a command, with or without a host", async () => {
    const outside = await mockServer();
    const { world, agent, run } = await sandboxedProject({
      'server.js': `const server = require('http').createServer(({ url }, reply) =>
        url === '/' ? reply.end('page') : fetch('http://localhost:${outside.port}').then(() => reply.end('out'), () => reply.end('kept in')));
        server.listen(0, '127.0.0.1', () => console.log('port', server.address().port));`,
    });
    await world.cli('network', 'allow', `localhost:${outside.port}`);
    const job = await agent.call('job_start', { command: 'node server.js', wait_for: 'port \\d+' });
    const port = Number(/port (\d+)/.exec(job.output_tail)[1]);
    const get = async (page = '') => (await fetch(`http://localhost:${port}/${page}`)).text();
    expect([await get(), (await run(`curl -s localhost:${port}`)).stdout.text]).toEqual([
      'page',
      'page',
    ]);
    expect(await world.control('listJobs')).toMatchObject([{ ports: [port] }]);

    const other = world.makeProject('other');
    await world.approve(other, 'sandboxed');
    const stranger = await world.connect({ cwd: other });
    expect(
      (await stranger.call('shell_run', { command: `curl -s localhost:${port}` })).exit_code,
    ).toBe(7);

    await Promise.all([agent.close(), stranger.close()]);
    await world.killHost();
    expect([await get(), await get('out')]).toEqual(['page', 'kept in']);
    const later = await world.connect();
    await reconnected(later);
    expect(
      (await later.call('shell_run', { command: `curl -s localhost:${port}/out` })).stdout.text,
    ).toBe('out');
    await later.call('job_kill', { job_id: job.job_id });
    await expect.poll(() => get().catch(() => 'closed')).toBe('closed');
  });
});
