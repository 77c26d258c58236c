// Writes the Python package's option and result types from src/schemas. With --check, fails if they are out of date.
import { readFileSync, writeFileSync } from 'node:fs';
import * as v from 'valibot';
import type { FlagMetadata } from '../src/schemas/option-values.ts';
import * as options from '../src/schemas/options.ts';
import * as results from '../src/schemas/results.ts';

const OUTPUT_PATH = 'python/halflit/schemas.py';

/** The properties of the Valibot schemas that src/schemas uses. */
interface Schema {
  type: string;
  entries: Record<string, Schema>;
  wrapped: Schema;
  item: Schema;
  value: Schema;
  options: unknown[];
  literal: unknown;
  default?: unknown;
  pipe?: Schema[];
}

/** Explicit parameters of the Python functions, and options that apply only to files or to the Spark adapter. */
const OMITTED_OPTIONS = new Set([
  ...['label', 'truth', 'model', 'output', 'format', 'rawText', 'saveModel', 'totals', 'mined'],
  ...Object.keys(options.READ_OPTIONS),
]);
const OPTION_SETS = {
  LabelOptions: options.LABEL_OPTIONS,
  PredictOptions: options.PREDICT_OPTIONS,
  ReviewOptions: options.REVIEW_OPTIONS,
  EvaluateOptions: options.EVALUATE_OPTIONS,
};
const RESULTS = {
  Summary: results.SUMMARY,
  PredictSummary: results.PREDICT_SUMMARY,
  ReviewSummary: results.REVIEW_SUMMARY,
  Evaluation: results.EVALUATION,
  Question: results.QUESTION,
};

const definitions: string[] = [];
const nameByFields = new Map<string, string>();
const pathOptions = new Set<string>();

const capitalize = (name: string): string => name[0].toUpperCase() + name.slice(1);
const toSnakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const isInteger = ({ type, pipe }: Schema): boolean => type === 'integer' || Boolean(pipe?.some(isInteger));
const formatLiteral = (value: unknown): string =>
  typeof value === 'boolean' ? capitalize(String(value)) : JSON.stringify(value);

/** Returns the annotation for `schema`. An object becomes a TypedDict, called `name` unless an equal one exists. */
function formatType(schema: Schema, name: string, listType: string): string {
  const formatChild = (child: Schema): string => formatType(child, name, listType);
  switch (schema.type) {
    case 'string':
      return 'str';
    case 'boolean':
      return 'bool';
    case 'number':
      return isInteger(schema) ? 'int' : 'float';
    case 'literal':
      return `Literal[${formatLiteral(schema.literal)}]`;
    case 'picklist':
      return `Literal[${schema.options.map(formatLiteral).join(', ')}]`;
    case 'array':
      return `${listType}[${formatChild(schema.item)}]`;
    case 'record':
      return `dict[str, ${formatChild(schema.value)}]`;
    case 'nullable':
      return `${formatChild(schema.wrapped)} | None`;
    case 'optional':
      return schema.default === undefined ? `NotRequired[${formatChild(schema.wrapped)}]` : formatChild(schema.wrapped);
    case 'union':
    case 'variant':
      return (schema.options as Schema[])
        .map((each, index) => formatType(each, `${name}${index}`, listType))
        .join(' | ');
    case 'object':
    case 'strict_object':
      return defineResultType(schema, name);
    case 'custom':
      return 'Any';
    default:
      throw new Error(`${name} has the schema type ${schema.type}. Add a case for it to formatType`);
  }
}

/** Uses the functional syntax, since keys such as `class` and `as` are Python keywords. */
function defineResultType({ entries }: Schema, name: string): string {
  const fields = Object.entries(entries)
    .map(([key, entry]) => `    "${key}": ${formatType(entry, name + capitalize(key), 'list')},\n`)
    .join('');
  return nameByFields.getOrInsertComputed(fields, () => {
    definitions.push(`${name} = TypedDict("${name}", {\n${fields}})\n`);
    return name;
  });
}

function defineOptionsType(name: string, entries: v.ObjectEntries): void {
  const fields = Object.entries(entries).flatMap(([key, entry]) => {
    const { placeholder, help }: FlagMetadata = v.getMetadata(entry as v.GenericSchema);
    if (placeholder === undefined || OMITTED_OPTIONS.has(key)) return [];
    const schema = entry as unknown as Schema;
    const type = formatType(schema.wrapped ?? schema, name, 'Sequence');
    const isPath = type.startsWith('str') && /^<(file|path)/.test(placeholder);
    if (isPath) pathOptions.add(toSnakeCase(key));
    const annotation = isPath ? type.replaceAll('str', 'str | PathLike[str]') : type;
    const field = `    ${toSnakeCase(key)}: ${schema.type === 'optional' ? annotation : `Required[${annotation}]`}\n`;
    return help ? `${field}    ${JSON.stringify(help)}\n` : field;
  });
  definitions.push(`class ${name}(TypedDict, total=False):\n${fields.join('')}`);
}

for (const [name, entries] of Object.entries(OPTION_SETS)) defineOptionsType(name, entries);
for (const [name, schema] of Object.entries(RESULTS)) defineResultType(schema as unknown as Schema, name);

const source = `"""The option and result types. Generated from src/schemas by \`npm run python-types\`: do not edit."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, NotRequired, Required, TypedDict

PATH_OPTIONS = frozenset(${JSON.stringify([...pathOptions].sort())})


${definitions.join('\n\n')}`;

if (!process.argv.includes('--check')) writeFileSync(OUTPUT_PATH, source);
else if (readFileSync(OUTPUT_PATH, 'utf8') !== source) {
  console.error(`${OUTPUT_PATH} does not match src/schemas. Run npm run python-types`);
  process.exitCode = 1;
}
