import type { OutboundResponse } from '../../../egress/egress.js';
import { textOf } from '../../http/reply.js';
import type { Step } from '../../tool-type.js';
import { runIsolated } from '../isolated.js';
import type { Article, HtmlRequest, SearchResult } from './html-process.js';

const ENTRY = new URL('./html-process.js', import.meta.url);

interface Readings {
  article: Article;
  duckduckgo: SearchResult[];
}

export function readHtml<Reading extends keyof Readings>(
  step: Step,
  response: OutboundResponse,
  read: Reading,
  timeoutMs: number,
): Promise<Readings[Reading]> {
  const request = { html: pageText(response), url: response.url.href, read };
  return runIsolated<HtmlRequest, Readings[Reading]>(step, ENTRY, request, timeoutMs);
}

/** Many pages name their encoding only in a `<meta>` tag. */
function pageText({ body, headers }: OutboundResponse): string {
  const declared = /<meta[^>]{0,200}charset=["']?([\w-]+)/i.exec(body.toString('latin1', 0, 2048))?.[1];
  const hasCharset = /charset=/i.test(headers['content-type'] ?? '');
  return textOf({
    body,
    headers: hasCharset || !declared ? headers : { 'content-type': `text/html; charset=${declared}` },
  });
}
