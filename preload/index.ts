import { contextBridge, ipcRenderer } from 'electron';
import { channels } from '../main/contract/channels.ts';
import type { Topic } from '../main/contract/control/control.ts';
import type { WindowBridge } from '../main/contract/control/window.ts';

const bridge: WindowBridge = {
  call: (name, input) => ipcRenderer.invoke(channels.call, name, input),
  onChange(listener) {
    ipcRenderer.on(channels.changed, (_event, topics: Topic[]) => listener(topics));
  },
};

contextBridge.exposeInMainWorld('deckhand', bridge);
