// Measures the built CLI and Action: `npm run bench`. docs/performance.md explains the figures.
import { register } from 'node:module';

register('./typescript-hooks.js', import.meta.url);
await import('./run.js');
