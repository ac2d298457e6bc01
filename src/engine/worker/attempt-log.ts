import type { Masker } from '../../access/masker.ts';
import { LIMITS } from '../../workflow/limits.ts';
import type { Logger } from '../action.ts';

const LONGEST_LINE = 64 * 1024;
const HEAD_BYTES = LIMITS.logBytes * 0.8;
const TAIL_BYTES = LIMITS.logBytes - HEAD_BYTES - 1024;
const DROPPED = 'The output is left out: the result was refused, so its secrets cannot be masked\n';

export interface LogSinks {
  /** Gets the head as it comes, and the tail at the end. */
  store(text: string): void;
  /** Gets everything as it comes. */
  show(text: string): void;
}

/** One attempt's output: masked, and stored within the limit. */
export class AttemptLog implements Logger {
  private unfinished = '';
  private headBytes = 0;
  private readonly tail: { text: string; bytes: number }[] = [];
  private tailBytes = 0;
  private droppedBytes = 0;
  private readonly withheld: string[] = [];
  private isClosed = false;

  constructor(
    private readonly masker: Masker,
    private readonly sinks: LogSinks,
    /** The attempt may print secrets that are known only from its result, so nothing leaves before `close`. */
    private readonly withholds: boolean,
  ) {}

  readonly line = (text: string): void => this.write(`${this.unfinished ? '\n' : ''}${text}\n`);

  readonly write = (text: string): void => {
    if (this.isClosed) return;
    const lineEnd = text.lastIndexOf('\n') + 1;
    if (lineEnd > 0) {
      this.pass(this.unfinished + text.slice(0, lineEnd));
      this.unfinished = '';
    }
    this.unfinished += text.slice(lineEnd);
    if (this.unfinished.length > LONGEST_LINE + 2 * this.masker.longest) this.passPartOfLine();
  };

  /** After a result that was refused, its secret outputs may be unknown, so what was withheld is dropped. */
  close(isResultRefused: boolean): void {
    if (this.unfinished) this.write('\n');
    this.isClosed = true;
    const gap = this.droppedBytes > 0 ? [`… ${this.droppedBytes} bytes of output are left out here …\n`] : [];
    const rest = [...this.withheld, ...gap, ...this.tail.map(({ text }) => text)].join('');
    if (rest === '') return;
    const masked = !this.withholds ? rest : isResultRefused ? DROPPED : this.masker.text(rest);
    if (this.withholds) this.sinks.show(masked);
    this.sinks.store(masked);
  }

  /** Cuts where no secret is split, and keeps back what may be the start of one. */
  private passPartOfLine(): void {
    const latest = this.unfinished.length - this.masker.longest;
    const cut =
      this.masker.spans(this.unfinished).find(([start, end]) => start < latest && latest < end)?.[1] ??
      latest;
    this.pass(this.unfinished.slice(0, cut));
    this.unfinished = this.unfinished.slice(cut);
  }

  private pass(raw: string): void {
    const text = this.masker.text(raw);
    if (!this.withholds) this.sinks.show(text);
    for (let from = 0; from < text.length;) {
      const lineEnd = text.length - from > LONGEST_LINE ? text.lastIndexOf('\n', from + LONGEST_LINE) + 1 : 0;
      const to = lineEnd > from ? lineEnd : from + LONGEST_LINE;
      this.keep(text.slice(from, to));
      from = to;
    }
  }

  private keep(text: string): void {
    const bytes = Buffer.byteLength(text);
    if ((this.headBytes += bytes) <= HEAD_BYTES) {
      if (this.withholds) this.withheld.push(text);
      else this.sinks.store(text);
      return;
    }
    const last = this.tail.at(-1);
    if (last && last.bytes < LONGEST_LINE) [last.text, last.bytes] = [last.text + text, last.bytes + bytes];
    else this.tail.push({ text, bytes });
    for (this.tailBytes += bytes; this.tailBytes > TAIL_BYTES;) {
      const dropped = this.tail.shift()!.bytes;
      this.tailBytes -= dropped;
      this.droppedBytes += dropped;
    }
  }
}
