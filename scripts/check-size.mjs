// Exits with status 1 if a download exceeds its size limit. Requires `make build`.
import { measureSizes } from './sizes.mjs';

for (const { name, size, limit } of measureSizes()) {
  if (!limit) continue;
  console.log(`${name}: ${size} bytes, ${size > limit ? 'OVER' : 'within'} the limit of ${limit}`);
  if (size > limit) process.exitCode = 1;
}
