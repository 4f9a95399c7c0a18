import { startAgUiServer } from './ag-ui-server.mjs';
import { startAiSdkServer } from './ai-sdk-server.mjs';

export const SERVER_STARTERS = { 'ai-sdk': startAiSdkServer, 'ag-ui': startAgUiServer };
