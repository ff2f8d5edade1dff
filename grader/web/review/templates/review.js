// The marking dialog of `grade review`. It shows forms for a student or a group, and saves each change at once.
// Each form edits one row of a CSV file. forms.py builds the forms, and pages.py answers the requests.
// This script runs after those of the class page (table.js and details.js), and uses their functions.

// The inputs of each kind of form: the CSV column, and the CSS class.
const FORM_FIELDS = {
  criterion: [["points", "short"], ["comment", "wide"]],
  remark: [["points", "short"], ["comment", "wide"]],
  override: [["score", "short"], ["reason", "wide"]],
  extension: [["until", "wide"]],
  match: [["gradebook_id", "wide"]],
};
const PLACEHOLDERS = {
  points: "+ or −",
  comment: "Comment for the student",
  reason: "Reason, for you alone",
  until: "2026-03-06 12:00, or 2 days",
  gradebook_id: "Whose work this is, in the gradebook",
};
const FORM_TITLES = { remark: "Further", override: "Override", extension: "Extension", match: "Match" };
const POLL_MS = 1000;
const MAX_UNDO_STEPS = 200;
const MAX_REUSABLE_SHOWN = 6;
const HTTP_CONFLICT = 409;

let shownItem = null; // The server's data for the student or group in the dialog.
let shownForms = [];
let memberIndex = 0; // Whose code is shown, if the dialog is for a group.
let markingQueue = { name: "", addresses: [] }; // The items that Next and Previous step through.
let knownVersion = data.version; // The server's version when this page last saved or loaded an item.
let drawnAlerts = null;
const undoStack = JSON.parse(sessionStorage.getItem("undoable") ?? "[]");

function showMessage(text, isError = false) {
  for (const each of document.querySelectorAll(".status")) {
    each.textContent = text;
    each.classList.toggle("bad", isError);
  }
}

// Saving and undoing.

// Replace one row of a CSV file, and return the new row as it was written. Either row may be null.
async function sendChange(file, oldRow, newRow, work) {
  const response = await askServer("change", { file, old: oldRow, new: newRow, work });
  knownVersion = response.version;
  return response.row;
}

// Store the undo history so that it survives a reload, and enable or disable the Undo buttons.
function storeUndoStack() {
  sessionStorage.setItem("undoable", JSON.stringify(undoStack.slice(-MAX_UNDO_STEPS)));
  for (const each of document.querySelectorAll(".undo")) each.disabled = !undoStack.length;
}

const typedValues = (form) => Object.fromEntries(form.inputs.map((input) => [input.name, input.value.trim()]));
const isDirty = (form) => Object.entries(typedValues(form)).some(([name, text]) => text !== form.values[name]);
const lastRemark = (forms) => forms.findLast((each) => each.kind === "remark");

// Write a form's row, or remove it if `values` is null.
async function writeRow(form, values) {
  const old = form.row;
  // Say which work the page shows. The row applies to that work, even if a batch has brought newer work since.
  const work = (shownItem.members ?? [shownItem.row]).map((row) => row.work);
  form.row = await sendChange(form.file, old, values, work);
  undoStack.push({ file: form.file, old, row: form.row, address: shownItem.address });
  storeUndoStack();
  showMessage(`Saved in ${form.file}: ${byId("who").textContent}.`);
}

// Save a form if it has changed. Emptying all of its inputs removes its row.
async function saveForm(form) {
  if (!isDirty(form)) return;
  const typed = typedValues(form);
  const texts = Object.values(typed);
  const hasText = texts.some(Boolean);
  if (form.kind === "override" && hasText && !texts.every(Boolean))
    throw new Error("Not saved yet: an override needs a score and a reason.");
  try {
    await writeRow(form, hasText ? { ...form.values, ...typed } : null);
  } catch (error) {
    form.inputs[0].ariaInvalid = "true";
    if (error.status !== HTTP_CONFLICT) {
      const withoutFileAndLine = error.message.replace(/^.*?\.csv:\d+: /, "");
      throw new Error(`Not saved: ${withoutFileAndLine}`);
    }
    await showItem();
    throw new Error(`Not saved, because this was changed elsewhere meanwhile. You had typed: ${texts.join(" ")}`);
  }
  form.inputs[0].ariaInvalid = null;
  Object.assign(form.values, typed);
}

async function saveAndUpdateScore(form) {
  await saveForm(form);
  await updateScore();
}

async function saveAllForms() {
  for (const form of shownForms) await saveForm(form);
}

