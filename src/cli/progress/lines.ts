import type { StepView } from '../../engine/views.ts';
import { shortActionId } from '../../workflow/action-id.ts';
import { formatDuration } from '../../workflow/duration.ts';
import { withoutFileContents } from '../../workflow/file-contents.ts';
import { isSettled } from '../../workflow/status.ts';
import { counted, type Output, printable, statusMark, titleOf } from '../text.ts';
import type { Display } from './display.ts';
import { elapsed, type StepProgress, type Update } from './model.ts';

/** For a file or a CI log: a line for each thing that happens, prefixed with its step. */
export class LineDisplay implements Display {
  private isEmpty = true;

  constructor(
    private readonly output: Output,
    /** Show each simulated step's input, and no times. */
    private readonly isDryRun: boolean,
  ) {}

  update(update: Update): void {
    if (update.type === 'run') {
      const { summary, callers } = update.run;
      if (update.isNew && callers.length === 0) {
        this.note(
          this.isDryRun ? `Dry run of ${titleOf(summary)}` : `Run ${summary.id} of ${titleOf(summary)}`,
        );
      }
      return;
    }
    const lines = update.type === 'log' ? update.lines : this.news(update.step, update.before);
    const prefix = `[${printable(update.step.path)}]`;
    if (lines.length > 0) this.write(lines.map((line) => `${prefix} ${line}\n`).join(''));
  }

  note(text: string): void {
    this.write(`${printable(text)}\n`);
  }

  suspend(): () => void {
    return () => undefined;
  }

  finish(): void {
    if (!this.isEmpty) this.write('\n');
  }

  private write(text: string): void {
    this.isEmpty = false;
    this.output.write(text);
  }

  private news(step: StepProgress, before: StepView | undefined): string[] {
    const { status, reason, error, attempts } = step.view!;
    const [last, lastBefore] = [attempts.at(-1), before?.attempts.at(-1)];
    const say = (mark: StepView['status'], text: string): string =>
      `${statusMark(this.output, mark)} ${printable(text)}`;
    const lines: string[] = [];

    const retried = lastBefore && attempts.find(({ number }) => number === lastBefore.number);
    if (
      retried?.status === 'failed' &&
      lastBefore?.status !== 'failed' &&
      (retried !== last || error === null)
    ) {
      lines.push(say('failed', `attempt ${retried.number} failed: ${retried.error}`));
    }
    if (last && last.number !== lastBefore?.number) {
      const start = this.isDryRun
        ? `${shortActionId(step.actionId)} ${JSON.stringify(step.actionId.startsWith('scm.') ? withoutFileContents(last.input) : last.input)}`
        : 'started';
      lines.push(say('running', last.number > 1 ? `attempt ${last.number} started` : start));
    }
    if (status === 'running' && !before && step.itemCount !== undefined) {
      lines.push(say('running', counted(step.itemCount, 'item')));
    }
    if (status === 'waiting' && reason !== before?.reason) lines.push(say(status, reason ?? status));
    if (!isSettled(status)) return lines;

    const time = this.isDryRun ? undefined : elapsed(step);
    const isKept = !before && !last && status === 'succeeded' && step.run.summary.resumedFrom !== null;
    const cause = error ?? reason;
    const when = isKept ? ' in the earlier run' : time === undefined ? '' : ` after ${formatDuration(time)}`;
    return [...lines, say(status, `${status}${when}${cause === null ? '' : `: ${cause}`}`)];
  }
}
