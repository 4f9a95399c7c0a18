// Injects the built package and the benchmark code into a page.
import { readFileSync } from 'node:fs';
import { build } from 'esbuild';

const { outputFiles } = await build({
  stdin: { contents: "export * from './features.mjs'; export * from './stock.mjs';", resolveDir: 'bench' },
  bundle: true,
  globalName: 'bench',
  write: false,
});

const routeFile = (page, name, response) => page.route(`**/${name}`, (route) => route.fulfill(response));

/** Defines `window.runBenchmark(name)`, which calls the export `name` with `createCore` and the module. */
async function injectBenchmarks(page) {
  await routeFile(page, 'bench.wasm', { body: readFileSync('dist/turnkeep.wasm') });
  await page.addScriptTag({ path: 'dist/turnkeep.global.js' });
  await page.addScriptTag({ content: outputFiles[0].text });
  await page.evaluate(async () => {
    const module = await WebAssembly.compile(await (await fetch('bench.wasm')).arrayBuffer());
    window.runBenchmark = (name) =>
      bench[name]((options) => Turnkeep.createCore({ module, ...options }), module);
  });
  return page;
}

export const runInPage = (page, name) => page.evaluate((each) => window.runBenchmark(each), name);

/** An empty page. Isolation gives it a clock that ticks every 5 µs. */
export async function openEmptyPage(context, origin) {
  const page = await context.newPage();
  const headers = {
    'cross-origin-opener-policy': 'same-origin',
    'cross-origin-embedder-policy': 'require-corp',
  };
  await routeFile(page, 'bench.html', { headers, contentType: 'text/html', body: '<meta charset="utf-8">' });
  await page.goto(`${origin}/bench.html`);
  return injectBenchmarks(page);
}

export async function openStockPage(context, url) {
  const page = await context.newPage();
  await page.goto(url);
  await page.locator('#composerWorkspaceLabel:not(:empty)').waitFor({ state: 'attached' });
  return injectBenchmarks(page);
}

/** Returns a function that measures the CPU time of the page's main thread while `action` runs. */
export async function createMainThreadTimer(page) {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  const getThreadTime = async () =>
    (await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'ThreadTime').value *
    1000;
  return async (action) => {
    const start = await getThreadTime();
    await action();
    return (await getThreadTime()) - start;
  };
}
