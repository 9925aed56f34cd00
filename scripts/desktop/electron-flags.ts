/** Chromium refuses to run as root with its sandbox on; everyone else keeps the sandbox. */
export const electronFlags: string[] = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