async function undo() {
  await saveAllForms().catch(() => {}); // An invalid input must not prevent undoing.
  const last = undoStack.pop();
  storeUndoStack();
  if (!last) return;
  await sendChange(last.file, last.row, last.old);
  history.replaceState(null, "", last.address);
  await showItem();
  showMessage(`Undone in ${last.file}.`);
}

async function toggleSeen() {
  const form = shownItem.forms.find((each) => each.kind === "seen");
  if (!form) return;
  await saveAllForms();
  await writeRow(form, form.is_ticked ? null : form.values);
  await showItem();
}

// Drawing the dialog.

function formTitle(form) {
  if (form.kind === "criterion") return `${form.values.criterion}, of ${form.out_of}`;
  return form.shared_with ? `${FORM_TITLES[form.kind]} for all of ${form.shared_with}` : FORM_TITLES[form.kind];
}

function placeholderFor(form, name) {
  if (name === "score") return `of ${form.out_of}`;
  if (name === "points") return form.inherited ?? PLACEHOLDERS.points;
  return PLACEHOLDERS[name];
}

function drawInput(form, name, className) {
  const properties = {
    name,
    className,
    value: form.values[name],
    placeholder: placeholderFor(form, name),
    ariaLabel: `${formTitle(form)}: ${name}`,
    autocomplete: "off",
  };
  const input = name === "comment" ? element("textarea", [], { ...properties, rows: 1 }) : element("input", [], properties);
  if (name === "gradebook_id") input.setAttribute("list", "people");
  input.onchange = () => enqueue(async () => {
    if (shownForms.includes(form)) await saveAndUpdateScore(form);
  });
  input.oninput = input.onfocus = () => drawReusableComments(form);
  // The browser may change the text, such as its line breaks. That must not count as an edit.
  form.values[name] = input.value.trim();
  return input;
}

function drawForm(form) {
  form.inputs = FORM_FIELDS[form.kind].map(([name, className]) => drawInput(form, name, className));
  const offers = (form.earlier ?? []).map((earlier) => drawEarlierPoints(form, earlier));
  return element("div", [element("b", formTitle(form)), ...form.inputs, ...offers], { className: "form" });
}

// Return a button that offers the points which a group or a mistake got before this work arrived.
// Those points count for this work only if the teacher presses it.
function drawEarlierPoints(form, [source, points, comment]) {
  const onclick = () => {
    const [pointsInput, commentInput] = form.inputs;
    pointsInput.value = points;
    commentInput.value ||= comment;
    for (const each of pointsInput.parentNode.querySelectorAll(".earlier")) each.remove();
    pointsInput.focus();
    enqueue(() => saveAndUpdateScore(form));
  };
  const text = `Take ${points} of ${form.out_of}, as given to ${source}${comment ? `: ${comment}` : ""}`;
  return element("button", text, { className: "earlier", onclick, tabIndex: -1 });
}

function takeEarlierPoints() {
  for (const form of byId("forms").children) form.querySelector(".earlier")?.click();
}

// List the earlier comments that contain every word typed so far in this form's comment.
function drawReusableComments(form) {
  const commentInput = form.inputs[1];
  if (commentInput?.name !== "comment") return;
  const words = plain(commentInput.value).split(/\s+/);
  const fits = ([criterion, , text]) =>
    (!criterion || criterion === form.values.criterion) &&
    text !== commentInput.value &&
    words.every((word) => plain(text).includes(word));
  const drawLine = (earlier) => {
    const label = earlier.filter(Boolean).join(" ");
    return element("li", element("button", label, { onclick: () => reuseComment(form, earlier), tabIndex: -1 }));
  };
  byId("reuse").replaceChildren(...shownItem.reuse.filter(fits).slice(0, MAX_REUSABLE_SHOWN).map(drawLine));
}

// Copy an earlier comment and its points into this form, or into a new remark if its criterion is not this form's.
function reuseComment(form, [criterion, points, text]) {
  const [pointsInput, commentInput] = form.inputs;
  const isForThisForm = criterion === form.values.criterion;
  const target = isForThisForm ? form : lastRemark(shownForms);
  if (!isForThisForm) commentInput.value = form.values.comment; // Remove the words that were typed to search.
  if (points) target.inputs[0].value = points;
  target.inputs[1].value = text;
  enqueue(() => saveAndUpdateScore(target));
  (isForThisForm ? commentInput : pointsInput).focus();
}

