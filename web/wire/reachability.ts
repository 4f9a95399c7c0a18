// Determines by requests whether a Hermes WebUI server is reachable.
import { HttpError, request, type Server } from './http.ts';

export interface ReachabilityMonitor {
  isReachable(): boolean;
  /** Passes on the outcome of a request. A response proves reachability, and a failure starts a probe. */
  observeRequest<Value>(pending: Promise<Value>): Promise<Value>;
  startProbe(): void;
}

/** The server is unreachable only if both fail, so that one failing endpoint blocks nothing else. */
const PROBE_PATHS = ['api/auth/status', 'api/chat/stream/status'];
const PROBE_TIMEOUT_MS = 10_000;
const FIRST_RETRY_MS = 500;
/** The interval between probes on an idle page, and the limit of the back-off. */
const PROBE_INTERVAL_MS = 5000;

/** An intermediary sends 502 to 504 and 520 to 530 when it has no response from the server. */
function isServerResponse(error: unknown): boolean {
  if (!(error instanceof HttpError)) return false;
  const { status } = error;
  return !((status >= 502 && status <= 504) || (status >= 520 && status <= 530));
}

async function probeServer(server: Server): Promise<boolean> {
  for (const path of PROBE_PATHS) {
    try {
      await (await request(path, undefined, AbortSignal.timeout(PROBE_TIMEOUT_MS), server)).text();
      return true;
    } catch (error) {
      if (isServerResponse(error)) return true;
    }
  }
  return false;
}

/** Calls `onChange` when reachability changes. The server counts as reachable at first. `signal` ends all probes. */
export function monitorReachability(
  server: Server,
  onChange: (isReachable: boolean) => void,
  signal: AbortSignal,
): ReachabilityMonitor {
  const page: Document | undefined = globalThis.document;
  let failedProbeCount = 0;
  let responseCount = 0;
  let isProbing = false;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function scheduleProbe(): void {
    clearTimeout(timer);
    if (signal.aborted) return;
    if (failedProbeCount) {
      timer = setTimeout(
        startProbe,
        Math.min(FIRST_RETRY_MS * 2 ** (failedProbeCount - 1), PROBE_INTERVAL_MS),
      );
    } else if (page?.hidden === false) timer = setTimeout(startProbe, PROBE_INTERVAL_MS);
  }

  function recordResult(isReachable: boolean): void {
    const wasReachable = !failedProbeCount;
    if (isReachable) responseCount++;
    failedProbeCount = isReachable ? 0 : failedProbeCount + 1;
    scheduleProbe();
    if (isReachable !== wasReachable && !signal.aborted) onChange(isReachable);
  }

  function startProbe(): void {
    if (isProbing || signal.aborted) return;
    isProbing = true;
    const responseCountAtStart = responseCount;
    probeServer(server).then((isReachable) => {
      isProbing = false;
      // A response that arrived during a failed probe may precede or follow the failure, so the probe is repeated.
      if (isReachable || responseCount === responseCountAtStart) recordResult(isReachable);
      else startProbe();
    });
  }

  if (page) {
    // navigator.onLine can be false while a local server is reachable, so its events only start a probe.
    const options = { signal };
    addEventListener('online', startProbe, options);
    addEventListener('offline', startProbe, options);
    addEventListener('visibilitychange', () => page.hidden || startProbe(), options);
  }
  signal.addEventListener('abort', scheduleProbe);
  scheduleProbe();

  const probeIfReachable = (): void => {
    if (!failedProbeCount) startProbe();
  };

  return {
    isReachable: () => !failedProbeCount,
    startProbe: probeIfReachable,
    async observeRequest(pending) {
      try {
        const value = await pending;
        recordResult(true);
        return value;
      } catch (error) {
        if (isServerResponse(error)) recordResult(true);
        else probeIfReachable();
        throw error;
      }
    },
  };
}
