/** Drops the parts of a Windows path that Windows itself ignores, so that a file has one name. */
export function normalizeWindowsPath(
  absolute: string,
  platform: string = process.platform,
): string {
  if (platform !== 'win32') return absolute;
  return absolute
    .replace(/^\\\\[?.]\\UNC\\/i, '\\\\')
    .replace(/^\\\\[?.]\\(?=[a-z]:)/i, '')
    .replace(/^[a-z]:/, (drive) => drive.toUpperCase())
    .replaceAll(/:(?:\$I30)?:\$(?:DATA|INDEX_ALLOCATION)(?=\\|$)/gi, '')
    .replaceAll(/(?<=[^\\. ])[. ]+(?=\\|$)/g, '');
}

/** Windows takes such a name for a device or for a stream inside a file, or cannot store it. */
export function isUnusableName(name: string, platform: string = process.platform): boolean {
  return platform === 'win32' && /[<>:"|?*]|^(con|prn|aux|nul|com\d|lpt\d)$/i.test(name);
}

/**
 * Normalizes a name as the most lenient file system would. Used on every platform, because Linux
 * can mount a Windows or macOS disk.
 */
export function foldName(name: string): string {
  if (/^[a-z0-9._-]*[a-z0-9]$/.test(name)) return name;
  return name
    .normalize('NFKC')
    .replaceAll(/\p{Default_Ignorable_Code_Point}/gu, '')
    .replace(/:.*/s, '')
    .replace(/(?<=[^. ])[. ]+$/, '')
    .toLowerCase()
    .replace(/^git~\d$/, '.git');
}
