// The MCP SDK writes plain JSON. A number that a double would alter passes through it as a marked string.

import { type JsonText, mapExactNumbers } from '../../json/index.js';
import { randomText } from '../../runtime/ids.js';

export class ExactNumbers {
  /** New for each request, so that no text can pass for a number. */
  private readonly mark = randomText(26);
  /** The text of what is large, by the number in its stand-in. */
  private readonly setAside: string[] = [];

  /** `JsonText` goes around the SDK as well. It may be a result's `content`, or any object. */
  hide<Plain>(value: unknown): Plain {
    return mapExactNumbers(
      value,
      ({ digits }) => `${this.mark}:${digits}`,
      (text) => this.standInFor(text),
    ) as Plain;
  }

  restore(json: string): string {
    const { mark } = this;
    const marked = new RegExp(
      `"${mark}:([-+.\\deE]+)"|\\[\\{"type":"text","text":"${mark}#(\\d+)"\\}\\]|\\{"${mark}#(\\d+)":\\{\\}\\}`,
      'g',
    );
    return json.replace(marked, (_, digits, list, object) => digits ?? this.setAside[Number(list ?? object)]);
  }

  private standInFor({ text }: JsonText): object {
    const name = `${this.mark}#${this.setAside.push(text) - 1}`;
    return text.startsWith('[') ? [{ type: 'text', text: name }] : { [name]: {} };
  }
}
