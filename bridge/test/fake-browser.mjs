// Gives Node the browser APIs that Turnkeep's storage uses, so that each core is a tab of one origin.
import 'fake-indexeddb/auto';
import { setMaxListeners } from 'node:events';
import { beforeEach } from 'node:test';
import { IDBFactory } from 'fake-indexeddb';
import { openDB } from 'idb';

// Node 20 clones a File as a nameless Blob, or not at all. A browser keeps it a File.
function cloneValue(value) {
  if (value instanceof File) return new File([value], value.name, value);
  if (Array.isArray(value)) return value.map(cloneValue);
  if (!value || typeof value !== 'object') return value;
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, cloneValue(field)]));
}

/** The open channels, one for each core, in the order of their creation. */
export const channels = [];

class FakeChannel {
  /** While this is an array, incoming messages collect in it. */
  #heldMessages;

  constructor() {
    channels.push(this);
  }

  postMessage(message) {
    for (const other of channels) {
      const data = cloneValue(message);
      if (other !== this) setImmediate(() => other.#deliverMessage(data));
    }
  }

  /** Delivers nothing, as in a frozen tab, until the returned function is called. */
  holdMessages() {
    this.#heldMessages = [];
    return () => {
      const messages = this.#heldMessages;
      this.#heldMessages = undefined;
      for (const data of messages) this.#deliverMessage(data);
    };
  }

  #deliverMessage(data) {
    if (this.#heldMessages) this.#heldMessages.push(data);
    else if (channels.includes(this)) this.onmessage({ data });
  }

  close() {
    if (channels.includes(this)) channels.splice(channels.indexOf(this), 1);
  }
}

function createLockManager() {
  const queues = new Map();
  return {
    async request(name, ...args) {
      const callback = args.pop();
      if (args[0]?.ifAvailable && queues.has(name)) return callback(null);
      const released = Promise.resolve(queues.get(name)).then(() => callback({ name }));
      queues.set(name, released);
      await released;
      if (queues.get(name) === released) queues.delete(name);
    },
  };
}

class FakeLocalStorage {
  setItem(key, value) {
    this[key] = value;
  }

  removeItem(key) {
    delete this[key];
  }
}

export const page = new EventTarget();
setMaxListeners(0, page);
Object.defineProperty(globalThis, 'navigator', { value: {} });
Object.assign(globalThis, {
  document: {},
  location: new URL('http://page.test/'),
  addEventListener: page.addEventListener.bind(page),
  BroadcastChannel: FakeChannel,
  structuredClone: cloneValue,
});

beforeEach(() => {
  globalThis.indexedDB = new IDBFactory();
  Object.defineProperty(globalThis, 'localStorage', { value: new FakeLocalStorage(), configurable: true });
  navigator.locks = createLockManager();
});

const openDatabase = (version) =>
  openDB('turnkeep', version, { upgrade: (database) => database.createObjectStore('records') });

/** Opens the database as another program would. */
export async function withDatabase(callback, version = 1) {
  const database = await openDatabase(version);
  try {
    return await callback(database);
  } finally {
    database.close();
  }
}

export const getStoredKeys = () => withDatabase((database) => database.getAllKeys('records'));

export const getStoredJson = async () =>
  JSON.stringify(await withDatabase((database) => database.getAll('records')));

/** Keeps a readwrite transaction open until the returned function is called, or the test ends. */
export async function blockStore(t) {
  const database = await openDatabase(1);
  const { store } = database.transaction('records', 'readwrite');
  let isBlocking = true;
  const finished = (async () => {
    while (isBlocking) await store.get(0);
    database.close();
  })();
  const unblockStore = () => {
    isBlocking = false;
    return finished;
  };
  t.after(unblockStore);
  return unblockStore;
}
