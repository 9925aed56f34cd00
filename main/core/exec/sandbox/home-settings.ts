import { closeSync, readFileSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { isInside } from '../../../platform/paths.ts';
import { mebibyte } from '../../../platform/units.ts';
import { FolderHandles } from '../../disk/folder-handles.ts';
import { writeNewFile } from '../../disk/write-new.ts';
import { isSecretName, isSecretValue } from '../process/secret-variables.ts';
import { makeRealFolder } from './private-folder.ts';

const pnpmSettings = '.config/pnpm/rc';
const settingsFiles = [
  ...'.gitconfig .config/git/config .config/git/ignore .config/git/attributes'.split(' '),
  ...`.npmrc ${pnpmSettings} .config/pnpm/config.yaml .yarnrc .yarnrc.yml .bunfig.toml`.split(' '),
  ...'.config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml .condarc .gemrc'.split(' '),
  ...'.cargo/config.toml .config/go/env .config/mise/config.toml'.split(' '),
  ...'.tool-versions .nvmrc .node-version .python-version'.split(' '),
];
const fileSetting =
  /^\s*(?:path|excludesfile|attributesfile|sslcainfo|cafile|cert)\s*=\s*"?([^"\r\n]+)/gim;
/** The sandbox has its own proxy, and a helper would look for credentials that are not there. */
const unwantedSetting = /proxy|helper$|extraheader$|^_?username$/i;

/** For each private file, the state of the original that it was made from. */
const copied = new Map<string, string>();

/** Gives a private home the user's git identity and package managers' settings, without credentials. */
export async function copyHomeSettings(
  home: string,
  privateHome: string,
  shownAt: string,
): Promise<void> {
  const names = new Set(settingsFiles);
  for (const name of names) {
    const [original, copy] = [path.join(home, name), path.join(privateHome, name)];
    const text = readSettings(original);
    for (const [, named = ''] of text?.matchAll(fileSetting) ?? []) {
      const file = path.resolve(path.dirname(original), named.trim().replace(/^~(?=\/)/, home));
      if (isInside(home, file)) names.add(path.relative(home, file));
    }
    // Unless it is told, pnpm puts its store in the project, which it takes for another disk.
    const wanted = name === pnpmSettings ? `store-dir=${pnpmStore(shownAt)}\n${text ?? ''}` : text;
    if (wanted === copied.get(copy)) continue;
    makeRealFolder(privateHome, path.dirname(copy));
    const folders = new FolderHandles();
    try {
      rmSync(folders.at(copy), { recursive: true, force: true });
      const isList = /ignore|attributes/i.test(path.basename(name));
      const bytes = Buffer.from(isList ? (wanted ?? '') : withoutCredentials(wanted ?? ''));
      closeSync(await writeNewFile(folders.at(copy), bytes, {}));
    } finally {
      folders.close();
    }
    if (wanted === undefined) copied.delete(copy);
    else copied.set(copy, wanted);
  }
}

/** Where pnpm has it by default, so that it takes a `node_modules` that the user has installed. */
export function pnpmStore(home: string): string {
  return path.join(home, process.platform === 'darwin' ? 'Library' : '.local/share', 'pnpm/store');
}

/** It goes by lines, which all of these formats have their settings on. */
export function withoutCredentials(text: string): string {
  const lines = text
    .replace(/^\uFEFF/, '')
    .replaceAll(/-----BEGIN [A-Z ]*PRIVATE KEY[^]*?-----END.*/g, '')
    .replaceAll(/(https?:\/\/)[^\s/@"']+@/g, '$1')
    .split(/\r?\n/);
  const isKept = (line: string): boolean => {
    if (/^\s*\[.*]\s*$/.test(line)) return true;
    // A comment often holds the token that was in use before.
    const names = Array.from(line.matchAll(/([\w-]+)"?\s*(?:=|:\s|\s")/g), ([, name = '']) => name);
    const isUnwanted = (name: string): boolean =>
      (isSecretName(name) && !/signing/i.test(name)) ||
      /AuthIdent/.test(name) ||
      unwantedSetting.test(name);
    return !/^\s*[#;]/.test(line) && !names.some(isUnwanted) && !isSecretValue(line);
  };
  return lines.filter(isKept).join('\n');
}

function readSettings(file: string): string | undefined {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= mebibyte ? readFileSync(file, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}
