import { existsSync, globSync } from 'node:fs';
import path from 'node:path';
import type { ClientId } from '../../../contract/control/setup.ts';
import { displayVariableNames } from '../../../platform/display-variables.ts';
import { appDataFolder, localAppDataFolder, xdgConfigFolder, type Computer } from '../computer.ts';

export interface KnownClient {
  name: string;
  /** Its command, which shows that it is installed before it has ever run. */
  program?: string;
  configFile(computer: Computer): string;
  /** A folder that it makes for itself, if that is not the one with the config. */
  ownFolder?(computer: Computer): string;
  /** The key of the object that holds its servers. */
  serversKey: string;
  /** What its entries need besides the command. */
  fields?: Record<string, unknown>;
  /** The key of its call time-out, and that key's units in a second. */
  timeout?: { key: string; perSecond: number };
  /** It takes program and arguments as one array, and calls `env` `environment`. */
  hasCommandArray?: boolean;
}

const stdio = { type: 'stdio' };
const inMilliseconds = { key: 'timeout', perSecond: 1000 };

/** Codex passes on only the variables that an entry names. These pick desktop or headless. */
const sessionVariables = [...displayVariableNames, 'SSH_CONNECTION', 'DECKHAND_HEADLESS'];

export const knownClients: Record<ClientId, KnownClient> = {
  'claude-code': {
    name: 'Claude Code',
    program: 'claude',
    configFile: ({ home, env }) => path.join(env['CLAUDE_CONFIG_DIR'] || home, '.claude.json'),
    ownFolder: ({ home, env }) => env['CLAUDE_CONFIG_DIR'] || path.join(home, '.claude'),
    serversKey: 'mcpServers',
    fields: stdio,
  },
  'claude-desktop': {
    name: 'Claude Desktop',
    configFile: (computer) =>
      path.join(claudeDesktopData(computer), 'Claude', 'claude_desktop_config.json'),
    serversKey: 'mcpServers',
  },
  codex: {
    name: 'Codex',
    program: 'codex',
    configFile: ({ home, env }) =>
      path.join(env['CODEX_HOME'] || path.join(home, '.codex'), 'config.toml'),
    serversKey: 'mcp_servers',
    fields: { env_vars: sessionVariables, startup_timeout_sec: 30 },
    timeout: { key: 'tool_timeout_sec', perSecond: 1 },
  },
  cursor: {
    name: 'Cursor',
    program: 'cursor',
    configFile: ({ home }) => path.join(home, '.cursor', 'mcp.json'),
    serversKey: 'mcpServers',
    fields: stdio,
  },
  vscode: {
    name: 'VS Code',
    program: 'code',
    configFile: (computer) => path.join(vscodeData(computer), 'User', 'mcp.json'),
    serversKey: 'servers',
    fields: stdio,
  },
  gemini: {
    name: 'Gemini CLI',
    program: 'gemini',
    configFile: ({ home, env }) =>
      path.join(env['GEMINI_CLI_HOME'] || home, '.gemini', 'settings.json'),
    serversKey: 'mcpServers',
    timeout: inMilliseconds,
  },
  zed: {
    name: 'Zed',
    program: 'zed',
    configFile: (computer) => path.join(zedFolder(computer), 'settings.json'),
    serversKey: 'context_servers',
    timeout: { key: 'timeout', perSecond: 1 },
  },
  opencode: {
    name: 'OpenCode',
    program: 'opencode',
    configFile(computer) {
      const plain = path.join(xdgConfigFolder(computer), 'opencode', 'opencode.json');
      // It reads both, and the one with comments wins.
      return existsSync(`${plain}c`) ? `${plain}c` : plain;
    },
    serversKey: 'mcp',
    fields: { type: 'local' },
    timeout: inMilliseconds,
    hasCommandArray: true,
  },
  omp: {
    name: 'Oh My Pi',
    program: 'omp',
    configFile: (computer) => path.join(ompAgentFolder(computer), 'mcp.json'),
    serversKey: 'mcpServers',
    fields: stdio,
    timeout: inMilliseconds,
  },
};

/** Installed as an MSIX package, it has a private copy of the roaming folder. */
function claudeDesktopData(computer: Computer): string {
  const packages = path.join(localAppDataFolder(computer), 'Packages');
  const [name] = computer.platform === 'win32' ? globSync('Claude_*', { cwd: packages }) : [];
  const roaming = name && path.join(packages, name, 'LocalCache', 'Roaming');
  return roaming && existsSync(path.join(roaming, 'Claude')) ? roaming : appDataFolder(computer);
}

function vscodeData(computer: Computer): string {
  const { VSCODE_PORTABLE: portable, VSCODE_APPDATA: appData } = computer.env;
  if (portable) return path.join(portable, 'user-data');
  return path.join(appData || appDataFolder(computer), 'Code');
}

function zedFolder(computer: Computer): string {
  if (computer.platform === 'win32') return path.join(appDataFolder(computer), 'Zed');
  if (computer.platform === 'darwin') return path.join(computer.home, '.config', 'zed');
  return path.join(xdgConfigFolder(computer), 'zed');
}

function ompAgentFolder({ home, env }: Computer): string {
  const base = path.join(home, env['PI_CONFIG_DIR'] || '.omp');
  const profile = env['OMP_PROFILE'] || env['PI_PROFILE'];
  if (profile && profile !== 'default') return path.join(base, 'profiles', profile, 'agent');
  return env['PI_CODING_AGENT_DIR'] || path.join(base, 'agent');
}
