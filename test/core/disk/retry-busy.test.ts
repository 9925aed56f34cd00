import { expect, test } from 'vitest';
import { retryWhileBusy } from '../../../main/core/disk/retry-busy.ts';

const findHolders = async () => ['Word (pid 7)'];

function busyFor(times) {
  const file = { attempts: 0 };
  file.replace = async () => {
    file.attempts += 1;
    if (file.attempts <= times) throw Object.assign(new Error('not permitted'), { code: 'EPERM' });
  };
  return file;
}

test('on Windows, a file that is soon let go is replaced', async () => {
  const file = busyFor(2);
  await retryWhileBusy('a.docx', file.replace, { findHolders, platform: 'win32' });
  expect(file.attempts).toBe(3);
});

test('on Windows, a file that stays open gets an error that names its holder', async () => {
  const retrying = retryWhileBusy('a.docx', busyFor(Infinity).replace, {
    findHolders,
    platform: 'win32',
  });
  await expect(retrying).rejects.toThrow('a.docx is open in Word (pid 7)');
});

test('elsewhere the error is final', async () => {
  await expect(
    retryWhileBusy('a', busyFor(1).replace, { findHolders, platform: 'linux' }),
  ).rejects.toThrow('not permitted');
});
