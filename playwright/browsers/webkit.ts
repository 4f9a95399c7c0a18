// WebKitGTK's MiniBrowser over classic WebDriver. In automation mode, every session is a private one.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from '@playwright/test';
import { Builder, By, type WebDriver } from 'selenium-webdriver';
import { listen } from '../support/listen.ts';
import { getExecutablePath, type LaunchDriver, type Tab, WINDOW_SIZE } from './driver.ts';

/** MiniBrowser has no headless mode. Xvfb writes the number of a free display when it is ready. */
async function startDisplay(): Promise<{ name: string; stop(): void }> {
  const screen = `${WINDOW_SIZE.width}x${WINDOW_SIZE.height}x24`;
  const xvfb = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp', '-screen', '0', screen], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  await once(xvfb, 'spawn');
  const [displayNumber] = await once(xvfb.stdout, 'data');
  return { name: `:${Number(displayNumber)}`, stop: () => xvfb.kill() };
}

async function findFreePort(): Promise<number> {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), 'close');
  return port;
}

async function createSession(driverUrl: string, proxyPort: number): Promise<WebDriver> {
  await expect(() => fetch(`${driverUrl}/status`), 'WebKitWebDriver listens').toPass({ timeout: 30_000 });
  const proxyAddress = `127.0.0.1:${proxyPort}`;
  return new Builder()
    .disableEnvironmentOverrides()
    .usingServer(driverUrl)
    .withCapabilities({
      browserName: 'MiniBrowser',
      proxy: { proxyType: 'manual', httpProxy: proxyAddress, sslProxy: proxyAddress, noProxy: ['127.0.0.1'] },
      'webkitgtk:browserOptions': {
        args: ['--automation', `--proxy=http://${proxyAddress}`, '--ignore-host=127.0.0.1'],
      },
    })
    .build();
}

export const launchWebKit: LaunchDriver = async (proxyPort) => {
  const executablePath = getExecutablePath('WEBKIT_DRIVER');
  const display = await startDisplay();
  const homeDirectory = await mkdtemp(join(tmpdir(), 'turnkeep-webkit-'));
  const driverPort = await findFreePort();
  const driverProcess = spawn(executablePath, ['--host=127.0.0.1', `--port=${driverPort}`], {
    stdio: 'ignore',
    env: {
      PATH: process.env.PATH,
      HOME: homeDirectory,
      DISPLAY: display.name,
      LANG: 'C.UTF-8',
      NO_AT_BRIDGE: '1',
    },
  });

  async function stopProcesses(): Promise<void> {
    driverProcess.kill();
    display.stop();
    await rm(homeDirectory, { recursive: true, maxRetries: 5 });
  }

  const session = await createSession(`http://127.0.0.1:${driverPort}`, proxyPort).catch(async (error) => {
    await stopProcesses();
    throw error;
  });
  // The first window stays open, because the session ends with its last window.
  const firstHandle = await session.getWindowHandle();
  let activeHandle = firstHandle;

  async function activateTab(handle: string): Promise<void> {
    if (activeHandle !== handle) await session.switchTo().window(handle);
    activeHandle = handle;
  }

  async function openTab(): Promise<Tab> {
    // MiniBrowser leaves a new 'tab' hidden, and pointer actions in a hidden page never end.
    await session.switchTo().newWindow('window');
    await session.manage().window().setRect(WINDOW_SIZE);
    const handle = await session.getWindowHandle();
    activeHandle = handle;

    async function runActivated<Result>(action: () => Promise<Result>): Promise<Result> {
      await activateTab(handle);
      return action();
    }

    return {
      navigate: (url) => runActivated(() => session.get(url)),
      reload: () => runActivated(() => session.navigate().refresh()),
      evaluate: (pageFunction, ...args) => runActivated(() => session.executeScript(pageFunction, ...args)),
      movePointer: (point) =>
        runActivated(() =>
          session
            .actions()
            .move({ ...point, duration: 0 })
            .perform(),
        ),
      clickAt: (point) =>
        runActivated(() =>
          session
            .actions()
            .move({ ...point, duration: 0 })
            .press()
            .release()
            .perform(),
        ),
      typeText: (text) => runActivated(() => session.switchTo().activeElement().sendKeys(text)),
      selectFile: (inputSelector, path) =>
        runActivated(() => session.findElement(By.css(inputSelector)).sendKeys(path)),
      takeScreenshot: () => runActivated(async () => Buffer.from(await session.takeScreenshot(), 'base64')),
      async close() {
        await runActivated(() => session.close());
        await activateTab(firstHandle);
      },
    };
  }

  return { openTab, quit: () => session.quit().finally(stopProcesses) };
};
