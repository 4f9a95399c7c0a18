// Timing that works in Node and in a page. All times are in milliseconds.

export const getMedian = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export function measureDuration(action) {
  const start = performance.now();
  action();
  return performance.now() - start;
}

export const waitForNextTask = () => new Promise((resolve) => setTimeout(resolve));

/** Runs the sides alternately, so that noise affects each equally, and returns every result after the warm-up. */
export async function sampleAlternately(sides, { rounds = 15, warmUpRounds = 4 } = {}) {
  const results = sides.map(() => []);
  for (let round = -warmUpRounds; round < rounds; round++) {
    for (const [i, side] of sides.entries()) {
      const result = await side();
      if (round >= 0) results[i].push(result);
      await waitForNextTask();
    }
  }
  return results;
}

export const measureMedians = async (sides, options) =>
  (await sampleAlternately(sides, options)).map(getMedian);

/** Times `start` and every timer that descends from it, until `isDone`. Waits between them do not count. */
export async function measureTasks(start, isDone) {
  const { setTimeout: originalSetTimeout } = globalThis;
  const taskDurations = [];
  await new Promise((resolve) => {
    const runTask = (action) => {
      globalThis.setTimeout = (next, ...rest) => originalSetTimeout(() => runTask(next), ...rest);
      try {
        taskDurations.push(
          measureDuration(() => {
            action();
            if (isDone()) resolve();
          }),
        );
      } finally {
        globalThis.setTimeout = originalSetTimeout;
      }
    };
    runTask(start);
  });
  return { total: taskDurations.reduce((sum, task) => sum + task), longest: Math.max(...taskDurations) };
}

export function assertSameResult(turnkeep, peer, description) {
  const [a, b] = [JSON.stringify(turnkeep), JSON.stringify(peer)];
  if (a !== b)
    throw new Error(`The two sides differ on ${description}:\n${a?.slice(0, 400)}\n${b?.slice(0, 400)}`);
}

const waitForResult = (request) =>
  new Promise((resolve) => {
    request.onsuccess = () => resolve(request.result);
  });

/** For a page that has a core with storage. A transaction that reads waits for all the writes before it. */
export async function waitForWrites() {
  const db = await waitForResult(indexedDB.open('turnkeep'));
  await waitForResult(db.transaction('records').objectStore('records').get(''));
  db.close();
}
