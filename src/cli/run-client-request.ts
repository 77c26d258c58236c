import { buildLabelArguments } from '../commands/command-line.ts';
import type { EvaluateOptions, LabelOptions, PredictOptions, Progress, ReviewOptions } from '../schemas/options.ts';
import type { Question } from '../schemas/results.ts';
import { formatEvaluation } from './format-evaluation.ts';
import { formatReview } from './format-review.ts';
import { formatPrediction, formatSummary } from './format-summary.ts';

/** `options` are those of the library call, which validates them. */
export type ClientRequest = {
  input: string;
  /** A column that the client added to identify the output's rows. The summary does not mention it. */
  rowIndexColumn?: string;
} & (
  | { command: 'label'; options: LabelOptions }
  | { command: 'predict'; options: PredictOptions & { model: string } }
  | { command: 'review'; options: ReviewOptions }
  | { command: 'evaluate'; options: EvaluateOptions }
);

interface ClientResult {
  summary: object;
  /** The summary as the command line prints it. */
  text: string;
  /** The rows that `review` added to the verdict file. */
  questions?: Question[];
}

/** These sections name the client's temporary files, and shell commands. */
const SHELL_SECTIONS = /^(?:Wrote|Next) .*(?:\n .*)*\n?/gm;

export async function runClientRequest(
  request: ClientRequest,
  onProgress: (progress: Progress) => void,
): Promise<ClientResult> {
  const result = await runLibraryCall(request, onProgress);
  return { ...result, text: result.text.replace(SHELL_SECTIONS, '').trimEnd() };
}

async function runLibraryCall(
  { command, input, options, rowIndexColumn }: ClientRequest,
  onProgress: (progress: Progress) => void,
): Promise<ClientResult> {
  switch (command) {
    case 'label': {
      const { label } = await import('../commands/label.ts');
      const exclude = rowIndexColumn ? [options.exclude ?? [], rowIndexColumn].flat() : options.exclude;
      const { summary } = await label(input, { ...options, exclude, onProgress });
      summary.columns.leftOut = summary.columns.leftOut.filter(({ name }) => name !== rowIndexColumn);
      return { summary: { ...summary, output: undefined }, text: formatSummary(summary) };
    }
    case 'predict': {
      const { summary } = await (await import('../commands/predict.ts')).predict(input, { ...options, onProgress });
      return { summary: { ...summary, output: undefined }, text: formatPrediction(summary) };
    }
    case 'review': {
      const result = await (await import('../commands/review.ts')).review(input, { ...options, onProgress });
      return { ...result, text: formatReview(result.summary, buildLabelArguments(input, options)) };
    }
    case 'evaluate': {
      const summary = await (await import('../commands/evaluate.ts')).evaluate(input, { ...options, onProgress });
      return { summary, text: formatEvaluation(summary) };
    }
  }
}
