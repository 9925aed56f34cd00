import { app, dialog } from 'electron';
import { visibleText } from '../contract/wording.ts';

// All of these are asynchronous: a dialog that blocked would stall every client.

export async function pickFolder(title: string): Promise<string | undefined> {
  const { filePaths } = await dialog.showOpenDialog({
    title,
    defaultPath: app.getPath('home'),
    properties: ['openDirectory'],
  });
  return filePaths[0];
}

export async function confirm(question: string, detail: string, action: string): Promise<boolean> {
  const { response } = await dialog.showMessageBox({
    type: 'question',
    message: visibleText(question),
    detail: detail.split('\n').map(visibleText).join('\n'),
    buttons: [action, 'Cancel'],
    defaultId: 1,
    cancelId: 1,
  });
  return response === 0;
}

export async function showProblem(message: string, detail: string): Promise<void> {
  await dialog.showMessageBox({ type: 'warning', message, detail: visibleText(detail) });
}
