// Firefox over WebDriver BiDi.
import { type ElementHandle, launch, type Page } from 'puppeteer-core';
import { getExecutablePath, type LaunchDriver, type Tab, WINDOW_SIZE } from './driver.ts';

/** Puppeteer's profile already disables updates, Safe Browsing and health reports. */
const NO_BACKGROUND_TRAFFIC = {
  'app.normandy.enabled': false,
  'browser.region.network.url': '',
  'browser.region.update.enabled': false,
  'browser.topsites.contile.enabled': false,
  'dom.push.connection.enabled': false,
  'extensions.blocklist.enabled': false,
  'extensions.systemAddon.update.enabled': false,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'network.dns.disablePrefetch': true,
  'network.dns.native_https_query': false,
  'network.prefetch-next': false,
  'network.trr.mode': 5,
  'telemetry.fog.test.localhost_port': -1,
  'toolkit.telemetry.server': '',
};

const getProxyPreferences = (proxyPort: number): Record<string, unknown> => ({
  'network.proxy.type': 1,
  'network.proxy.http': '127.0.0.1',
  'network.proxy.http_port': proxyPort,
  'network.proxy.ssl': '127.0.0.1',
  'network.proxy.ssl_port': proxyPort,
  'network.proxy.allow_hijacking_localhost': true,
  'network.proxy.no_proxies_on': '127.0.0.1',
  // By default, Firefox retries its own requests without the proxy.
  'network.proxy.allow_bypass': false,
  'network.proxy.failover_direct': false,
});

export const launchFirefox: LaunchDriver = async (proxyPort) => {
  const browser = await launch({
    browser: 'firefox',
    executablePath: getExecutablePath('FIREFOX'),
    defaultViewport: WINDOW_SIZE,
    networkEnabled: false,
    extraPrefsFirefox: { ...NO_BACKGROUND_TRAFFIC, ...getProxyPreferences(proxyPort) },
  });
  let activePage: Page | undefined;

  async function openTab(): Promise<Tab> {
    const page = await browser.newPage();
    activePage = page;
    page.on('dialog', (dialog) => dialog.accept());

    async function runActivated<Result>(action: () => Promise<Result>): Promise<Result> {
      if (activePage !== page) await page.bringToFront();
      activePage = page;
      return action();
    }

    return {
      navigate: (url) => runActivated(async () => void (await page.goto(url))),
      reload: () => runActivated(async () => void (await page.reload())),
      evaluate: (pageFunction, ...args) =>
        runActivated(() => page.evaluate(`(${pageFunction})(...${JSON.stringify(args)})`)) as never,
      movePointer: ({ x, y }) => runActivated(() => page.mouse.move(x, y)),
      clickAt: ({ x, y }) => runActivated(() => page.mouse.click(x, y)),
      typeText: (text) => runActivated(() => page.keyboard.type(text)),
      selectFile: (inputSelector, path) =>
        runActivated(async () =>
          ((await page.$(inputSelector)) as ElementHandle<HTMLInputElement>).uploadFile(path),
        ),
      takeScreenshot: () => runActivated(async () => Buffer.from(await page.screenshot())),
      close: () => page.close(),
    };
  }

  return { openTab, quit: () => browser.close() };
};
