import type { Attempted } from './deliveries.js';
import type { Message } from './message.js';

export type Mailer = (id: string, to: string[], message: Message, publicUrl: string) => Promise<Attempted>;

const TIMEOUT_MS = 15_000;

/** The mail server is the operator's own choice, so the rules for tenants' addresses do not apply to it. */
export function createMailer(smtpUrl: string, from: string | undefined): Mailer {
  return async (id, to, { title, text, link }, publicUrl) => {
    const { createTransport } = await import('nodemailer');
    const { hostname } = new URL(publicUrl);
    const domain = /^[\d.]+$|:/.test(hostname) ? 'localhost' : hostname;
    const url = new URL(smtpUrl);
    for (const limit of ['connectionTimeout', 'greetingTimeout', 'socketTimeout']) {
      if (!url.searchParams.has(limit)) url.searchParams.set(limit, String(TIMEOUT_MS));
    }
    try {
      const { rejected } = await createTransport(url.href).sendMail({
        from: from ?? `Toolbooth <toolbooth@${domain}>`,
        to,
        subject: title,
        text: [title, link, text].filter(Boolean).join('\n\n'),
        // The same on each attempt, so that a mailbox can drop a repeat.
        messageId: `<${id}@${domain}>`,
        headers: { 'Auto-Submitted': 'auto-generated' },
      });
      const error = rejected.length > 0 ? `The mail server refused ${rejected.join(', ')}.` : null;
      return { delivered: true, status: 250, error };
    } catch (error) {
      // The server's own words may name the operator's hosts and account, which are not a tenant's to see.
      const { responseCode: status = null, code = 'unknown' } = error as {
        responseCode?: number;
        code?: string;
      };
      return {
        delivered: false,
        status,
        error: status
          ? `The mail server answered ${status} (${code}).`
          : `The mail server was not reached (${code}).`,
        permanent: status !== null && status >= 500 && code !== 'EAUTH',
      };
    }
  };
}
