const maxChars = 16_000;

/** The end of a server's stderr, across its restarts. */
export class ServerLog {
  readonly #onGrowth: () => void;
  readonly #redact: (text: string) => string;
  #text = '';

  constructor(onGrowth: () => void, redact: (text: string) => string) {
    this.#redact = redact;
    this.#onGrowth = onGrowth;
  }

  get text(): string {
    return this.#redact(this.#text).slice(-maxChars);
  }

  append(text: string): void {
    this.#text += text;
    // Cutting copies the whole text, so it is not done for every line.
    if (this.#text.length > 2 * maxChars) this.#text = this.text;
    this.#onGrowth();
  }

  note(sentence: string): void {
    this.append(`[deckhand] ${sentence}\n`);
  }
}
