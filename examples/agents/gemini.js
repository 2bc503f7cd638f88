import { GoogleGenAI } from '@google/genai';
import { getTools, runCalls } from './toolbooth.js';

const google = new GoogleGenAI({});
const model = process.env.MODEL ?? 'gemini-flash-latest';
const contents = [{ role: 'user', parts: [{ text: process.argv[2] }] }];

while (true) {
  const config = { tools: await getTools('gemini') };
  const response = await google.models.generateContent({ model, contents, config });
  const { content } = response.candidates[0];
  const results = await runCalls('gemini', content.parts);
  if (results.length === 0) {
    console.log(response.text);
    break;
  }
  contents.push(content, { role: 'user', parts: results });
}
