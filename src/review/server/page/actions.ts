import type { Store } from './store.ts';

/** A command that is bound to a button and optionally to a key. */
export interface Action {
  label: string;
  key?: string;
  kind: 'hit' | 'miss' | 'plain' | 'link';
  isEnabled: boolean;
  /** Whether it gives the verdict that the row already has. */
  isCurrent?: boolean;
  /** Such an action is subject to the input guard. */
  changesVerdict?: boolean;
  run(): unknown;
}

export function listVerdictActions(store: Store): Action[] {
  const { view, card, entry, connection } = store;
  const createAction = (label: string, key: string | undefined, kind: Action['kind'], verdict?: string): Action => ({
    label,
    key,
    kind,
    isEnabled: connection.isConnected && card !== undefined && verdict !== undefined && !store.hasExternalChange,
    isCurrent: verdict !== undefined && verdict === entry?.verdict,
    changesVerdict: true,
    run: () => store.submitVerdict(verdict as string),
  });
  const classes = view && view.classes.length > 1 ? view.classes : [];
  const topClass = classes.find(({ verdict }) => verdict === card?.topClassVerdict);
  const getDigitKey = (index: number): string | undefined => (index < 9 ? `${index + 1}` : undefined);
  return [
    createAction(topClass ? `Yes, ${topClass.name}` : 'Yes', 'y', 'hit', card?.topClassVerdict),
    createAction('No', 'n', 'miss', 'no'),
    createAction('Unsure', 'u', 'plain', 'unsure'),
    {
      label: 'Undo',
      key: 'z',
      kind: 'plain',
      isEnabled: connection.isConnected && store.listRecentChanges(1).length > 0,
      changesVerdict: true,
      run: () => store.undo(),
    },
    ...classes.map(({ name, verdict }, index) => createAction(name, getDigitKey(index), 'plain', verdict)),
  ];
}

/** The actions that change no verdict, and the one that clears the current row's. */
export function createRowActions(store: Store): Record<'previous' | 'next' | 'unlock' | 'reopen', Action> {
  const { connection, entry, hasExternalChange } = store;
  const hasLeftInput = entry !== undefined && entry.row === undefined;
  const previousId = store.findPreviousId();
  return {
    previous: {
      label: 'Previous',
      key: 'k',
      kind: 'link',
      isEnabled: connection.isConnected && previousId !== undefined,
      run: () => store.openRow(previousId as string),
    },
    next: {
      label: store.returnsToList ? 'Back to the list' : 'Continue',
      key: 'j',
      kind: 'link',
      isEnabled: Boolean(entry?.verdict) || hasExternalChange || hasLeftInput || store.returnsToList,
      run: () => store.continueReview(),
    },
    unlock: { label: 'Change it', kind: 'link', isEnabled: true, run: () => store.acknowledgeExternalChange() },
    reopen: {
      label: 'Clear it',
      kind: 'link',
      isEnabled: connection.isConnected,
      changesVerdict: true,
      run: () => store.submitVerdict(''),
    },
  };
}

export function createDialogActions(store: Store): Record<'verdicts' | 'results', Action> {
  const base = { kind: 'link', isEnabled: store.view !== undefined } as const;
  return {
    verdicts: { ...base, label: 'Verdicts', key: 'v', run: () => store.setDialog('verdicts') },
    results: { ...base, label: 'Results', key: 'r', run: () => store.setDialog('results') },
  };
}

export function listKeyActions(store: Store): Action[] {
  const editNote: Action = {
    label: 'Note',
    key: 'm',
    kind: 'link',
    isEnabled: store.card !== undefined,
    run: () => document.getElementById('note')?.focus(),
  };
  const others = [createRowActions(store), createDialogActions(store)].flatMap((actions) => Object.values(actions));
  return [...listVerdictActions(store), ...others, editNote];
}

/** Runs `action` for `event`, unless it is disabled or would change a verdict too soon after the row has changed. */
export function runAction(store: Store, action: Action, event: Event): void {
  if (!action.isEnabled || (action.changesVerdict && store.loadingId)) return;
  if (action.changesVerdict && !store.guard.acceptInput(event.timeStamp)) store.onChange();
  else action.run();
}
