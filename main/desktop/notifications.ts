import { Notification } from 'electron';
import { visibleText } from '../contract/visible-text.ts';
import type { Host } from '../host/host.ts';

const quietMs = 5000;

/** Announces each new request. In a burst only the first is announced; the tray has them all. */
export function announceRequests({ control, changes }: Host, onClick: () => void): void {
  let known = new Set<string>();
  let quietUntil = 0;
  async function announce(): Promise<void> {
    const { requests } = await control('status', {});
    const fresh = requests.find(({ id }) => !known.has(id));
    known = new Set(requests.map(({ id }) => id));
    if (!fresh || performance.now() < quietUntil) return;
    quietUntil = performance.now() + quietMs;
    notify(
      'An agent needs your approval',
      `${fresh.client} asks for ${fresh.level} access to ${fresh.folder ?? 'a folder'}.`,
      onClick,
    );
  }
  changes.on('requests', () => void announce());
}

function notify(title: string, text: string, onClick: () => void): void {
  if (!Notification.isSupported()) return;
  // Linux notification servers read the body as markup.
  const shown = visibleText(text);
  const body =
    process.platform === 'linux'
      ? shown.replaceAll(/[&<>]/g, (sign) => `&#${sign.codePointAt(0)};`)
      : shown;
  new Notification({ title, body }).on('click', onClick).show();
}
