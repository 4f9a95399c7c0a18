// Moves the page's own event streams to the tab's socket, so that they take none of the browser's six connections.
import { type EventSourceInit, EventSource as FetchEventSource } from 'eventsource';
import type { Connection } from '../wire/connection.ts';

/** The streams that the proxy's socket opens. Any other, such as an extension's, stays with the browser. */
const STREAM_PATH =
  /^api\/((chat|session|approval|clarify|sessions\/gateway|kanban\/events)\/stream|sessions\/events|terminal\/output)(\?|$)/;

class StreamSource extends FetchEventSource {
  /** The library would deliver the rest of a chunk after `close`. */
  override dispatchEvent(event: Event): boolean {
    return (this.readyState === this.CLOSED && event instanceof MessageEvent) || super.dispatchEvent(event);
  }
}

export function routeEventSources(connection: Connection): void {
  const baseUrl = new URL('.', document.baseURI).href;
  window.EventSource = new Proxy(EventSource, {
    construct(NativeEventSource, [reference, options]) {
      const { href } = new URL(reference, document.baseURI);
      const path = href.slice(baseUrl.length);
      if (!href.startsWith(baseUrl) || !STREAM_PATH.test(path))
        return new NativeEventSource(reference, options);
      const openStream: EventSourceInit['fetch'] = (_url, { signal, headers }) =>
        connection.openStream(path, { signal, lastEventId: headers['Last-Event-ID'] });
      return new StreamSource(href, { ...options, fetch: openStream });
    },
  });
}
