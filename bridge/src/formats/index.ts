// The entry `turnkeep/formats`.

export { type AgUiMessage, agUiFormat } from './ag-ui.js';
export * from './anthropic.js';
export * from './hermes.js';
export * from './langchain.js';
export * from './openai-chat.js';
export * from './openai-responses.js';
export { type UiMessage, uiMessageFormat } from './ui-message.js';
