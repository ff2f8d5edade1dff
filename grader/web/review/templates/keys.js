// The keyboard. Keys that are pressed while the dialog is being redrawn wait, and are then replayed in order.

const EDITING_KEYS = /^(a|Backspace|Delete|ArrowLeft|ArrowRight|Home|End)$/; // Those that also wait with Ctrl.

let runningActions = 0;
let waitingKeys = [];

// Drop the keys that are waiting, and return a sentence that lists them, or "" if there are none.
function dropWaitingKeys() {
  const name = ({ key, ctrlKey, altKey }) => (key.length > 1 || ctrlKey || altKey ? ` ${ctrlKey ? "Ctrl+" : ""}${altKey ? "Alt+" : ""}${key} ` : key);
  const typed = waitingKeys.map(name).join("").replace(/ +/g, " ").trim();
  waitingKeys = [];
  return typed && `These keys were not used: ${typed}`;
}

// Run a task that redraws the dialog. Until it ends, no key can reach the forms that are about to go.
function act(task) {
  runningActions++;
  return enqueue(async () => {
    try {
      await task();
    } catch (error) {
      // The keys were meant for what the task should have shown, so they must not go into these forms.
      throw new Error(`${error.message} ${dropWaitingKeys()}`.trim());
    } finally {
      runningActions--;
      replayWaitingKeys();
    }
  });
}

function replayWaitingKeys() {
  while (waitingKeys.length && !runningActions) {
    const pressed = waitingKeys.shift();
    const shortcut = shortcutFor(pressed);
    if (shortcut) shortcut();
    else if (dialog.open && !isAtEnd() && !imitate(pressed)) {
      waitingKeys.unshift(pressed); // The later keys may depend on this one, so none of them is used.
      showMessage(dropWaitingKeys(), true);
    }
  }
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
function shortcutFor({ key, code, altKey, ctrlKey, shiftKey }) {
  if (ctrlKey) return null;
  const target = document.activeElement;
  const digit = code.match(/^Digit(\d)$/)?.[1];
  if (altKey) return altShortcutFor(code, digit);
  const isInField = target.matches("input, textarea, select");
  if (!dialog.open) return digit && !isInField && (() => document.querySelectorAll("[data-queue]")[digit - 1]?.click());
  if (target === byId("code")) return CURSOR_KEYS[key];
  const isEnter = key === "Enter" && isInField && !shiftKey;
  const form = formWithFocus();
  if (form?.kind === "new" && !shiftKey) {
    const inRemark = keyInNewRemark(form, key);
    if (inRemark) return inRemark;
  }
  if (isOnLine(form) && (isEnter || key === "Escape")) return () => finishLineComment(form);
  if (isEnter) return () => moveInQueue(1);
  return key === "Escape" && (() => act(() => goTo(null)));
}

addEventListener("keydown", (event) => {
  const isAltGr = event.getModifierState("AltGraph"); // Windows reports it as Ctrl and Alt.
  const { key, code, shiftKey } = event;
  const pressed = { key, code, shiftKey, altKey: event.altKey && !isAltGr, ctrlKey: (event.ctrlKey && !isAltGr) || event.metaKey };
  const isForTheBrowser = pressed.ctrlKey ? !EDITING_KEYS.test(key) : /^(Shift|Alt|AltGraph|CapsLock|Dead|F\d+)$/.test(key);
  if (event.isComposing || isForTheBrowser) return;
  const shortcut = runningActions ? () => waitingKeys.push(pressed) : shortcutFor(pressed);
  if (!shortcut) return;
  event.preventDefault();
  shortcut();
});

// Text that is pasted, or that comes from an input method, waits with the keys.
addEventListener("beforeinput", (event) => {
  if (!runningActions || !event.data || !event.cancelable) return;
  event.preventDefault();
  waitingKeys.push(...[...event.data].map((key) => ({ key, code: "" })));
});
