// The keyboard. Keys that are pressed while the dialog is being redrawn wait, and are then replayed in order.

let runningActions = 0;
let waitingKeys = [];

// Run a task that redraws the dialog. Until it ends, no key can reach the forms that are about to go.
function act(task) {
  runningActions++;
  return enqueue(async () => {
    try {
      await task();
    } catch (error) {
      // These keys were meant for what the task should have shown, so they must not go into these forms.
      const typed = waitingKeys.map(({ key }) => (key.length > 1 ? ` ${key} ` : key)).join("").trim();
      waitingKeys = [];
      throw new Error(typed ? `${error.message} The keys after that were not used: ${typed}` : error.message);
    } finally {
      runningActions--;
      while (waitingKeys.length && !runningActions) replay(waitingKeys.shift());
    }
  });
}

const DIALOG_ALT_KEYS = {
  ArrowDown: () => moveInQueue(1),
  ArrowUp: () => moveInQueue(-1),
};
const FORM_ALT_KEYS = {
  KeyL: startCursor,
  KeyM: showNextMember,
  KeyR: startNewRemark,
  KeyS: () => act(toggleSeen),
  KeyT: takeEarlierPoints,
  KeyU: toggleSuspectLine,
};
const CURSOR_KEYS = {
  ArrowDown: () => moveCursorBy(1),
  ArrowUp: () => moveCursorBy(-1),
  PageDown: () => moveCursorBy(LINES_PER_PAGE),
  PageUp: () => moveCursorBy(-LINES_PER_PAGE),
  End: () => moveCursorBy(Infinity),
  Home: () => moveCursorBy(-Infinity),
  Enter: () => commentOn(cursorLine()),
  Escape: focusFirstInput,
};

function altShortcutFor(code, digit) {
  if (code === "KeyZ") return () => act(undo);
  if (!dialog.open) return null;
  if (code in DIALOG_ALT_KEYS || isAtEnd()) return DIALOG_ALT_KEYS[code];
  if (!digit) return FORM_ALT_KEYS[code];
  return () => {
    if (document.activeElement === byId("code")) commentOn(cursorLine()); // The item goes to that line.
    byId("reuse").querySelectorAll("button")[digit - 1]?.click();
  };
}

// Return the function to run for a key press, or nothing if the key is not a shortcut.
function shortcutFor({ key, code, altKey, shiftKey }) {
  const target = document.activeElement;
  const digit = code.match(/^Digit(\d)$/)?.[1];
  if (altKey) return altShortcutFor(code, digit);
  const isInField = target.matches("input, textarea, select");
  if (!dialog.open) return digit && !isInField && (() => document.querySelectorAll("[data-queue]")[digit - 1]?.click());
  if (target === byId("code")) return CURSOR_KEYS[key];
  const isEnter = key === "Enter" && isInField && !shiftKey;
  const form = formWithFocus();
  if (isOnLine(form) && (isEnter || key === "Escape")) return () => finishLineComment(form);
  if (isEnter) return () => moveInQueue(1);
  return key === "Escape" && (() => act(() => goTo(null)));
}

function moveFocus(offset) {
  const all = [...dialog.querySelectorAll("a, button, input, select, summary, textarea, #code")];
  const stops = all.filter((each) => each.tabIndex >= 0 && !each.disabled && each.checkVisibility());
  const next = stops[stops.indexOf(document.activeElement) + offset];
  next?.focus();
  if (next?.matches("input")) next.select();
}

// Choose the option that starts with a typed letter, as a list does.
function chooseOption(list, letter) {
  const option = [...list.options].find((each) => each.text.toLowerCase().startsWith(letter.toLowerCase()) && !each.selected);
  if (option) list.value = option.value;
}

// Do what the browser would have done with a key that had to wait.
function replay(pressed) {
  const shortcut = shortcutFor(pressed);
  const { key, shiftKey } = pressed;
  const target = document.activeElement;
  const isCharacter = [...key].length === 1;
  if (shortcut) shortcut();
  else if (key === "Tab") moveFocus(shiftKey ? -1 : 1);
  else if (key === " " && target.matches("[type=checkbox]")) target.click();
  else if (isCharacter && target.matches("select")) chooseOption(target, key);
  else if (key === "Backspace") document.execCommand("delete");
  else if (key === "Enter") document.execCommand("insertLineBreak");
  else if (isCharacter) document.execCommand("insertText", false, key);
}

addEventListener("keydown", (event) => {
  const isAltGr = event.getModifierState("AltGraph"); // Windows reports it as Ctrl and Alt.
  if ((event.ctrlKey && !isAltGr) || event.metaKey || event.isComposing) return;
  const pressed = { key: event.key, code: event.code, shiftKey: event.shiftKey, altKey: event.altKey && !isAltGr };
  if (runningActions && !/^(Shift|Alt|AltGraph|Control|CapsLock|F\d+)$/.test(event.key)) {
    event.preventDefault();
    waitingKeys.push(pressed);
  } else if (shortcutFor(pressed)) {
    event.preventDefault();
    replay(pressed);
  }
});

// Text that is pasted, or that comes from an input method, waits with the keys.
addEventListener("beforeinput", (event) => {
  if (!runningActions || !event.data || !event.cancelable) return;
  event.preventDefault();
  waitingKeys.push(...[...event.data].map((key) => ({ key, code: "" })));
});
