type KeyEvent = Pick<KeyboardEvent, 'key' | 'code' | 'repeat' | 'altKey' | 'ctrlKey' | 'metaKey' | 'shiftKey'>;

/**
 * The lowercase Latin letter or the digit that `event` stands for, on any layout. Undefined for a key repeat, and for
 * any shortcut of the browser but Ctrl-Z.
 */
export function getShortcutKey({
  key,
  code,
  repeat,
  altKey,
  ctrlKey,
  metaKey,
  shiftKey,
}: KeyEvent): string | undefined {
  // The physical key counts only where the layout has no Latin letter or digit, so Dvorak's and AZERTY's letters hold.
  const physicalLetter = /^[^\p{Script=Latin}\p{Script=Common}]+$/u.test(key) ? /^Key(\w)$/.exec(code)?.[1] : undefined;
  const physicalDigit = shiftKey ? undefined : /^Digit(\d)$/.exec(code)?.[1];
  const shortcut = (/^[a-z\d]$/i.test(key) ? key : (physicalLetter ?? physicalDigit))?.toLowerCase();
  const isBrowserShortcut = altKey || ((ctrlKey || metaKey) && (shortcut !== 'z' || shiftKey));
  return repeat || isBrowserShortcut ? undefined : shortcut;
}
