// The HTTP rules that both protocols share.
import { HttpError } from '../wire/http.ts';

export type Resolvable<Value> = Value | (() => Value | PromiseLike<Value>);
export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

const MAX_ERROR_LENGTH = 500;

export const resolveValue = async <Value>(value: Resolvable<Value>): Promise<Value> =>
  typeof value === 'function' ? (value as () => Value)() : value;

/** Returns a record with lower-case names. A later source overrides an earlier one. */
export function mergeHeaders(...sources: (HeadersInit | undefined)[]): Record<string, string> {
  return Object.fromEntries(sources.flatMap((source) => [...new Headers(source)]));
}

/**
 * Runs the page's own code before a request. Its error loses its name, because the core takes a `TypeError` for a
 * network error, after which a request may have arrived.
 */
export async function prepareRequest<Value>(prepare: () => Promise<Value>): Promise<Value> {
  try {
    return await prepare();
  } catch (cause) {
    throw new Error(`The request was not sent: ${Object(cause).message ?? cause}`, { cause });
  }
}

function getErrorMessage(status: number, body: string): string {
  try {
    const { error, message, detail } = JSON.parse(body);
    const reason = [error?.message, error, message, detail].find((value) => typeof value === 'string');
    if (reason) return reason;
  } catch {
    // The body is plain text or HTML.
  }
  return body && !body.trimStart().startsWith('<') ? body.slice(0, MAX_ERROR_LENGTH) : `HTTP ${status}`;
}

/** A 409 is a refusal here: these protocols cannot say that another client's turn has ended. */
export async function requireSuccess(response: Response): Promise<Response> {
  if (response.ok) return response;
  const body = await response.text().catch(() => '');
  throw new HttpError(getErrorMessage(response.status, body), response.status, body, false, false);
}

export async function encodeDataUrl(file: File, mediaType: string): Promise<string> {
  const CHUNK_BYTE_COUNT = 8192;
  const bytes = new Uint8Array(await file.arrayBuffer());
  let binary = '';
  for (let offset = 0; offset < bytes.length; offset += CHUNK_BYTE_COUNT) {
    binary += String.fromCharCode(...bytes.subarray(offset, offset + CHUNK_BYTE_COUNT));
  }
  return `data:${mediaType};base64,${btoa(binary)}`;
}
