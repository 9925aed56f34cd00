import { execFile } from 'node:child_process';
import { Notification } from 'electron';
import { supervisorLoss } from '../contract/control/jobs.ts';
import type { Topic } from '../contract/control/control.ts';
import { requestTitle } from '../contract/control/requests.ts';
import { visibleText } from '../contract/wording.ts';
import type { Host } from '../host/host.ts';
import { jobTitle } from './jobs-menu.ts';

const quietMs = 5000;

/** Sentences by the id of what each is about. */
type Messages = Map<string, string>;

export function announceRequests(host: Host, onClick: () => void): void {
  announce(host, 'requests', 'An agent needs your approval', onClick, async () => {
    const { requests } = await host.control('status', {});
    return new Map(requests.map((request) => [request.id, `${requestTitle(request)}.`]));
  });
}

/** A job that somebody killed has not failed. */
export function announceFailedJobs(host: Host, onClick: () => void): void {
  const since = Date.now();
  announce(host, 'jobs', 'A job failed', onClick, async () => {
    const messages: Messages = new Map();
    for (const job of await host.control('listJobs', {})) {
      if ((job.endedAt ?? 0) < since || job.exitCode === 0) continue;
      if (job.killedBy === null)
        messages.set(job.id, `${jobTitle(job)} exited with ${job.exitCode}.`);
      if (job.killedBy === supervisorLoss)
        messages.set(job.id, `${jobTitle(job)} lost its supervisor.`);
    }
    return messages;
  });
}

/** Announces what is new after each change. Of a burst only the first is announced. */
function announce(
  { events }: Host,
  topic: Topic,
  title: string,
  onClick: () => void,
  read: () => Promise<Messages>,
): void {
  let known: Messages = new Map();
  let quietUntil = 0;
  async function check(): Promise<void> {
    const messages = await read();
    const [, fresh] = messages.entries().find(([id]) => !known.has(id)) ?? [];
    known = messages;
    if (!fresh || performance.now() < quietUntil) return;
    quietUntil = performance.now() + quietMs;
    notify(title, fresh, onClick);
  }
  events.on(topic, () => void check().catch(console.error));
}

function notify(title: string, text: string, onClick: () => void): void {
  if (!Notification.isSupported()) return;
  // Linux notification servers read the body as markup.
  const shown = visibleText(text);
  const body =
    process.platform === 'linux'
      ? shown.replaceAll(/[&<>]/g, (sign) => `&#${sign.codePointAt(0)};`)
      : shown;
  new Notification({ title, body })
    .on('click', onClick)
    .on('failed', (_event, error) => {
      console.error('A notification failed:', error);
      if (process.platform === 'darwin') notifyByAppleScript(title, body);
    })
    .show();
}

/** macOS shows no notification of an app that is not signed. The texts are arguments, not script. */
function notifyByAppleScript(title: string, body: string): void {
  const script =
    'on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run';
  execFile('/usr/bin/osascript', ['-e', script, title, body], () => undefined);
}
