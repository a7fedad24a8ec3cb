import { action } from '../cli/bundle.js';

await action();
