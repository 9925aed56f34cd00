import { libc } from '../../platform/libc.ts';

/** Extended attributes by name, in Base64. On Linux they include the ACL. */
export type Xattrs = Record<string, string>;

const aclName = 'system.posix_acl_access';
const isMac = process.platform === 'darwin';
const isSupported = isMac || process.platform === 'linux';
// macOS's functions take further arguments, which Linux's never look at.
const list = libc('intptr_t flistxattr(int fd, void *names, size_t size, int options)');
const get = libc(
  'intptr_t fgetxattr(int fd, str name, void *value, size_t size, int at, int options)',
);
const set = libc('int fsetxattr(int fd, str name, void *value, size_t size, int at, int options)');
const remove = libc('int fremovexattr(int fd, str name, int options)');

const buffer = Buffer.allocUnsafe(64 * 1024);

/** Leaves out `security.*`, which the kernel derives for each new file. */
export function readXattrs(descriptor: number): Xattrs | undefined {
  const size = isSupported ? list(descriptor, buffer, buffer.length, 0) : 0;
  if (size <= 0) return undefined;
  const names = buffer.toString('utf8', 0, size - 1).split('\0');
  const pairs = names.flatMap((name): [string, string][] => {
    const length = name.startsWith('security.')
      ? -1
      : get(descriptor, name, buffer, buffer.length, 0, 0);
    return length < 0 ? [] : [[name, buffer.toString('base64', 0, length)]];
  });
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

/** Returns false if there is an ACL and it could not be set. */
export function writeXattrs(descriptor: number, xattrs: Xattrs = {}): boolean {
  if (!isSupported) return true;
  // A new file inherits its folder's default ACL, which may let more users in.
  if (!isMac && !xattrs[aclName]) remove(descriptor, aclName, 0);
  const failed = Object.entries(xattrs).filter(([name, base64]) => {
    const value = Buffer.from(base64, 'base64');
    return set(descriptor, name, value, value.length, 0, 0) !== 0;
  });
  return !failed.some(([name]) => name === aclName);
}
