// Added by Turnkeep. The worker above downloads every script again at each load, so that a changed file is
// never stale. A conditional request gives the same guarantee, and transfers only the files that have changed.
{
  const fetchFromNetwork = self.fetch.bind(self);
  self.fetch = (request, options) =>
    fetchFromNetwork(request, request.cache === 'no-store' ? { cache: 'no-cache', ...options } : options);
}
