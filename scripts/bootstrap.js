// The entry of every npm script. It must run on Node 20 with nothing installed, so it is plain
// JavaScript and does only what the TypeScript tasks cannot: get Node 24 and the dependencies.
import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { constants, homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const NODE_MAJOR = 24;
const isWindows = process.platform === 'win32';
const repository = fileURLToPath(new URL('..', import.meta.url));
const userCache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
const cache = resolve(process.env.DECKHAND_DEV_CACHE || join(userCache, 'deckhand-dev'));

const node = ensureNode();
process.env.PATH = `${dirname(node)}${delimiter}${process.env.PATH}`;
process.env.DECKHAND_DEV_CACHE = cache;
ensureDependencies();
runTask();

function ensureNode() {
  if (Number.parseInt(process.versions.node, 10) >= NODE_MAJOR) return process.execPath;

  const prefix = join(cache, 'node');
  const cached = join(prefix, isWindows ? 'node.exe' : 'bin/node');
  if (existsSync(cached)) return cached;

  const needed = `Deckhand needs Node ${NODE_MAJOR} and this is ${process.version}`;
  if (spawnSync('micromamba', ['--version']).error) {
    fail(`${needed}: install it, or install micromamba and it will be fetched for you.`);
  }
  console.log(`Fetching Node ${NODE_MAJOR} from conda-forge into ${prefix}`);
  const create = ['create', '-qy', '-p', prefix, '--override-channels', '-c', 'conda-forge'];
  const { status } = spawnSync('micromamba', [...create, `nodejs=${NODE_MAJOR}`], {
    stdio: 'inherit',
  });
  if (status !== 0) fail(`${needed}, and conda-forge could not supply it: install it yourself.`);
  return cached;
}

function ensureDependencies() {
  const lock = readFileSync(join(repository, 'package-lock.json'));
  const wanted = createHash('sha256').update(lock).digest('hex');
  const modules = join(repository, 'node_modules');
  const stamp = join(modules, '.installed-lock');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;

  console.log('Installing dependencies');
  // `npm ci` empties node_modules first, which would break an app or editor that is running on it.
  const verb = existsSync(modules) ? 'install --no-save' : 'ci';
  const { status } = spawnSync(`npm ${verb} --include=dev --no-audit --no-fund`, {
    cwd: repository,
    shell: true,
    stdio: 'inherit',
  });
  if (status !== 0) fail('The dependencies could not be installed: see the npm error above.');
  writeFileSync(stamp, wanted);
}

function runTask() {
  const task = spawn(node, [join(repository, 'scripts/run-task.ts'), ...process.argv.slice(2)], {
    cwd: repository,
    stdio: 'inherit',
  });
  // The terminal sends Ctrl-C to the task too; stay until it has cleaned up.
  process.on('SIGINT', () => {});
  process.on('SIGTERM', () => task.kill());
  task.on('exit', (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
}

function fail(message) {
  console.error(message);
  process.exit(1);
}
