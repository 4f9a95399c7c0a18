// usage: run.mjs [--write] [GROUP...]
// Prints the tables of docs/speed.md. --write also replaces those rows in that file. Run it after a build, from the project's root.

import { readFileSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { createCore } from '../dist/turnkeep.js';
import { measureSizes } from '../scripts/sizes.mjs';
import { measureActions } from './actions.mjs';
import { compareWithSdk } from './ai-sdk.mjs';
import { compareBackends } from './backends.mjs';
import { createMainThreadTimer, openEmptyPage, openStockPage, runInPage } from './browser.mjs';
import * as features from './features.mjs';
import { measureEndings, measureLink } from './link.mjs';
import { measureMedians } from './measure.mjs';
import * as pages from './pages.mjs';
import {
  createClients,
  runCleanups,
  startBrowser,
  startServer,
  startTurnkeep,
  support,
} from './processes.mjs';
import { measureProxy, measureSocketLoad } from './proxy.mjs';
import {
  formatBytes,
  formatDuration,
  formatLimitTable,
  formatPageTable,
  formatRatio,
  formatRatioTable,
  formatTable,
  mergeTables,
} from './report.mjs';
import { measureScaling } from './scaling.mjs';
import { createThrottledRelay } from './throttle.mjs';
import { compareWithUseChat } from './use-chat.mjs';

const { backend, hermesUrl, gatewayPort, gatewayUrl, AppPage, HermesPage } = support;
const results = {
  ratios: [],
  pages: [],
  limits: [],
  intakes: [],
  features: [],
  actions: [],
  scaling: [],
  app: [],
};

function memoize(start) {
  let started;
  return () => {
    started ??= start();
    return started;
  };
}

const getBrowser = memoize(startBrowser);
const startGateway = memoize(() => startServer(support.createScriptedServer(), gatewayPort));
const getAppUrl = memoize(() => startTurnkeep('--gateway', gatewayUrl));
const getProxiedUrl = memoize(() => startTurnkeep('--upstream', hermesUrl));

async function runInContext(open, url, use) {
  // Stock's policy forbids WebAssembly, and here the core runs in its page with no proxy.
  const context = await (await getBrowser()).newContext({ bypassCSP: true, serviceWorkers: 'block' });
  const result = await use(await open(context, url));
  await context.close();
  return result;
}

const runInChromium = async (name) =>
  runInContext(openEmptyPage, await getAppUrl(), (page) => runInPage(page, name));

const createStockGroup = (use) => async () =>
  hermesUrl && results.ratios.push(...(await runInContext(openStockPage, hermesUrl, use)));

async function measureRecovery(page) {
  const measureCpuTime = await createMainThreadTimer(page);
  const benchmark = await page.evaluateHandle(() => window.runBenchmark('createRecoveryBenchmark'));
  const SAVE_COUNT = 40;
  const createSampler = (side) => async () =>
    (await measureCpuTime(() =>
      benchmark.evaluate((each, args) => each.saveRepeatedly(...args), [side, SAVE_COUNT]),
    )) / SAVE_COUNT;
  const [turnkeep, peer] = await measureMedians([createSampler('turnkeep'), createSampler('peer')], {
    rounds: 9,
  });
  const written = await benchmark.evaluate((each) => each.measureWrittenBytes());
  const figure = { peerName: 'saveInflightState', ratio: 10 };
  return [
    { ...figure, work: 'Save recovery state, 8 live conversations, main thread', turnkeep, peer },
    { ...figure, work: 'Save recovery state, bytes written', ...written, unit: formatBytes },
  ];
}

/** Measures the reference page, and Hermes WebUI beside stock, on the throttled link and then on none. */
const createPageGroup = (measure) => async () => {
  await startGateway();
  async function measureSites(sites, isThrottled) {
    const clients = await createClients(sites.at(-1).url);
    const relayed = [];
    for (const site of sites) {
      relayed.push(
        isThrottled ? { ...site, url: await startServer(createThrottledRelay(site.url), 0) } : site,
      );
    }
    const figures = await measure({ browser: await getBrowser(), ...clients }, relayed);
    await clients.deleteConversations();
    return figures;
  }
  if (!hermesUrl) {
    const figures = await measureSites([{ url: await getAppUrl(), Page: AppPage, hasTurnkeep: true }], true);
    results.app.push(...figures.map(({ work, times }) => [work, ...times]));
    return;
  }
  const sites = [
    { url: await getProxiedUrl(), Page: HermesPage, hasTurnkeep: true },
    { url: hermesUrl.replace(/\/$/, ''), Page: HermesPage, hasTurnkeep: false },
  ];
  const [throttled, unthrottled] = [await measureSites(sites, true), await measureSites(sites, false)];
  results.pages.push(
    ...throttled.map((figure, index) => ({ ...figure, localTimes: unthrottled[index].times })),
  );
};

const groups = {
  token: async () => results.ratios.push(...(await compareWithSdk(createCore))),
  artifacts: createStockGroup((page) => runInPage(page, 'measureArtifacts')),
  recovery: createStockGroup(measureRecovery),
  lineage: createStockGroup((page) => runInPage(page, 'measureLineage')),
  visits: createPageGroup(pages.measureVisits),
  load: createPageGroup(pages.measurePageLoad),
  streaming: createPageGroup(pages.measureStreaming),
  ending: createPageGroup(pages.measureEnding),

  async intake() {
    const [node, page] = [
      await features.measureHistoryLoads(createCore),
      await runInChromium('measureHistoryLoads'),
    ];
    results.intakes = features.HISTORY_INPUTS.map(([shape, count], i) => [
      `${count.toLocaleString('en')} rows, ${shape}`,
      ...[node[i], page[i]].flatMap(({ total, longest }) => [total, longest]),
      page[i].memoryBytes,
    ]);
    const filterByRowCount = (count) => page.filter((_, i) => features.HISTORY_INPUTS[i][1] === count);
    const getMaximum = (runs, field) => Math.max(...runs.map((run) => run[field]));
    results.limits.push(
      {
        work: 'Longest task while loading 100,000 rows',
        turnkeep: getMaximum(filterByRowCount(100_000), 'longest'),
        limit: 16,
      },
      {
        work: 'Longest task while loading a 20 MB row',
        turnkeep: getMaximum(filterByRowCount(30), 'longest'),
        limit: 16,
      },
      {
        work: 'Cost of 100,000 rows over that of 10,000',
        turnkeep: filterByRowCount(100_000)[0].total / filterByRowCount(10_000)[0].total,
        limit: 12,
        unit: formatRatio,
      },
      {
        work: 'Module memory with 10,000 rows',
        turnkeep: getMaximum(filterByRowCount(10_000), 'memoryBytes'),
        limit: 32e6,
        unit: formatBytes,
      },
    );
  },

  async features() {
    const [node, page] = [await features.measureFeatures(createCore), await runInChromium('measureFeatures')];
    results.features = node.map(([name, ...costs], i) => [name, ...costs, ...page[i].slice(1)]);
    const [slowest, cost] = page.toSorted((a, b) => b[1] - a[1])[0];
    const module = await WebAssembly.compile(readFileSync('dist/turnkeep.wasm'));
    const [[startInNode], [start, restored]] = [
      await features.measureStartup(createCore, module),
      await runInChromium('measureStartup'),
    ];
    results.limits.push(
      { work: `Slowest feature at 30 rows: ${slowest.toLowerCase()}`, turnkeep: cost, limit: 0.2 },
      { work: '`createCore` from a compiled module, in Node', turnkeep: startInNode },
      { work: '`createCore` from a compiled module', turnkeep: start },
      { work: '`createCore`, restoring 16 drafts and live answers', turnkeep: restored },
    );
  },

  actions: async () => results.actions.push(...(await measureActions(createCore))),

  scaling: async () => results.scaling.push(...(await measureScaling(createCore))),

  backends: async () => results.ratios.push(...(await compareBackends(createCore))),

  proxy: async () => results.limits.push(...(await measureProxy())),

  async react() {
    await startGateway();
    const url = await getAppUrl();
    const { ratios, limits } = await compareWithUseChat(await getBrowser(), await createClients(url), url);
    results.ratios.push(...ratios);
    results.limits.push(...limits);
  },

  async link() {
    await startGateway();
    const sites = [{ name: 'Reference page', url: await getAppUrl(), Page: AppPage }];
    if (hermesUrl) sites.push({ name: 'Hermes WebUI', url: await getProxiedUrl(), Page: HermesPage });
    for (const site of sites) {
      const clients = await createClients(site.url);
      results.limits.push(...(await measureLink(await getBrowser(), clients, site)));
      if (site.Page === HermesPage) results.ratios.push(...(await measureEndings(clients, site.url)));
    }
  },

  sockets: async () => results.limits.push(...measureSocketLoad()),

  async size() {
    for (const { name, size, limit } of measureSizes())
      results.limits.push({ work: name, turnkeep: size, limit, unit: formatBytes });
  },
};

const { values, positionals } = parseArgs({
  options: { write: { type: 'boolean' } },
  allowPositionals: true,
});
const unknownGroup = positionals.find((name) => !Object.hasOwn(groups, name));
if (unknownGroup)
  throw new Error(`Unknown group "${unknownGroup}". Choose from: ${Object.keys(groups).join(' ')}`);
if (!hermesUrl) console.error('Without HERMES_URL, the comparisons with Hermes WebUI are left out.');

let machine;
try {
  machine = `Node ${process.versions.node}, Chromium ${(await getBrowser()).version()}, ${cpus().length} cores of ${cpus()[0].model.trim()}`;
  for (const name of positionals.length ? positionals : Object.keys(groups)) {
    console.error(`Measuring: ${name}`);
    // If one group fails, the others still run.
    await groups[name]().catch((error) => {
      console.error(error);
      process.exitCode = 1;
    });
  }
} finally {
  await runCleanups();
}

const formatDurationRow = ([label, ...durations]) => [label, ...durations.map(formatDuration)];
const report = [
  formatRatioTable(results.ratios),
  formatPageTable(`Hermes WebUI, ${backend} backend`, results.pages),
  formatLimitTable(results.limits),
  formatTable(
    'Loading a history',
    [
      'Input',
      'Node, total',
      'Node, longest task',
      'Chromium, total',
      'Chromium, longest task',
      'Module memory',
    ],
    results.intakes.map((row) => [...formatDurationRow(row.slice(0, -1)), formatBytes(row.at(-1))]),
  ),
  formatTable(
    'Each feature',
    ['Feature', 'Node, 30 rows', 'Node, 10,000', 'Chromium, 30 rows', 'Chromium, 10,000'],
    results.features.map(formatDurationRow),
  ),
  formatTable(
    'With a backend',
    ['Call', 'Node, 30 rows', 'Node, 10,000'],
    results.actions.map(formatDurationRow),
  ),
  formatTable(
    'At ten times the size',
    ['Feature', 'Usual size', 'Ten times'],
    results.scaling.map(formatDurationRow),
  ),
  formatTable('The reference page', ['Work', 'Time'], results.app.map(formatDurationRow)),
].join('');
console.log(`Measured with ${machine}.\n\n${report}`);

if (values.write && !process.exitCode) {
  const page = readFileSync('docs/speed.md', 'utf8');
  writeFileSync(
    'docs/speed.md',
    page.replace(
      /(?<=## Figures\n\n).*?(?=^## )/ms,
      (tables) => `Measured with ${machine}.\n\n${mergeTables(tables, report)}`,
    ),
  );
}
