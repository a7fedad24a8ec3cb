import { runAction } from './run.js';

await runAction(process.env);

// After a crash, work that is still under way must not go on to spend or post. The log is flushed first.
process.stdout.write('', () => process.exit());
