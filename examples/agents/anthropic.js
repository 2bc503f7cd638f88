import Anthropic from '@anthropic-ai/sdk';
import { getTools, runCalls } from './toolbooth.js';

const anthropic = new Anthropic();
const model = process.env.MODEL ?? 'claude-sonnet-5-6';
const messages = [{ role: 'user', content: process.argv[2] }];

while (true) {
  const tools = await getTools('anthropic');
  const { content } = await anthropic.messages.create({ model, max_tokens: 4096, messages, tools });
  const results = await runCalls('anthropic', content);
  if (results.length === 0) {
    console.log(content.map((block) => block.text ?? '').join(''));
    break;
  }
  messages.push({ role: 'assistant', content }, { role: 'user', content: results });
}
