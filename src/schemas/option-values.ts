// The value types of options. Each `description` completes "--flag must be ...".
import * as v from 'valibot';
import { formatInteger, formatList, quoteValue } from '../format-text.ts';

/** The command-line form of an option. One that has no `placeholder` exists only in the library. */
export interface FlagMetadata {
  /** In commander's syntax, and empty for a boolean. `<n>`, `<p>` and `<x>` are parsed as numbers, and `<files>` may repeat. */
  placeholder?: string;
  /** A flag without it is hidden. */
  help?: string;
}

export function describeFlag<Schema extends v.GenericSchema>(
  schema: Schema,
  placeholder: string,
  help?: string,
): Schema {
  return v.pipe(schema, v.metadata({ placeholder, help })) as v.GenericSchema as Schema;
}

export function defineOption<Value, Default extends NoInfer<Value> | undefined = undefined>(
  schema: v.GenericSchema<Value>,
  placeholder: string,
  help?: string,
  defaultValue?: Default,
): v.OptionalSchema<v.GenericSchema<Value>, [Default] extends [undefined] ? undefined : Value> {
  return describeFlag(v.optional(schema, defaultValue as never), placeholder, help);
}

export function describeValue<Value>(schema: v.GenericSchema<Value>, expected: string): v.GenericSchema<Value> {
  return v.pipe(schema, v.description(expected));
}

export function defineNumber(min: number, max: number, expected: string): v.GenericSchema<number> {
  return describeValue(v.pipe(v.number(), v.minValue(min), v.maxValue(max)), expected);
}

export function defineInteger(min: number, max: number): v.GenericSchema<number> {
  return v.pipe(defineNumber(min, max, `a whole number from ${min} to ${formatInteger(max)}`), v.integer());
}

export function defineChoice<const Choice extends string>(...choices: Choice[]): v.GenericSchema<Choice> {
  return describeValue(v.picklist(choices), `one of ${formatList(choices.map(quoteValue))}`);
}

export function defineList<Item>(item: v.GenericSchema<Item>, maxLength = Infinity): v.GenericSchema<Item[]> {
  const values = maxLength < Infinity ? `at most ${maxLength} values` : 'values';
  return describeValue(
    v.pipe(v.array(item), v.maxLength(maxLength)),
    `a list of ${values}, each ${v.getDescription(item)}`,
  );
}

/** Checks only `typeof`, so that an instance from another realm or another copy of a library passes. */
export function defineByTypeof<Value>(expected: string, ...types: string[]): v.GenericSchema<Value> {
  return describeValue(
    v.custom<Value>((value) => value !== null && types.includes(typeof value)),
    expected,
  );
}
