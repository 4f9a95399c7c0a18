// The adapter installs itself when its script runs, and exports nothing.
export {};
