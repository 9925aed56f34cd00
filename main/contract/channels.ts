/** The only two IPC channels: the window calls a method, and hears which topics changed. */
export const channels = { call: 'deckhand:call', changed: 'deckhand:changed' } as const;
