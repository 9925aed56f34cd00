#!/usr/bin/env node
import { runBridge } from '../bridge/run-bridge.ts';

const [command, ...args] = process.argv.slice(2);

// RegExp.escape came with Node 24. An older Node would fail later, with no clear cause.
if (!('escape' in RegExp)) {
  console.error(`Deckhand needs Node 24, and ${process.execPath} is ${process.version}.`);
  process.exit(1);
}

// Clients start the bridge for every session, so it must not wait for the rest to load.
if (command === 'mcp' && !args.includes('--help') && !args.includes('-h')) runBridge(args);
else void import('../cli/run-cli.ts').then(({ runCli }) => runCli(process.argv.slice(2)));
