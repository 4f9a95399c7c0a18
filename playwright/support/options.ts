/** What a project tells its tests about the page under test. */
export interface Options {
  /** `http` blocks the proxy's socket. `direct` hides its whole protocol, so that the evidence rules apply. */
  connectionMode: 'socket' | 'http' | 'direct';
  host: 'hermes' | 'app';
  /** What answers prompts: the scripted gateway, or Hermes Agent with the scripted model. */
  backend: 'gateway' | 'agent';
  /** False for stock Hermes WebUI, where there is no core to wait for. */
  hasTurnkeep: boolean;
  /** The limit on each wait for a request from the page or the agent. */
  requestTimeoutMs: number;
  /** Whether a failure counts as expected, which avoids Playwright's restart of the worker and its browser. */
  allowsFailure: boolean;
}
