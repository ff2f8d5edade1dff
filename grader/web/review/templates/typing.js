// Does what the browser would have done with a key, for keys that had to wait (see keys.js).

function moveFocus(offset) {
  const all = [...dialog.querySelectorAll("a, button, input, select, summary, textarea, #code")];
  const stops = all.filter((each) => each.tabIndex >= 0 && !each.disabled && each.checkVisibility());
  const next = stops[stops.indexOf(document.activeElement) + offset];
  next?.focus();
  if (next?.matches("input")) next.select();
  return Boolean(next);
}

function imitateInList(list, key) {
  const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[key];
  if (step) list.selectedIndex = Math.min(Math.max(list.selectedIndex + step, 0), list.length - 1);
  else if (key.length === 1) {
    // A list takes typed letters as the start of an option's name.
    list.dataset.typed = (list.dataset.typed ?? "") + key.toLowerCase();
    const options = [...list.options].filter((each) => each.text.toLowerCase().startsWith(list.dataset.typed));
    const option = (list.dataset.typed.length === 1 && options.find((each) => !each.selected)) || options[0];
    if (!option) return false;
    list.value = option.value;
  } else return false;
  return true;
}

// Return where a key would move the caret in a text, or undefined if it is not such a key.
function caretAfter({ value, selectionStart: start, selectionEnd: end }, key, byWord) {
  const left = byWord ? value.slice(0, start).search(/\S*\s*$/) : start - (start === end);
  const right = byWord ? end + value.slice(end).match(/^\s*\S*/)[0].length : end + (start === end);
  const lineStart = value.slice(0, start).lastIndexOf("\n") + 1;
  const lineEnd = `${value}\n`.indexOf("\n", end);
  return { ArrowLeft: left, Backspace: left, ArrowRight: right, Delete: right, Home: lineStart, End: lineEnd }[key];
}

function imitateInText(input, { key, ctrlKey, shiftKey }) {
  const { selectionStart: start, selectionEnd: end } = input;
  const caret = caretAfter(input, key, ctrlKey);
  const extend = () => input.setSelectionRange(Math.max(Math.min(start, caret), 0), Math.max(end, caret));
  if (key === "Backspace" || key === "Delete") {
    if (ctrlKey && start === end) extend();
    document.execCommand(key === "Delete" ? "forwardDelete" : "delete");
  } else if (caret !== undefined) {
    if (shiftKey) extend();
    else input.setSelectionRange(Math.max(caret, 0), Math.max(caret, 0));
  } else if (ctrlKey) input.select(); // Only Ctrl+A is left.
  else if (key === "Enter") document.execCommand("insertLineBreak");
  else return [...key].length === 1 && document.execCommand("insertText", false, key);
  return true;
}

// Apply a key to the element that has the focus. Return false if that cannot be done.
function imitate(pressed) {
  const target = document.activeElement;
  if (pressed.altKey) return false;
  if (pressed.key === "Tab") return moveFocus(pressed.shiftKey ? -1 : 1);
  if (target.matches("select")) return imitateInList(target, pressed.key);
  if (target.matches(":read-write")) return imitateInText(target, pressed);
  const isClick = pressed.key === " " || (pressed.key === "Enter" && target.matches("button, summary"));
  if (isClick) target.click();
  return isClick;
}
