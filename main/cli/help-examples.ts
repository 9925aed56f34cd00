import type { Command } from 'commander';

/** By command, each with what it does. */
const examples: Record<string, Record<string, string>> = {
  deckhand: {
    'clients add claude-code': 'connect a client',
    'roots add . --access sandboxed': 'let agents edit and run commands here',
    history: 'see what they did',
    'undo --session REF': 'take it back',
  },
  allow: {
    'allow ID': 'as it was asked',
    'allow ID --access read': 'less than was asked',
  },
  network: {
    "network allow '*.example.com' .": 'for this project',
    'network allow localhost:5432': 'your own database, for all projects',
  },
  roots: {
    'roots add . --access sandboxed': 'edits and confined commands',
    'roots add ../lib --access read --for .': 'let this project read another',
    'roots remove ../lib --for .': 'take only that away',
  },
  trust: { 'trust . --only db': 'review one entry' },
  servers: {
    'servers add wiki --url https://wiki.example.com/mcp': 'a remote server',
    'servers add db -- npx some-db-server': 'a command',
    'servers login wiki --no-browser': 'sign in over SSH',
  },
  secrets: { 'secrets set DB_TOKEN .': 'prompts without echo, or reads stdin' },
  jobs: { 'jobs log dev --follow': 'watch a job, by its id or name' },
  history: {
    'history --search cart.ts': 'who changed a file',
    'history REF --diff': 'one entry in full',
  },
  undo: {
    'undo REF': 'one edit or command',
    'undo --session REF': 'all that its agent did',
    'undo REF --path src/cart.ts': 'one file',
  },
  rewind: { 'rewind REF': 'shows what would change, and asks' },
  diff: { 'diff --session REF': "an agent's work as one patch" },
  clients: { 'clients add codex --dry-run': 'show the edit to its config' },
};

export function addHelpExamples(program: Command): void {
  for (const command of [program, ...program.commands]) {
    const own = Object.entries(examples[command.name()] ?? {});
    if (own.length === 0) continue;
    const width = Math.max(...own.map(([line]) => line.length));
    const lines = own.map(([line, what]) => `  deckhand ${line.padEnd(width)}  # ${what}`);
    for (const each of command === program ? [program] : [command, ...command.commands])
      each.addHelpText('after', ['', 'Examples:', ...lines].join('\n'));
  }
}
