import { expect, test } from './fixtures.ts';

test('a request to any host but 127.0.0.1 ends at the blocking proxy', async ({
  driver,
  relay,
  blockingProxy,
}) => {
  const tab = await driver.openTab();
  const url = `${relay.origin.replace('127.0.0.1', 'localhost')}/probe`;
  await tab.evaluate((url) => fetch(url, { mode: 'no-cors' }).then(String, String), url);
  await tab.close();
  expect(blockingProxy.requestLines).toContain(`GET ${url} HTTP/1.1`);
  expect(relay.countRequests('/probe')).toBe(0);
});