// Fetch the data for the student or group that the page's address names.
async function fetchItem() {
  const rows = wantedRows();
  const members = wanted().has("group") ? rows : null;
  const row = rows[memberIndex % rows.length];
  const query = new URLSearchParams({ student: row.id, exercise: row.exercise });
  if (members) query.set("group", row.group);
  const item = await askServer(`item?${query}`);
  item.row.name ||= item.row.id;
  knownVersion = item.version;
  return Object.assign(item, { members, address: location.hash });
}

// Show the new score after a save. The forms are not redrawn, because the teacher may be typing in one.
async function updateScore() {
  if (!dialog.open || shownItem.address !== location.hash) return;
  const item = await fetchItem();
  shownItem.reuse = item.reuse;
  drawFacts(item.row, item.members);
  drawFindings(item.findings, item.members);
  // If the last remark has been filled in, add a blank one.
  const last = lastRemark(shownForms);
  if (!last.row) return;
  const blank = lastRemark(item.forms);
  shownForms.push(blank);
  last.inputs[0].parentNode.after(drawForm(blank));
}

function drawForms(item) {
  shownForms = item.forms.filter((each) => each.kind in FORM_FIELDS);
  const mainForms = shownForms.filter((form) => form.file === "adjustments.csv");
  const otherForms = shownForms.filter((form) => !mainForms.includes(form));
  byId("forms").replaceChildren(...mainForms.map(drawForm));
  const seen = item.forms.find((each) => each.kind === "seen");
  if (seen) {
    const box = element("input", [], { type: "checkbox", checked: seen.is_ticked, onchange: () => enqueue(toggleSeen) });
    byId("forms").append(element("label", [box, " Seen, with nothing to add"]));
  }
  byId("more-forms").replaceChildren(...otherForms.map(drawForm));
  byId("decisions").hidden = Boolean(item.members);
  byId("decisions").open = markingQueue.name === "attention" || otherForms.some((form) => form.row);
}

function drawSimilarWork(similar) {
  const links = similar.flatMap(([number, name, score]) => [element("a", `${name} (${score})`, { href: `similar/${number}` }), " "]);
  byId("alike").replaceChildren(...(links.length ? ["Similar to: ", ...links] : []));
}

// Open the dialog for the student or group that the page's address names, or close it if there is none.
async function showItem() {
  if (!wantedRows().length) return dialog.close();
  const item = await fetchItem();
  shownItem = item;
  drawFacts(item.row, item.members);
  drawCode(item.code, item.row.suspect);
  drawFindings(item.findings, item.members);
  drawForms(item);
  byId("inherited").replaceChildren(...item.inherited.map((text) => element("li", text)));
  drawSimilarWork(item.similar);
  byId("member").hidden = !(item.members?.length > 1);
  if (placeInQueue() < 0) chooseQueue(item.members ? "groups" : "students");
  byId("place").textContent = `${placeInQueue() + 1} of ${markingQueue.addresses.length}`;
  openDialog();
  const firstInput = shownForms[0].inputs[0];
  firstInput.focus({ preventScroll: true });
  firstInput.select();
  drawReusableComments(shownForms[0]);
}

// Moving between students and groups.

const placeInQueue = () => markingQueue.addresses.indexOf(location.hash);

// The server lists each queue except "students", which follows the table's current search and order.
function chooseQueue(name) {
  markingQueue = { name, addresses: data.queues[name] ?? foundRows().map((row) => row.address) };
}

// Save the forms, and then show the item at this address. Without an address, close the dialog.
async function goTo(address) {
  await saveAllForms();
  if (!address) return dialog.close();
  memberIndex = 0;
  if (dialog.open) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  await showItem();
}

function moveInQueue(offset) {
  enqueue(async () => {
    if (dialog.open) await goTo(markingQueue.addresses[placeInQueue() + offset]);
  });
}

function showNextMember() {
  enqueue(async () => {
    await saveAllForms();
    memberIndex++;
    await showItem();
  });
}

// Noticing changes that were made elsewhere: in another tab, in a spreadsheet, or by a batch.

// Return a button that tells the server what to do about edits which another program has overwritten.
function lostEditsButton(text, path) {
  const choose = async () => {
    await askServer(path, {});
    if (dialog.open) await showItem();
    await checkForChanges();
  };
  return element("button", text, { onclick: () => enqueue(choose) });
}

