// The entry `turnkeep/react`.
export { TurnkeepProvider, type TurnkeepProviderProps, useCore } from './provider.js';
export { ChatRows, type ChatRowsProps } from './rows.js';
export { type ChatHelpers, type ChatStatus, type SendContent, useChat } from './use-chat.js';
export { useChatView } from './view.js';
