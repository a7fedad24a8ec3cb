import { firstDialect } from '../../src/models/openai/dialect.js';

test.each([
  ['https://api.openai.com/v1', 'responses'],
  ['https://eu.api.openai.com/v1', 'responses'],
  ['https://api.openai.com.example/v1', 'chat'],
  ['http://localhost:11434/v1', 'chat'],
])('%s is first asked through %s', (url, api) => {
  expect(firstDialect(new URL(url)).api).toBe(api);
});
