/** Viewport coordinates in CSS pixels. */
export interface Point {
  x: number;
  y: number;
}

/** One tab. Each method activates the tab first, so calls to different tabs must not overlap. */
export interface Tab {
  navigate(url: string): Promise<void>;
  reload(): Promise<void>;
  /** Runs `pageFunction` in the page. It cannot use its closure; `args` and the result must be JSON values. */
  evaluate<Args extends unknown[], Result>(
    pageFunction: (...args: Args) => Result,
    ...args: Args
  ): Promise<Awaited<Result>>;
  movePointer(point: Point): Promise<void>;
  clickAt(point: Point): Promise<void>;
  /** Sends key events to the focused element. */
  typeText(text: string): Promise<void>;
  selectFile(inputSelector: string, path: string): Promise<void>;
  takeScreenshot(): Promise<Buffer>;
  close(): Promise<void>;
}

export interface Driver {
  openTab(): Promise<Tab>;
  quit(): Promise<void>;
}

/** Starts a browser that sends every request, except those to 127.0.0.1, to 127.0.0.1:`proxyPort`. */
export type LaunchDriver = (proxyPort: number) => Promise<Driver>;

export const WINDOW_SIZE = { width: 1280, height: 900 };

export function getExecutablePath(variable: 'FIREFOX' | 'WEBKIT_DRIVER'): string {
  const path = process.env[variable];
  if (!path) throw new Error(`${variable} is not set; run the tests with "make test-browsers"`);
  return path;
}
