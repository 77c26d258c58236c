import type { CellGenerator } from './synthetic-cells.ts';

/** Returns a distinct word of three syllables for each `index`. */
export function spellWord(index: number): string {
  const code = (index * 7_919 + 13) % 64_000;
  return [code % 40, Math.floor(code / 40) % 40, Math.floor(code / 1_600)]
    .map((digit) => 'bdgklmrt'[digit % 8] + 'aeiou'[Math.floor(digit / 8)])
    .join('');
}

/** Generates a title and a body. Each `topic` has 60 words of its own, so two documents on it share few. */
export function generateDocument(topic: number, { random, below }: CellGenerator, topicFraction = 0.3) {
  const sampleWord = () =>
    spellWord(random() < topicFraction ? 1_000 + 60 * topic + below(60) : below(1 + below(1_000)));
  const sampleText = (length) => Array.from({ length }, sampleWord).join(' ');
  return { title: sampleText(6), body: sampleText(30) };
}
