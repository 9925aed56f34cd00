import { screen, type Size } from 'electron';
import { runSystemTool } from '../core/exec/process/system-tool.ts';
import { Failure } from '../platform/errors.ts';

const extendedFrameBounds = 9;
const includingWindow = 8;

/** Another program's window in pixels, by the system's own number for it. */
export async function windowSize(id: number): Promise<Size> {
  const ask =
    process.platform === 'win32' ? askWindows : process.platform === 'darwin' ? askMac : askX11;
  const size = await ask(id);
  if (size && size.width > 0 && size.height > 0) return size;
  throw new Failure(
    'failed',
    'The system does not tell the size of that window. Capture the screen instead.',
  );
}

/** Through XCB, because Xlib ends the process when a window has just closed. */
async function askX11(id: number): Promise<Size | undefined> {
  const { default: koffi } = await import('koffi');
  const xcb = koffi.load('libxcb.so.1');
  const connection: unknown = xcb.func('void *xcb_connect(const char *, int *)')(null, null);
  try {
    const cookie: unknown = xcb.func('uint32_t xcb_get_geometry(void *, uint32_t)')(connection, id);
    const reply: unknown = xcb.func('void *xcb_get_geometry_reply(void *, uint32_t, void *)')(
      connection,
      cookie,
      null,
    );
    if (!reply) return undefined;
    const [width, height] = [16, 18].map(
      (offset) => koffi.decode(reply, offset, 'uint16_t') as number,
    );
    koffi.free(reply);
    return { width: Number(width), height: Number(height) };
  } finally {
    xcb.func('void xcb_disconnect(void *)')(connection);
  }
}

/** These bounds are in physical pixels, and leave out the invisible borders, as a capture does. */
async function askWindows(id: number): Promise<Size | undefined> {
  const { default: koffi } = await import('koffi');
  const getAttribute = koffi
    .load('dwmapi.dll')
    .func('int32_t __stdcall DwmGetWindowAttribute(intptr_t, uint32_t, void *, uint32_t)');
  const rectangle = new Int32Array(4);
  if (getAttribute(id, extendedFrameBounds, rectangle, rectangle.byteLength) !== 0)
    return undefined;
  const [left = 0, top = 0, right = 0, bottom = 0] = rectangle;
  return { width: right - left, height: bottom - top };
}

async function askMac(id: number): Promise<Size | undefined> {
  const script = `ObjC.import('CoreGraphics');
    const [window] = ObjC.deepUnwrap(ObjC.castRefToObject($.CGWindowListCopyWindowInfo(${includingWindow}, ${id})));
    window ? ['X', 'Y', 'Width', 'Height'].map((name) => window.kCGWindowBounds[name]).join(' ') : ''`;
  const answer = await runSystemTool('/usr/bin/osascript', ['-l', 'JavaScript', '-e', script], {});
  const [x = 0, y = 0, width = 0, height = 0] = answer
    .split(' ')
    .map((each) => Math.round(Number(each)));
  const { scaleFactor } = screen.getDisplayMatching({ x, y, width, height });
  return { width: Math.round(width * scaleFactor), height: Math.round(height * scaleFactor) };
}
