// The entry `turnkeep/global.js`. A script tag cannot import, so it has the other entries too.
export * from './backend.js';
export * from './index.js';
export * from './inspect.js';
export * from './lineage.js';