function drawAlerts({ error, lost }) {
  const key = JSON.stringify([error, lost]);
  if (key === drawnAlerts) return;
  drawnAlerts = key;
  for (const alerts of document.querySelectorAll(".alerts")) {
    alerts.replaceChildren();
    if (error) alerts.append(element("p", error));
    if (!lost.length) continue;
    alerts.append(
      "These edits have been undone elsewhere, perhaps by a spreadsheet. Their marks are held until you choose:",
      element("ul", lost.map((text) => element("li", text))),
      lostEditsButton("Put them back", "restore-edits"),
      lostEditsButton("Leave them out", "drop-edits"),
    );
  }
}

// Return a text that is equal for two lists of forms if they have the same saved rows, in any order.
function savedRowsKey(forms) {
  const rows = forms.filter((each) => each.row).map((each) => Object.entries(each.row).sort());
  return JSON.stringify(rows.sort());
}

async function checkForChanges() {
  const state = await askServer("state").catch(() => null);
  drawAlerts(state ?? { error: NOT_RUNNING, lost: [] });
  if (!state) return;
  byId("outputs").textContent = state.isUpToDate ? "All files are up to date." : "The other files are being updated.";
  // The address still names a student for a moment after the dialog closes. A reload then would open it again.
  const canReload = !dialog.open && !wantedRows().length && document.activeElement !== byId("filter");
  if (canReload && state.version !== data.version) location.reload();
  if (!dialog.open || state.version === knownVersion || shownForms.some(isDirty)) return;

  const item = await fetchItem();
  if (shownForms.some(isDirty)) return; // The teacher began to type during the request.
  const hasNewWork = item.row.work !== shownItem.row.work;
  const formsOnPage = [...new Set([...shownItem.forms, ...shownForms])];
  const hasOtherRows = savedRowsKey(item.forms) !== savedRowsKey(formsOnPage);
  if (hasNewWork) showMessage("New work has come for this student. It is shown now.");
  if (hasNewWork || hasOtherRows) await showItem();
  else drawFacts(item.row, item.members);
}

// The keyboard and the buttons.

const ALT_SHORTCUTS = {
  ArrowDown: () => moveInQueue(1),
  ArrowUp: () => moveInQueue(-1),
  KeyM: showNextMember,
  KeyZ: () => enqueue(undo),
  KeyS: () => {
    if (dialog.open) enqueue(toggleSeen);
  },
  KeyT: () => {
    if (dialog.open) takeEarlierPoints();
  },
};

// Return the function to run for a key press, or nothing if the key is not a shortcut.
function shortcutFor(event) {
  if (event.ctrlKey || event.metaKey || event.isComposing) return null;
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea");
  const digit = event.code.match(/^Digit(\d)$/)?.[1];
  if (event.altKey) {
    if (digit && dialog.open) return () => byId("reuse").querySelectorAll("button")[digit - 1]?.click();
    return ALT_SHORTCUTS[event.code];
  }
  if (dialog.open && isTyping && event.key === "Enter" && !event.shiftKey) return () => moveInQueue(1);
  if (dialog.open && event.key === "Escape") return () => enqueue(() => goTo(null));
  if (!dialog.open && !isTyping && digit) return () => document.querySelectorAll("[data-queue]")[digit - 1]?.click();
  return null;
}

addEventListener("keydown", (event) => {
  const shortcut = shortcutFor(event);
  if (!shortcut) return;
  event.preventDefault();
  shortcut();
});
for (const button of document.querySelectorAll("[data-queue]")) {
  button.onclick = () => enqueue(() => {
    chooseQueue(button.dataset.queue);
    return goTo(markingQueue.addresses[0]);
  });
}
for (const button of document.querySelectorAll(".undo")) button.onclick = () => enqueue(undo);
byId("next").onclick = () => moveInQueue(1);
byId("previous").onclick = () => moveInQueue(-1);
byId("member").onclick = showNextMember;
dialog.addEventListener("close", () => enqueue(async () => {
  await saveAllForms();
  if (dialog.open) return;
  shownForms = [];
  await checkForChanges();
}));
addEventListener("hashchange", () => enqueue(async () => {
  await saveAllForms();
  memberIndex = 0;
  await showItem();
}));
addEventListener("beforeunload", (event) => {
  if (shownForms.some(isDirty)) event.preventDefault();
});

byId("people").replaceChildren(...data.people.map(([value, label]) => element("option", label, { value })));
storeUndoStack();
enqueue(showItem);
poll(checkForChanges, POLL_MS);
