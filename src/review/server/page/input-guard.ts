/** The shortest time in which a row can be read. The presses of a double press are closer than this. */
export const MIN_READING_MS = 400;
/** A failed save changes the row without the user's action, so they need longer to notice. */
export const ROLLBACK_GUARD_MS = 1_000;

/** Rejects input that was aimed at the previous row. */
export class InputGuard {
  /** Whether input has been rejected since the last `restart`. */
  hasRejected = false;
  #readyTime = 0;

  /** Rejects input for `durationMs` from now. */
  restart(durationMs = MIN_READING_MS): void {
    this.#readyTime = performance.now() + durationMs;
    this.hasRejected = false;
  }

  /** `timeStamp` is the event's, so a press that waited for a busy page is still early. Early input extends the wait. */
  acceptInput(timeStamp: number): boolean {
    if (timeStamp >= this.#readyTime) return true;
    this.#readyTime = Math.max(this.#readyTime, timeStamp + MIN_READING_MS);
    this.hasRejected = true;
    return false;
  }
}
