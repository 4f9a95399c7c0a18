import { createAssistantRow, createUserRow } from './helpers.mjs';

export const createHttpError = (status) => Object.assign(new Error(`HTTP ${status}`), { status });

/** A server in memory. `backend` is for `connect`, and the test acts as the agent. */
export class FakeServer {
  /** The arguments of each request, by its name. */
  calls = {
    read: [],
    create: [],
    saveDraft: [],
    upload: [],
    start: [],
    follow: [],
    cancel: [],
    rewrite: [],
    respond: [],
  };
  turns = new Map();
  #interceptors = new Map();

  constructor(rows = {}) {
    this.rows = rows;
    const handlers = {
      read: (id, range) => this.#readRows(id, range),
      create: () => {
        this.rows.made = [];
        return 'made';
      },
      saveDraft: () => {},
      upload: (_id, { name }) => `/up/${name}`,
      start: (id, { text }) => this.startTurn(id, text),
      follow: (_id, link) => this.#followStream(link),
      cancel: (_id, streamId) => this.emitEvent(streamId, { type: 'stopped' }),
      rewrite: (id, { kind, keepCount }) => {
        const targetId = kind === 'fork' ? `${id}-fork` : id;
        this.rows[targetId] = this.rows[id].slice(0, keepCount);
        return kind === 'fork' ? targetId : undefined;
      },
      respond: () => {},
    };
    this.backend = {};
    for (const [name, handle] of Object.entries(handlers)) {
      this.backend[name] = async (...args) => {
        this.calls[name].push(args);
        const interceptor = this.#interceptors.get(name)?.shift() ?? ((run) => run());
        return interceptor(() => handle(...args));
      };
    }
  }

  get prompts() {
    return this.calls.start.map(([, message]) => message.text);
  }

  /** Wraps the next request of one name. `interceptor` gets the function that serves it. */
  interceptNext(name, interceptor) {
    this.#interceptors.set(name, [...(this.#interceptors.get(name) ?? []), interceptor]);
  }

  failNext(name, error) {
    this.interceptNext(name, () => Promise.reject(error));
  }

  /** Serves the next request, and holds its reply until the returned function is called. */
  holdNext(name) {
    let release;
    const released = new Promise((resolve) => {
      release = resolve;
    });
    this.interceptNext(name, async (run) => {
      const reply = run();
      await released;
      return reply;
    });
    return release;
  }

  startTurn(id, prompt) {
    if (this.#findRunningTurn(id)) throw createHttpError(409);
    const started = { streamId: `r${this.turns.size + 1}`, startedAt: 1000 + this.turns.size };
    this.turns.set(started.streamId, { ...started, id, prompt, events: [], links: new Set() });
    return started;
  }

  emitEvent(streamId, event) {
    const turn = this.turns.get(streamId);
    const numbered = { ...event, seq: turn.events.length + 1 };
    turn.events.push(numbered);
    turn.isEnded ||= event.type === 'done' || event.type === 'stopped';
    for (const link of [...turn.links]) link.push(numbered);
  }

  finishTurn(streamId, answer) {
    const { id, prompt, startedAt } = this.turns.get(streamId);
    this.rows[id] = [
      ...this.rows[id],
      createUserRow(prompt, { timestamp: startedAt }),
      createAssistantRow(answer),
    ];
    this.emitEvent(streamId, { type: 'done' });
  }

  #findRunningTurn(id) {
    return [...this.turns.values()].find((turn) => turn.id === id && !turn.isEnded);
  }

  #readRows(id, { limit, before }) {
    const all = this.rows[id];
    if (!all) throw createHttpError(404);
    const end = before || all.length;
    const offset = limit ? Math.max(end - limit, 0) : 0;
    const { streamId, prompt, startedAt } = this.#findRunningTurn(id) ?? {};
    const running = streamId ? { streamId, prompt, startedAt } : null;
    return { rows: structuredClone(all.slice(offset, end)), offset, total: all.length, running, draft: {} };
  }

  #followStream(link) {
    const { events, links } = this.turns.get(link.streamId);
    return new Promise((resolve) => {
      links.add(link);
      link.signal.addEventListener('abort', () => resolve(links.delete(link)));
      for (const event of events.slice(link.after)) link.push(event);
    });
  }
}
