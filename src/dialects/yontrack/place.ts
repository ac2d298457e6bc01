import { z } from 'zod';
import { isObject, type Json, type JsonObject, type Path, startsWith, valueAt } from '../../workflow/json.ts';
import { closest, parseWith, type Problem, wrongType } from '../../workflow/problems.ts';
import type { Translated } from '../dialect.ts';

type Move = [to: Path, from: Path];

export interface Findings {
  problems: Problem[];
  notes: Problem[];
}

/** A part of a native document that remembers where it came from. */
export class Traced {
  constructor(
    readonly value: unknown,
    readonly path: Path,
  ) {}
}

/** A value of a Yontrack file, which knows where it was written even after it has been moved. */
export class Place {
  constructor(
    readonly value: Json | undefined,
    private readonly findings: Findings,
    private readonly locate: (inner: Path) => Path = (inner) => inner,
  ) {}

  get isAbsent(): boolean {
    return this.value === undefined || this.value === null;
  }

  get keys(): string[] {
    return isObject(this.value) ? Object.keys(this.value) : [];
  }

  at(...path: Path): Place {
    return new Place(valueAt(this.value, path), this.findings, (inner) => this.locate([...path, ...inner]));
  }

  /** One value counts as a list of one. */
  items(): Place[] {
    return Array.isArray(this.value)
      ? this.value.map((_, index) => this.at(index))
      : this.isAbsent
        ? []
        : [this];
  }

  as(value: unknown): Traced {
    return new Traced(value, this.locate([]));
  }

  refuse(message: string, atKey = false): undefined {
    this.findings.problems.push({ path: this.locate([]), message, atKey });
  }

  note(message: string): undefined {
    this.findings.notes.push({ path: this.locate([]), message, atKey: true });
  }

  /** A key whose value is null counts as left out. */
  read<Schema extends z.ZodType>(schema: Schema): z.output<Schema> | undefined {
    const { value } = this;
    const given = isObject(value)
      ? Object.fromEntries(Object.entries(value).filter(([, one]) => one !== null))
      : value;
    const parsed = parseWith(schema, given ?? undefined);
    if (!parsed.problems) return parsed.value;
    for (const { path, message, atKey } of parsed.problems) this.at(...path).refuse(message, atKey);
    return undefined;
  }

  /** For a mapping of sections: notes those that are not among the known. */
  only(...known: string[]): this {
    if (!this.isAbsent && !isObject(this.value)) this.refuse(wrongType('a mapping', this.value));
    for (const key of this.keys.filter((one) => !known.includes(one))) {
      const meant = closest(key, known);
      this.at(key).note(`is left out${meant === undefined ? '' : `; did you mean "${meant}"?`}`);
    }
    return this;
  }

  /** Takes `channel-config` for `channelConfig`, and other spellings for the keys that they stand for. */
  respelled(others: Readonly<Record<string, string>> = {}): Place {
    const spelled = (key: string): string =>
      Object.hasOwn(others, key)
        ? others[key]!
        : key.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
    return this.moved(
      this.keys.filter((key) => !this.keys.includes(spelled(key))).map((key) => [[spelled(key)], [key]]),
    );
  }

  /** Refuses those of these keys that stand beside `parent` and belong in it, and reads on as if they were there. */
  gathered(parent: string, keys: readonly string[], owner: string): Place {
    const target = this.at(parent);
    const strays = this.keys.filter((key) => keys.includes(key) && !target.keys.includes(key));
    if (!target.isAbsent && !isObject(target.value)) return this;
    for (const key of strays) {
      this.at(key).refuse(
        `"${key}" is misplaced: it belongs inside "${parent}"${owner}, so indent it further`,
        true,
      );
    }
    return this.moved(strays.map((key) => [[parent, key], [key]]));
  }

  /** Refuses this key where it stands inside `parent` and belongs beside it, and reads on as if it were there. */
  lifted(parent: string, key: string): Place {
    const stray = this.at(parent, key);
    if (stray.value === undefined) return this;
    stray.refuse(`"${key}" is misplaced: it belongs beside "${parent}", so indent it less`, true);
    const { [key]: own, ...rest } = this.at(parent).value as JsonObject;
    return new Place({ [key]: own!, ...(this.value as JsonObject), [parent]: rest }, this.findings, (path) =>
      this.locate(path[0] === key && !this.keys.includes(key) ? [parent, ...path] : path),
    );
  }

  private moved(moves: readonly Move[]): Place {
    if (moves.length === 0) return this;
    const isMoved = (key: string): boolean => moves.some(([, [from]]) => from === key);
    const value = Object.fromEntries(
      Object.entries(this.value as JsonObject).filter(([key]) => !isMoved(key)),
    );
    for (const [[key, inner], from] of moves) {
      const own = valueAt(this.value, from)!;
      value[key!] = inner === undefined ? own : { ...(value[key!] as JsonObject), [inner]: own };
    }
    return new Place(value, this.findings, (path) => {
      const move = moves.find(([to]) => startsWith(path, to));
      return this.locate(move ? [...move[1], ...path.slice(move[0].length)] : path);
    });
  }
}

/** A document from parts that may be traced or undefined. A path leads to the nearest traced part above it. */
export function assemble(root: Traced): Translated {
  const origins = new Map<string, Path>();
  const plain = (part: unknown, path: Path): unknown => {
    if (part instanceof Traced) {
      origins.set(JSON.stringify(path), part.path);
      return plain(part.value, path);
    }
    if (Array.isArray(part)) return part.map((one, index) => plain(one, [...path, index]));
    if (!isObject(part)) return part;
    const entries = Object.entries(part).map(([key, one]): [string, unknown] => [
      key,
      plain(one, [...path, key]),
    ]);
    return Object.fromEntries(entries.filter(([, one]) => one !== undefined));
  };
  const trace = (path: Path): Path => origins.get(JSON.stringify(path)) ?? trace(path.slice(0, -1));
  return { document: plain(root, []) as JsonObject, trace };
}
