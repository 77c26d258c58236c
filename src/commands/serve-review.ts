import type { Dataset } from '../dataset/dataset.ts';
import { HalflitError } from '../errors.ts';
import { LIMITS } from '../limits.ts';
import { OutputTransaction } from '../output/output-transaction.ts';
import type { Context } from '../pool/map-blocks.ts';
import { Pool } from '../pool/pool.ts';
import { computeInitialReserveSize } from '../review/server/reserve.ts';
import { getResultName, type ResultWriter } from '../review/server/results.ts';
import { type ReviewServer, serveSession } from '../review/server/server.ts';
import { type RoundRunner, Session } from '../review/server/session.ts';
import { defineInteger, defineOption } from '../schemas/option-values.ts';
import { DATASET_OPTIONS, type Given, REVIEW_OPTIONS, type ReviewOptions, SERVER_OPTIONS } from '../schemas/options.ts';
import { assertGoalOptions, parseOptions } from '../schemas/parse-options.ts';
import { formatCommand } from '../summary/sentences.ts';
import { readInputVersion } from '../table/open-input.ts';
import { buildLabelArguments } from './command-line.ts';
import { runLabel } from './label.ts';
import { openReviewDataset, updateVerdictFile } from './review.ts';

/** The default for `next`. It is small, so that new verdicts soon affect the queries. */
const MIN_OPEN_ROWS = 20;
/** A round starts after at most this many new verdicts. */
const MAX_VERDICTS_PER_ROUND = 10;

export type ServeOptions = ReviewOptions & Given<typeof SERVER_OPTIONS>;

/** Serves the review page on loopback, and resolves after the first round. All rounds share one pool and one dataset. */
export async function serveReview(
  input: string[],
  givenOptions: ServeOptions,
): Promise<ReviewServer & { command: string }> {
  const { next } = givenOptions;
  parseOptions({ next: defineOption(defineInteger(1, LIMITS.openRows), '<n>') }, { next: next ?? MIN_OPEN_ROWS });
  const { port = 0, question, ...options } = parseOptions({ ...REVIEW_OPTIONS, ...SERVER_OPTIONS }, givenOptions);
  assertGoalOptions(givenOptions);
  if ([input, options.known].flat().includes('-')) {
    throw new HalflitError(
      '--serve reads the input again in every round. Save standard input to a file, and name that',
    );
  }
  const initialReserveSize = computeInitialReserveSize([options.verdicts].flat()[0]);
  const controller = new AbortController();
  const context: Context = { pool: new Pool(options.workers, controller.signal), onProgress: options.onProgress };
  let opened: { dataset: Dataset; version: string } | undefined;

  const runRound: RoundRunner = async (minOpenRows, useResult) => {
    const version = String(await Promise.all([input, options.known].map(readInputVersion)));
    if (context.pool.isClosed) context.pool = new Pool(options.workers, controller.signal);
    if (opened?.version !== version) {
      await opened?.dataset[Symbol.asyncDispose]();
      opened = undefined;
      opened = { dataset: await openReviewDataset(input, options, context), version };
    }
    const goal = { ...options, next: next ?? Math.max(MIN_OPEN_ROWS, initialReserveSize, minOpenRows) };
    await useResult(await updateVerdictFile(opened.dataset, goal), context);
    context.onProgress = undefined;
    options.randomSample = options.restore = false;
  };
  const release = async (): Promise<void> => {
    await context.pool.close();
    await opened?.dataset[Symbol.asyncDispose]();
  };
  const batchSize = Math.min(MAX_VERDICTS_PER_ROUND, Math.ceil((next ?? MIN_OPEN_ROWS) / 2));
  const outputFlags = ['-o', getResultName('csv'), '--report', getResultName('html')];
  const command = formatCommand([...buildLabelArguments(input, givenOptions), ...outputFlags]);
  const settings = { question, command, workingDirectory: process.cwd() };
  const startSession = (): Promise<Session> => Session.start({ runRound, batchSize, settings });
  const writeResult = createResultWriter(input, { ...givenOptions, onProgress: undefined, signal: controller.signal });
  const server = await serveSession(port, startSession, writeResult).catch(async (error) => {
    await release();
    throw error;
  });
  return {
    url: server.url,
    command,
    close() {
      controller.abort();
      return server.close().finally(release);
    },
  };
}

/** Runs `label` with the review's options, so that a download equals the output of the printed command. */
function createResultWriter(input: string[], reviewOptions: ServeOptions): ResultWriter {
  const options = Object.fromEntries(Object.entries(reviewOptions).filter(([name]) => name in DATASET_OPTIONS));
  return async (format, path) => {
    using outputs = new OutputTransaction(true);
    const destination = format === 'html' ? { report: path } : { output: path };
    await runLabel(input, { ...options, ...destination, scores: false }, outputs, { returnsModel: false });
    outputs.commit();
  };
}
