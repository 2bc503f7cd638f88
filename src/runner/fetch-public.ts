// The runner sits inside its owner's network, which a URL from a model must not open up.
import { lookup } from 'node:dns/promises';
import ipaddr from 'ipaddr.js';
import { Agent, request } from 'undici';
import { messageOf, ToolError } from '../sdk/tool-error.js';
import type { DownloadConfig } from './config.js';

const MOST_REDIRECTS = 5;
const TIME_LIMIT_MS = 10 * 60 * 1000;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

export interface Fetched {
  bytes: Buffer;
  contentType: string | null;
}

export function isPublicAddress(address: string): boolean {
  // Ranges that embed an IPv4 address (mapped, NAT64, 6to4, Teredo) are not `unicast`; `::a.b.c.d` is.
  const parsed = ipaddr.process(address);
  return (
    parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(ipaddr.parseCIDR('2000::/3')))
  );
}

export async function fetchPublic(
  start: string,
  config: DownloadConfig,
  cancelled: AbortSignal,
): Promise<Fetched> {
  const signal = AbortSignal.any([cancelled, AbortSignal.timeout(TIME_LIMIT_MS)]);
  try {
    let url = parseUrl(start);
    for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
      const answer = await fetchOnce(url, config, signal);
      if (!(answer instanceof URL)) return answer;
      url = answer;
    }
  } catch (error) {
    if (error instanceof ToolError) throw error;
    throw new ToolError(
      signal.aborted ? 'timeout' : 'connection',
      `The download failed: ${messageOf(error)}`,
    );
  }
  throw new ToolError('dependency', `The URL redirects more than ${MOST_REDIRECTS} times.`);
}

function parseUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : null;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new ToolError('validation', `${JSON.stringify(text.slice(0, 200))} is not an http or https URL.`);
}

/** Gives a URL for a redirect. */
async function fetchOnce(url: URL, config: DownloadConfig, signal: AbortSignal): Promise<Fetched | URL> {
  const addresses = await lookup(url.hostname.replace(/^\[|\]$/g, ''), { all: true });
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  const listed = config.allow_private.some((entry) =>
    [url.hostname, `${url.hostname}:${port}`].includes(entry.toLowerCase()),
  );
  if (!listed && !addresses.every(({ address }) => isPublicAddress(address))) {
    throw new ToolError('permission', `${url.host} is not a public address.`, {
      hint: "The runner's operator can list it under download.allow_private.",
    });
  }
  // Only the addresses that were checked are dialled, whatever a second look-up would say.
  const dispatcher = new Agent({
    autoSelectFamily: true,
    connect: { lookup: (_host, _options, found) => found(null, addresses) },
  });
  try {
    const { statusCode, headers, body } = await request(url, {
      dispatcher,
      signal,
      headers: { 'user-agent': 'toolbooth-runner' },
    });
    body.on('error', () => undefined);
    if (REDIRECTS.has(statusCode) && headers.location) return parseUrl(String(headers.location), url);
    if (statusCode >= 300) {
      throw new ToolError(
        statusCode === 404 ? 'not_found' : 'dependency',
        `${url.host} answered with status ${statusCode}.`,
      );
    }
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of body) {
      size += chunk.length;
      if (size > config.max_bytes) {
        throw new ToolError(
          'validation',
          `The download is larger than download.max_bytes, ${config.max_bytes}.`,
        );
      }
      chunks.push(chunk);
    }
    return { bytes: Buffer.concat(chunks), contentType: headers['content-type']?.toString() ?? null };
  } finally {
    await dispatcher.destroy();
  }
}
