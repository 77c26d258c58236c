import type { Entry, SessionView } from '../protocol.ts';

/** Sends the requests of one tab, and holds the latest state that the server has confirmed. */
export class Connection {
  view?: SessionView;
  /** Every queried row by its id, in query order. */
  readonly entries = new Map<string, Entry>();
  isConnected = true;

  /** Resolves to the JSON body, or undefined if there is none. A request with a `body` is a POST. */
  async request<Result>(path: string, query: object, body?: object): Promise<Result | undefined> {
    const url = `${path}?${new URLSearchParams({ ...query })}`;
    const response = await fetch(url, body && { method: 'POST', body: JSON.stringify(body), keepalive: true }).catch(
      () => undefined,
    );
    // A server restarted on the same port has a different token.
    this.isConnected = response !== undefined && response.status !== 403;
    if (!response) throw new Error('halflit did not answer');
    if (!response.ok) throw new Error(await response.text());
    return response.status === 204 ? undefined : response.json();
  }

  /** Sends a request whose response is a view, and applies that view unless a newer one has arrived. */
  async requestView(path: string, body?: object): Promise<void> {
    const view = await this.request<SessionView>(path, { after: this.view?.version ?? -1 }, body);
    if (!view || view.version <= (this.view?.version ?? -1)) return;
    this.view = view;
    for (const entry of view.changedEntries) this.entries.set(entry.id, entry);
  }

  /** A failure shows in `isConnected`. */
  refreshView(): Promise<void> {
    return this.requestView('view').catch(() => {});
  }
}
