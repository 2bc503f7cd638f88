// `${{secrets.NAME}}`, wherever a config may hold it.
import type { SecretReader } from '../../credentials/secret-reader.js';

/** Stands for a secret in previews and in configs that are read back. */
export const MASK = '***';

export const SECRET_REFERENCE = /\$\{\{\s*secrets\.([A-Za-z_][\w.-]{0,127})\s*\}\}/g;

/** The secret's name, if the text is one reference and nothing else. */
export function referencedSecret(text: string): string | undefined {
  const [match] = text.matchAll(SECRET_REFERENCE);
  return match?.[0] === text ? match[1] : undefined;
}

/** Reads every secret that the texts refer to. It throws a `CallFailure` for one that is not set. */
export async function readReferencedSecrets(
  texts: Iterable<string>,
  secrets: SecretReader,
  destination: URL,
): Promise<(name: string) => string> {
  const values = new Map<string, string>();
  for (const text of texts) {
    for (const [, name = ''] of text.matchAll(SECRET_REFERENCE)) {
      values.set(name, (await secrets.read(name, destination)).trim());
    }
  }
  return (name) => values.get(name) ?? '';
}

/** Headers whose only placeholders are secrets, filled in and with lower-case names. */
export async function fillSecretHeaders(
  headers: Record<string, string> | undefined,
  secrets: SecretReader,
  destination: URL,
): Promise<Record<string, string>> {
  const secret = await readReferencedSecrets(Object.values(headers ?? {}), secrets, destination);
  return Object.fromEntries(
    Object.entries(headers ?? {}).map(([name, value]) => [
      name.toLowerCase(),
      value.replace(SECRET_REFERENCE, (_reference, secretName: string) => secret(secretName)),
    ]),
  );
}
