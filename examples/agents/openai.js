import OpenAI from 'openai';
import { getTools, runCalls } from './toolbooth.js';

const openai = new OpenAI();
const model = process.env.MODEL ?? 'gpt-5';
const input = [{ role: 'user', content: process.argv[2] }];

while (true) {
  const response = await openai.responses.create({ model, input, tools: await getTools('openai-responses') });
  const results = await runCalls('openai-responses', response.output);
  if (results.length === 0) {
    console.log(response.output_text);
    break;
  }
  input.push(...response.output, ...results);
}
