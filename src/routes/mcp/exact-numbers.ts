// The MCP SDK writes plain JSON. A number that a double would alter passes through it as a marked string.
import { randomText } from '../../db/ids.js';
import { mapExactNumbers } from '../../json/index.js';

export class ExactNumbers {
  /** New for each request, so that no text can pass for a number. */
  private readonly mark = randomText(26);

  hide<Plain>(value: unknown): Plain {
    return mapExactNumbers(value, ({ digits }) => `${this.mark}:${digits}`) as Plain;
  }

  restore(json: string): string {
    return json.replace(new RegExp(`"${this.mark}:([-+.\\deE]+)"`, 'g'), '$1');
  }
}
