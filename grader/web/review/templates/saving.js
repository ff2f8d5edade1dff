// Saves the dialog's forms, one CSV row at a time, and undoes saves.

const MAX_UNDO_STEPS = 200;
const HTTP_CONFLICT = 409;
const ADJUSTMENTS = "adjustments.csv";
const RUBRIC = "rubric.csv";

let shownItem = null; // The server's data for the student or group in the dialog.
let shownForms = [];
let knownVersion = data.version; // The server's version when this page last saved or loaded an item.
let knownClassWork = null; // The same for the work of the whole class.
// Each step has the `changes` that it made, each as {file, old, row}, and the `address` of its student or group.
const undoStack = JSON.parse(sessionStorage.getItem("undoable") ?? "[]");

function showMessage(text, isError = false) {
  for (const each of document.querySelectorAll(".status")) {
    each.textContent = text;
    each.classList.toggle("bad", isError);
  }
  byId("discard").hidden = !(isError && shownForms.some(isDirty));
}

// Return the ids of the work and the notices on the page. A row is about those, even if a batch has brought more since.
const tokensOnPage = () => (shownItem.members?.map((row) => row.work) ?? []).concat(shownItem.row.work, shownItem.notices);

// Replace one row of a CSV file, and return the change as it was made. Either row may be null.
async function sendChange(file, old, typed, work) {
  const response = await askServer("change", { file, old, new: typed, work });
  [knownVersion, knownClassWork] = [response.version, response.classWork];
  return { file, old, row: response.row };
}

// Store the undo history so that it survives a reload, and enable or disable the Undo buttons.
function storeUndoStack() {
  sessionStorage.setItem("undoable", JSON.stringify(undoStack.slice(-MAX_UNDO_STEPS)));
  for (const each of document.querySelectorAll(".undo")) each.disabled = !undoStack.length;
}

function noteSaved(changes) {
  undoStack.push({ changes, address: dialog.open ? shownItem.address : "" });
  storeUndoStack();
  showMessage(`Saved in ${changes.at(-1).file}${dialog.open ? `: ${byId("who").textContent}` : ""}.`);
}

const isNumber = (text) => /^[-+−]?\d*[.,]?\d+$/.test(text.trim());
const valueOf = (input) => (input.type === "checkbox" && !input.checked ? "" : input.value.trim());
const typedValues = (form) => Object.fromEntries(form.inputs.map((input) => [input.name, valueOf(input)]));
const hasText = (form) => form.inputs.some((input) => input.matches("textarea, input:not([type=checkbox])") && valueOf(input));

// Return whether a form has changes to save. A choice of criterion or line alone is nothing to save.
function isDirty(form) {
  const hasChanged = Object.entries(typedValues(form)).some(([name, text]) => text !== form.values[name]);
  return hasChanged && (Boolean(form.row) || hasText(form));
}

// Write a form's row, or remove it if `values` is null.
async function writeRow(form, values) {
  const typed = values && { ...values, marker: data.marker || (values.marker ?? "") };
  const change = await sendChange(form.file, form.row, typed, tokensOnPage());
  form.row = change.row;
  noteSaved([change]);
}

// Save a remark that has just been typed. It becomes an item of the rubric, which its row then gives.
async function writeNewItem(form, values) {
  const { criterion, points, comment } = values;
  const item = { item: "new", exercise: "", criterion, points, comment };
  const row = { ...values, criterion: "", points: "", comment: "", marker: data.marker };
  const response = await askServer("new-item", { item, row, work: tokensOnPage() });
  [knownVersion, knownClassWork] = [response.version, response.classWork];
  Object.assign(form, { kind: "item", row: response.row, item_row: response.item });
  const newItem = response.isNew ? [{ file: RUBRIC, old: null, row: response.item }] : [];
  noteSaved([...newItem, { file: ADJUSTMENTS, old: null, row: response.row }]);
}

// Save the form of an item that has been given. Its points and comment are the rubric's, and its line is the row's own.
async function writeItem(form, typed) {
  if (!hasText(form)) return writeRow(form, null);
  const { line = form.values.line, ...ofItem } = typed;
  if (Object.entries(ofItem).some(([name, text]) => text !== form.values[name])) {
    const change = await sendChange(RUBRIC, form.item_row, { ...form.item_row, ...ofItem });
    form.item_row = change.row;
    noteSaved([change]);
  }
  if (line !== form.values.line) await writeRow(form, { ...form.row, line });
}

function writeForm(form, typed) {
  const values = { ...form.values, ...typed };
  if (form.kind === "item" && form.row) return writeItem(form, typed);
  const isNewRemark = ["new", "item"].includes(form.kind);
  if (isNewRemark && (values.comment || values.criterion)) return writeNewItem(form, values);
  if (isNewRemark) Object.assign(form, { kind: "remark", values: { ...form.values, item: "" } }); // Bare points make no item.
  return writeRow(form, hasText(form) ? { ...form.values, ...typed } : null);
}

// Save a form if it has changed, and return whether it had. Emptying all of its inputs removes its row.
async function saveForm(form) {
  if (!isDirty(form)) return false;
  const [first, second] = form.inputs;
  if (form.kind === "new" && !first.value && isNumber(second.value)) [first.value, second.value] = [second.value, ""];
  const typed = typedValues(form);
  const texts = Object.values(typed);
  const kind = form.kind;
  if (kind === "override" && hasText(form) && !texts.every(Boolean))
    throw new Error("Not saved yet: an override needs a score and a reason.");
  try {
    await writeForm(form, typed);
  } catch (error) {
    form.kind = kind;
    form.inputs[0].ariaInvalid = "true";
    if (error.status !== HTTP_CONFLICT) {
      const withoutFileAndLine = error.message.replace(/^.*?\.csv:\d+: /, "");
      throw new Error(`Not saved: ${withoutFileAndLine}`);
    }
    await showItem();
    throw new Error(`Not saved, because this was changed elsewhere meanwhile. You had typed: ${texts.join(" ").trim()}`);
  }
  form.inputs[0].ariaInvalid = null;
  Object.assign(form.values, typed);
  return true;
}

async function saveAllForms() {
  for (const form of shownForms) await saveForm(form);
}

async function undo() {
  await saveAllForms().catch(() => {}); // An invalid input must not prevent undoing.
  const last = undoStack.pop();
  storeUndoStack();
  if (!last) return;
  for (const { file, old, row } of last.changes.toReversed()) await sendChange(file, row, old);
  if (last.address) history.replaceState(history.state, "", last.address);
  isAlone = null;
  await showItem();
  showMessage(`Undone in ${last.changes.at(-1).file}.`);
}

async function toggleSeen() {
  const form = shownItem.forms.find((each) => each.kind === "seen");
  if (!form) return;
  await saveAllForms();
  await writeRow(form, form.is_ticked ? null : form.values);
  await showItem({ keepsFiles: true });
}
