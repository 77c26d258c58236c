import { formatInteger, formatList } from '../format-text.ts';
import type { TextStyle } from '../learners/text/types.ts';
import type { ColumnReading } from '../schemas/results.ts';
import type { FieldEncoding } from './encoding.ts';

const STYLES: Record<TextStyle, Omit<ColumnReading, 'name'>> = {
  id: { as: 'id', how: 'an id' },
  ip: { as: 'address', how: 'an IP address, with its networks' },
  address: { as: 'address', how: 'an address or path, by its parts' },
  tags: { as: 'tags', how: 'a list of tags' },
  words: { as: 'text', how: 'text, by its words' },
  prose: { as: 'text', how: 'text, by its words and word pairs' },
};

export function describeEncoding(encoding: FieldEncoding[]): ColumnReading[] {
  return encoding.map((field) => {
    const { as, how } = describeField(field, encoding);
    const partners = (field.interactions ?? []).flatMap(({ keys }) => keys.map((key) => encoding[key.fieldIndex].name));
    const names = [...new Set(partners)].filter((name) => name !== field.name);
    return { name: field.name, as, how: names.length > 0 ? `${how}, also combined with ${formatList(names)}` : how };
  });
}

function describeField(field: FieldEncoding, encoding: FieldEncoding[]): Omit<ColumnReading, 'name'> {
  switch (field.kind) {
    case 'number':
      return field.tokenWeights ? { as: 'id', how: 'an id and a number' } : { as: 'number', how: 'a number' };
    case 'text':
      return { as: 'category', how: 'a category' };
    case 'tokens':
      return STYLES[field.style];
    case 'vector':
      return { as: 'vector', how: `a vector of ${formatInteger(field.elements.length)} numbers` };
    case 'time': {
      const parts = [
        ...field.cycles.map((cycle) => (cycle === 'day' ? 'day of the month' : cycle)),
        ...(field.tokenWeights ? ['bursts'] : []),
        ...(field.age ? [`distance from ${encoding[field.age.fieldIndex].name}`] : []),
      ];
      const how = parts.length > 0 ? `a time, by its ${formatList(parts)}` : 'a time, too short to learn from';
      return { as: 'time', how };
    }
  }
}
