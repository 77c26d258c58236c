import { NEGATIVE } from '../../labels/label-counts.ts';
import type { Context } from '../../pool/map-blocks.ts';
import { createAnswerParser, formatAnswer } from '../sheet/answers.ts';
import { fingerprintRows } from '../sheet/find-rows.ts';
import { getLineId, type Line } from '../sheet/lines.ts';
import { parseResembledRow } from '../sheet/resembled-row.ts';
import { readTexts } from '../sheet/reviewed-input.ts';
import type { VerdictFile } from '../sheet/verdict-file.ts';
import { readRowValues } from '../verdicts.ts';
import { layOutCard, type RowValue } from './layout-card.ts';
import type { Card, Entry } from './protocol.ts';

/** Builds a card for each of `lines` from the input's present values, beside those of the row that it resembles. */
export async function buildCards(file: VerdictFile, lines: Line[], context: Context): Promise<Card[]> {
  const { input, table } = file;
  const targets = lines.map((line) => {
    const query = file.queries.get(getLineId(line));
    // A row number holds only for the export that the row was sampled from.
    const resemblesCell = (query?.exportId === file.exportId && query?.explanation.pu_resembles) || '';
    return { line, resemblesCell, known: parseResembledRow(resemblesCell, input.rows) };
  });
  const knownRows = targets.flatMap(({ known }) => known ?? []);
  const usableFields = table.origin.tables.at(-1)?.source.fields.filter(({ kind }) => kind !== 'unusable');
  const usableNames = new Set(usableFields?.map(({ name }) => name));
  const fields = input.fields.filter(({ name }) => usableNames.has(name));
  const knownInput = { ...input, blocks: table.blocks, fields };
  const rows = lines.map(({ row }) => row);
  const [rowTexts, knownTexts, knownMatches] = await Promise.all([
    readTexts(input, rows, context),
    readTexts(knownInput, knownRows, context),
    fingerprintRows(knownRows, { ...knownInput, fields: [] }, context),
  ]);
  const hits = new Set(file.state.verdicts.flatMap(({ row, label }) => (label === NEGATIVE ? [] : row)));

  return targets.map(({ line, resemblesCell, known = -1 }): Card => {
    // The labels may have changed since the row was queried.
    const isKnown = (knownMatches.get(known)?.label ?? NEGATIVE) > NEGATIVE;
    const isShown = isKnown || hits.has(known);
    const knownCells = isShown ? knownTexts.getCells(known) : [];
    const knownValues = new Map(knownCells.map((value, index) => [fields[index].name, value]));
    const values = rowTexts.getCells(line.row).map((value, index) => {
      const column = input.fields[index].name;
      return { column, value, known: knownValues.get(column) };
    });
    const name = values.find(({ column }) => column === input.id)?.value || `Row ${line.row + 1}`;
    const resembled = (input.id && knownValues.get(input.id)) || resemblesCell;
    const resembles = isShown ? `${isKnown ? 'known' : 'your hit'} ${resembled.replace(/^known /, '')}` : undefined;
    return { ...createCard(file, getLineId(line), name, values), resembles };
  });
}

/** Builds a card from the stored values, which remain after the row has left the input. */
export async function buildStoredCard(file: VerdictFile, { id, name }: Entry): Promise<Card> {
  return createCard(file, id, name, (await readStoredValues(file, [id])).get(id) ?? []);
}

/** The stored values of the rows `ids`, without the id column. */
export async function readStoredValues(file: VerdictFile, ids: string[]): Promise<Map<string, RowValue[]>> {
  const toValues = (texts: Map<string, string>): RowValue[] =>
    [...texts].flatMap(([column, value]) => (column === file.input.id ? [] : { column, value }));
  return new Map(Array.from(await readRowValues(file, ids), ([id, texts]) => [id, toValues(texts)]));
}

function createCard({ queries, input, table }: VerdictFile, id: string, name: string, values: RowValue[]): Card {
  const { explanation, inclusionProbability = 1 } = queries.get(id) ?? {};
  const topClass = createAnswerParser(table)(table.classes.length > 1 ? `class ${explanation?.pu_class}` : 'yes');
  const visibleValues = values.filter(({ column }) => column !== input.id);
  return {
    id,
    name,
    isRandomSample: inclusionProbability < 1,
    topClassVerdict: topClass === undefined ? undefined : formatAnswer(topClass, table),
    ...layOutCard(visibleValues, explanation?.pu_reasons ?? ''),
  };
}
