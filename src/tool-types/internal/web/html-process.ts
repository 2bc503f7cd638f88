// The entry of a process that reads one HTML page.
import { Readability } from '@mozilla/readability';
import { parseHTML } from 'linkedom';
import TurndownService from 'turndown';

export type HtmlRequest = { html: string; url: string; read: 'article' | 'duckduckgo' };
export type Article = { title: string | null; markdown: string };
export type SearchResult = { title: string; url: string; snippet: string };

/** As much of the DOM as is used here. The server is compiled without the browser's types. */
interface Node {
  textContent: string | null;
  innerHTML: string;
  children: Node[];
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
  querySelector(selector: string): Node | null;
  querySelectorAll(selector: string): Node[];
  remove(): void;
}

/** Below this, an extracted article is more likely a wrong guess than the page's content. */
const SHORTEST_ARTICLE = 200;

process.once('message', ({ html, url, read }: HtmlRequest) => {
  process.send?.(read === 'article' ? article(html, url) : duckDuckGoResults(parse(html, url)));
});

/** Parses a page as browsers do where its outer tags are left out, with its links made absolute. */
function parse(html: string, url: string): Node {
  const whole = /<body[\s>]/i.test(html)
    ? html
    : `<html><body>${html.replace(/<\/?(html|head|!doctype)\b[^>]*>/gi, '')}</body></html>`;
  const { document } = parseHTML(whole) as unknown as { document: Node };
  const base = absolute(document.querySelector('base[href]')?.getAttribute('href'), url) || url;
  for (const node of document.querySelectorAll('script, style, noscript, template, iframe, svg'))
    node.remove();
  for (const attribute of ['href', 'src']) {
    for (const node of document.querySelectorAll(`[${attribute}]`)) {
      node.setAttribute(attribute, absolute(node.getAttribute(attribute), base));
    }
  }
  return document;
}

function absolute(link: string | null | undefined, base: string): string {
  const url = link && URL.canParse(link, base) ? new URL(link, base) : undefined;
  return url && /^(https?|mailto):$/.test(url.protocol) ? url.href : '';
}

function article(html: string, url: string): Article {
  const page = parse(html, url);
  const title = textOf(page.querySelector('title')) || null;
  // Readability takes apart the document that it is given.
  const found = new Readability(parse(html, url) as never).parse();
  if (found?.content && (found.length ?? 0) >= SHORTEST_ARTICLE) {
    return { title: found.title || title, markdown: markdown(found.content) };
  }
  for (const node of page.querySelectorAll('title, nav, footer')) node.remove();
  return { title, markdown: markdown(page.querySelector('body')?.innerHTML ?? '') };
}

function markdown(html: string): string {
  const converter = new TurndownService({
    headingStyle: 'atx',
    codeBlockStyle: 'fenced',
    bulletListMarker: '-',
  });
  converter.addRule('table', {
    filter: 'table',
    replacement: (content, node) => table(node as unknown as Node) ?? content,
  });
  return converter.turndown(html);
}

/** A table of data as a Markdown table. One that only lays out the page gives `undefined`. */
function table(node: Node): string | undefined {
  if (!node.querySelector('th') || node.querySelector('table')) return undefined;
  const rows = Array.from(node.querySelectorAll('tr'), (row) =>
    Array.from(row.children, (cell) => textOf(cell).replaceAll('|', '\\|')),
  );
  const [head = [], ...body] = rows;
  return `\n\n${[head, head.map(() => '---'), ...body].map((cells) => `| ${cells.join(' | ')} |`).join('\n')}\n\n`;
}

function duckDuckGoResults(page: Node): SearchResult[] {
  return page.querySelectorAll('.result:not(.result--ad)').flatMap((result) => {
    const link = result.querySelector('a.result__a');
    const href = link?.getAttribute('href');
    if (!href) return [];
    // Its links lead through a redirect that names the real address.
    const url = new URL(href).searchParams.get('uddg') ?? href;
    return [{ title: textOf(link), url, snippet: textOf(result.querySelector('.result__snippet')) }];
  });
}

function textOf(node: Node | null | undefined): string {
  return node?.textContent?.replace(/\s+/g, ' ').trim() ?? '';
}
