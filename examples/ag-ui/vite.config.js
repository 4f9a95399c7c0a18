import { handleRequest } from './server.js';

// Vite serves the endpoint too, so that the example is one process.
const mountEndpoint = (server) => void server.middlewares.use(handleRequest);

export default {
  plugins: [{ name: 'endpoint', configureServer: mountEndpoint, configurePreviewServer: mountEndpoint }],
};
