import { expect } from '@playwright/test';
import { test } from './fixtures.ts';

test.use({ serviceWorkers: 'allow' });

test('a load downloads each script once, and a reload none', { tag: '@hermes-only' }, async ({
  addDevice,
  alpha,
}) => {
  const device = await addDevice();
  const chunks = [];
  device.link.chooseFault = (chunk) => {
    chunks.push(chunk);
    return { type: 'forward' };
  };
  const { chat } = await device.openWindow(alpha);
  await chat.page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  const firstLoad = Buffer.concat(chunks.splice(0)).toString('latin1');
  expect(firstLoad.match(/GET \S*static\/ui\.js/g)).toEqual(['GET /static/ui.js']);

  await chat.reload();
  expect(await chat.page.evaluate(() => !!navigator.serviceWorker.controller)).toBe(true);
  expect(Buffer.concat(chunks).length).toBeLessThan(firstLoad.length / 4);
});
