import { basename } from 'node:path';
import { HalflitError } from '../../errors.ts';
import { UNLABELED } from '../../labels/label-counts.ts';
import type { Context } from '../../pool/map-blocks.ts';
import type { ReviewSummary } from '../../schemas/results.ts';
import { formatAnswer } from '../sheet/answers.ts';
import { getLineId } from '../sheet/lines.ts';
import type { VerdictFile } from '../sheet/verdict-file.ts';
import { buildCards, buildStoredCard } from './cards.ts';
import type {
  Card,
  PageSettings,
  RoundEstimate,
  SearchRequest,
  SearchResult,
  SessionView,
  VerdictChange,
} from './protocol.ts';
import { computeReserveSize } from './reserve.ts';
import { VerdictSearch } from './search.ts';
import { VerdictCache } from './verdict-cache.ts';

type RoundListener = (round: FinishedRound, context: Context) => Promise<void>;
type FinishedRound = { summary: ReviewSummary; file: VerdictFile };

/** Runs a round, and calls `onRound` while the input is open. `minOpenRows` open rows keep the reviewer from waiting. */
export type RoundRunner = (minOpenRows: number, onRound: RoundListener) => Promise<void>;

interface SessionOptions {
  runRound: RoundRunner;
  /** A round starts when this many verdicts have changed, or too few rows are open. */
  batchSize: number;
  settings: PageSettings;
}

/** The number of open cards in a view. */
const MAX_OPEN_CARDS = 40;
/** The number of recent verdicts from which the reviewer's pace is estimated. */
const PACE_WINDOW = 20;

/** A served review: its rounds, and the views of it that all tabs share. */
export class Session {
  readonly verdicts = new VerdictCache();
  readonly #options: SessionOptions;
  readonly #search = new VerdictSearch();
  readonly #cards = new Map<string, Card>();
  readonly #estimates = new Map<number, RoundEstimate>();
  #round!: FinishedRound;
  /** The verdicts that the latest round trained on, by id. */
  #trainedVerdicts = new Map<string, string>();
  /** The queried rows that are still in the input and unlabeled, in query order. */
  #unlabeledIds: string[] = [];
  #pendingRound?: Promise<void>;
  #roundError?: string;
  #roundMs = 0;
  #verdictTimes: number[] = [];
  #isClosed = false;

  private constructor(options: SessionOptions) {
    this.#options = options;
  }

  /** Resolves after the first round. */
  static async start(options: SessionOptions): Promise<Session> {
    const session = new Session(options);
    await session.#runRound();
    return session;
  }

  /** Starts a round if one is due. Returns undefined if nothing has changed since version `after`. */
  async getView(after: number): Promise<SessionView | undefined> {
    const { verdicts } = this;
    await verdicts.refresh();
    const pendingCount = this.#countPendingVerdicts();
    const openIds = this.#unlabeledIds.filter((id) => this.#cards.has(id) && verdicts.getEntry(id)?.verdict === '');
    const isRoundDue =
      pendingCount >= this.#options.batchSize || (pendingCount > 0 && openIds.length <= this.#getReserveSize());
    if (isRoundDue && !verdicts.sheetError && !this.#roundError) this.startRound();
    if (after === verdicts.version) return undefined;

    const { summary, file } = this.#round;
    return {
      ...this.#options.settings,
      version: verdicts.version,
      input: basename(summary.input),
      file: basename(file.path),
      classes: summary.classes.map(({ name, word }, index) => ({
        name,
        word,
        verdict: formatAnswer(index + 1, file.table),
      })),
      cards: openIds.slice(0, MAX_OPEN_CARDS).map((id) => this.#cards.get(id) as Card),
      changedEntries: verdicts.listEntries(after),
      progress: summary.review,
      estimates: [...this.#estimates.values()].sort((a, b) => a.verdicts - b.verdicts),
      pendingCount,
      isTraining: this.#pendingRound !== undefined,
      warnings: summary.warnings,
      restoredCount: verdicts.restoredCount,
      sheetError: verdicts.sheetError,
      roundError: this.#roundError,
    };
  }

  async getCard(id: string): Promise<Card> {
    const entry = this.verdicts.getEntry(id);
    if (!entry) throw new HalflitError(`${this.#round.file.path} has no row with that id`);
    return this.#cards.get(id) ?? buildStoredCard(this.#round.file, entry);
  }

  searchVerdicts(request: SearchRequest): Promise<SearchResult> {
    return this.#search.findMatches(this.#round.file, this.verdicts.listEntries(), request);
  }

  async save(change: VerdictChange): Promise<void> {
    await this.verdicts.save(change);
    if (change.from !== change.to) this.#verdictTimes = [...this.#verdictTimes, performance.now()].slice(-PACE_WINDOW);
  }

  /** Starts a round in the background, unless one is running. */
  startRound(): void {
    if (this.#pendingRound || this.#isClosed) return;
    this.verdicts.version++;
    this.#roundError = undefined;
    this.#pendingRound = this.#runRound()
      .catch((error: Error) => {
        this.#roundError = `Could not learn: ${error.message}. Once that is fixed, press Learn now.`;
      })
      .finally(() => {
        this.#pendingRound = undefined;
        this.verdicts.version++;
      });
  }

  /** Waits for a running round, and writes the pending verdicts to the sheet. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#pendingRound;
    await this.verdicts.close();
  }

  #runRound(): Promise<void> {
    const { runRound, batchSize } = this.#options;
    const start = performance.now();
    // The open rows must last through this round, one batch of verdicts and the next round.
    return runRound(2 * this.#getReserveSize() + batchSize, async (round, context) => {
      const { file, summary } = round;
      // A card's name may contain its row number, so the card is rebuilt when its row moves.
      const previousRows = new Map(file.initialLines.map((line) => [getLineId(line), line.row]));
      const lines = file.lines.filter((line) =>
        this.#cards.has(getLineId(line)) ? previousRows.get(getLineId(line)) !== line.row : line.answer === 'open',
      );
      for (const card of await buildCards(file, lines, context)) this.#cards.set(card.id, card);
      await this.verdicts.setFile(file);
      const { goal, verdicts, hidden, total } = summary.review;
      this.#estimates.set(verdicts, { verdicts, ...(goal === 'count' ? total : hidden) });
      this.#round = round;
      this.#roundMs = performance.now() - start;
      this.#unlabeledIds = file.lines.flatMap((line) => (line.label === UNLABELED ? getLineId(line) : []));
      this.#trainedVerdicts = new Map(
        file.initialLines.flatMap((line) =>
          line.answer === 'open' ? [] : [[getLineId(line), formatAnswer(line.answer, file.table)]],
        ),
      );
    });
  }

  #countPendingVerdicts(): number {
    const disputedRows = new Set(this.#round.file.disagreements.map(({ row }) => row));
    const isPending = (id: string): boolean => {
      const { verdict = '', row = -1, conflicts = [] } = this.verdicts.getEntry(id) ?? {};
      const isDecided = verdict !== '' && disputedRows.has(row) && conflicts.length === 0;
      return isDecided || verdict !== (this.#trainedVerdicts.get(id) ?? '');
    };
    return this.#unlabeledIds.filter(isPending).length;
  }

  #getReserveSize(): number {
    return computeReserveSize(this.#verdictTimes, this.#roundMs);
  }
}
