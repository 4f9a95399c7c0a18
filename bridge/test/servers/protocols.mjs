// Each protocol's server and backend, behind one interface, so that a scenario is written once.
import { agUiBackend, agUiFormat } from 'turnkeep/ag-ui';
import { aiSdkBackend, uiMessageFormat } from 'turnkeep/ai-sdk';

const createHistoryLoader =
  (endpoint) =>
  async (id, { cursor = '' }) =>
    (await fetch(`${endpoint}/${id}/history?cursor=${cursor}`)).json();

const createSharedOptions = (endpoint, { hasHistory, isResumable, ...options }) => ({
  ...(hasHistory && { loadHistory: createHistoryLoader(endpoint) }),
  ...(isResumable && { onStop: (id) => fetch(`${endpoint}/${id}/stop`) }),
  ...options,
});

export const PROTOCOLS = {
  'ai-sdk': {
    format: uiMessageFormat,
    createMessage: (id, role, text) => ({ id, role, parts: [{ type: 'text', text }] }),
    createBackend: (core, api, options = {}) =>
      aiSdkBackend(core, { api, resume: options.isResumable, ...createSharedOptions(api, options) }),
  },
  'ag-ui': {
    format: agUiFormat,
    createMessage: (id, role, content) => ({ id, role, content }),
    createBackend: (core, url, options = {}) =>
      agUiBackend(core, {
        url,
        tools: [{ name: 'get_location', description: 'Where the user is' }],
        resumeRun:
          options.isResumable &&
          (({ threadId, signal }) => fetch(`${url}/${threadId}/stream`, { signal, cache: 'no-store' })),
        ...createSharedOptions(url, options),
      }),
  },
};
