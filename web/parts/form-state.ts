import { type ChangeEvent, useState } from 'react';
import { ApiError, fieldError } from '../api/client.ts';
import { useChange } from '../api/queries.ts';

type KeysOf<Values, Type> = { [Key in keyof Values]: Values[Key] extends Type ? Key : never }[keyof Values] &
  string;

interface Bound<Value, Given = Value> {
  value: Value;
  onChange: (given: Given) => void;
  error: string | undefined;
}

export interface FormState<Values> {
  values: Values;
  /** The props of an input that gives its value, such as a list of tags. */
  field: <Key extends keyof Values & string>(key: Key) => Bound<Values[Key]>;
  /** The props of a text input. */
  text: (key: KeysOf<Values, string>) => Bound<string, ChangeEvent<{ value: string }>>;
  /** The props of a choice of which one is always made. */
  choice: (key: KeysOf<Values, string>) => Bound<string, string | null>;
  /** The props of the `Form`. */
  props: { change: { isPending: boolean; error: Error | null }; onSubmit: () => void; fields: string[] };
}

/** The values are named as the request names them, so that the server's errors find their fields. */
export function useForm<Values extends object, Result>(
  initial: Values,
  save: (values: Values) => Promise<Result>,
  onDone?: (result: Result) => unknown,
): FormState<Values> {
  const [values, setValues] = useState(initial);
  const change = useChange(save, onDone);
  const bind = <Value, Given>(
    key: keyof Values & string,
    read: (given: Given) => unknown,
  ): Bound<Value, Given> => ({
    value: values[key] as Value,
    onChange(given) {
      const value = read(given);
      setValues((old) => ({ ...old, [key]: value }));
    },
    error: fieldError(change.error, key),
  });
  return {
    values,
    field: (key) => bind(key, (value) => value),
    text: (key) => bind(key, (event) => event.currentTarget.value),
    choice: (key) => bind(key, (value) => value ?? values[key]),
    props: { change, onSubmit: () => change.mutate(values), fields: Object.keys(initial) },
  };
}

/** For a request that creates: a conflict is an error of the field `name`. */
export function blameName(error: unknown): never {
  if (!(error instanceof ApiError) || error.status !== 409) throw error;
  throw new ApiError(error.status, error.message, [{ field: 'name', message: error.message }]);
}
