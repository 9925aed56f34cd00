import { randomUUID } from 'node:crypto';
import { Failure } from '../../platform/errors.ts';
import { mayHaveLongNumber, parseExactJson } from '../../platform/json.ts';
import { splitLines } from '../../platform/lines.ts';
import type { Message } from '../json-rpc.ts';
import { maxMessageBytes } from './transport.ts';

// The SDK parses replies with `JSON.parse`, which rounds. So long numbers pass through it as strings.

const mark = randomUUID();
const marked = new RegExp(`"${mark}([^"]+)"`, 'g');

export class ExactNumbers {
  #hasMarked = false;

  /** Also ends a reply whose message, or line of events, is too large. */
  protect(response: Response): Response {
    if (!response.ok || !response.body) return response;
    const isEvents = /event-stream/i.test(response.headers.get('content-type') ?? '');
    const tooLarge = new Failure('too_large', 'It sent a message that is too large.');
    const chunks: Uint8Array[] = [];
    let [size, take] = [0, (_: Buffer): void => undefined];
    const stream = new TransformStream<Uint8Array, Uint8Array>({
      start: (output) => {
        take = splitLines(maxMessageBytes, {
          onLine: (line) =>
            output.enqueue(
              Buffer.from(`${line.replace(/(?<=^data:).*/s, (json) => this.#mark(json))}\n`),
            ),
          onOversize: () => output.error(tooLarge),
        });
      },
      transform(chunk) {
        if (isEvents) return take(Buffer.from(chunk));
        if ((size += chunk.length) > maxMessageBytes) throw tooLarge;
        chunks.push(chunk);
      },
      flush: (output) => {
        if (!isEvents) output.enqueue(Buffer.from(this.#mark(Buffer.concat(chunks).toString())));
      },
    });
    return new Response(response.body.pipeThrough(stream), response);
  }

  restore(message: Message): Message {
    return this.#hasMarked
      ? (parseExactJson(JSON.stringify(message).replaceAll(marked, '$1')) as Message)
      : message;
  }

  #mark(json: string): string {
    if (!mayHaveLongNumber(json)) return json;
    try {
      this.#hasMarked = true;
      return JSON.stringify(parseExactJson(json, (source) => mark + source));
    } catch {
      // The SDK says what is wrong with it.
      return json;
    }
  }
}
