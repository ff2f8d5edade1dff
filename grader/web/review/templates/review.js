// Marking: a student's or a group's rows as forms, which are saved as they are changed.

const FIELDS = {
  criterion: [["points", "short"], ["comment", "wide"]],
  remark: [["points", "short"], ["comment", "wide"]],
  override: [["score", "short"], ["reason", "wide"]],
  extension: [["until", "wide"]],
  match: [["gradebook_id", "wide"]],
};
const HINTS = {
  points: "+ or −", comment: "Comment for the student", reason: "Reason, for you alone",
  until: "2026-03-06 12:00, or 2 days", gradebook_id: "Whose work this is, in the gradebook",
};
const TITLES = { remark: "Further", override: "Override", extension: "Extension", match: "Match" };
const POLL_MS = 1000;

let shown = null; // The item in the dialog.
let forms = [];
let member = 0;
let queue = { name: "", addresses: [] };
let version = data.version;
const undoable = JSON.parse(sessionStorage.getItem("undoable") ?? "[]");

function say(text, isBad = false) {
  for (const each of document.querySelectorAll(".status")) {
    each.textContent = text;
    each.classList.toggle("bad", isBad);
  }
}

// Saving and undoing.

async function change(file, old, cells, work) {
  const answer = await ask("change", { file, old, new: cells, work });
  version = answer.version;
  return answer.row;
}

function keepUndoable() {
  sessionStorage.setItem("undoable", JSON.stringify(undoable.slice(-200)));
  for (const each of document.querySelectorAll(".undo")) each.disabled = !undoable.length;
}

const typed = (form) => Object.fromEntries(form.inputs.map((input) => [input.name, input.value.trim()]));
const isDirty = (form) => Object.entries(typed(form)).some(([name, text]) => text !== form.values[name]);

async function store(form, values) {
  const old = form.row;
  // The row is about the work on this page, even if a run has brought other work since.
  const work = (shown.members ?? [shown.row]).map((row) => row.work);
  form.row = await change(form.file, old, values, work);
  undoable.push({ file: form.file, old, row: form.row, address: shown.address });
  keepUndoable();
  say(`Saved in ${form.file}: ${byId("who").textContent}.`);
}

async function save(form) {
  if (!isDirty(form)) return;
  const now = typed(form);
  const texts = Object.values(now);
  if (form.kind === "override" && texts.some(Boolean) && !texts.every(Boolean))
    throw new Error("Not saved yet: an override needs a score and a reason.");
  try {
    await store(form, texts.some(Boolean) ? { ...form.values, ...now } : null);
  } catch (error) {
    form.inputs[0].ariaInvalid = "true";
    if (error.status !== 409) throw new Error(`Not saved: ${error.message.replace(/^.*?\.csv:\d+: /, "")}`);
    await show();
    throw new Error(`Not saved, because this was changed elsewhere meanwhile. You had typed: ${texts.join(" ")}`);
  }
  form.inputs[0].ariaInvalid = null;
  Object.assign(form.values, now);
}

async function saveAll() {
  for (const form of forms) await save(form);
}

async function undo() {
  await saveAll().catch(() => {});
  const last = undoable.pop();
  keepUndoable();
  if (!last) return;
  await change(last.file, last.row, last.old);
  history.replaceState(null, "", last.address);
  await show();
  say(`Undone in ${last.file}.`);
}

async function toggleSeen() {
  const form = shown.forms.find((each) => each.kind === "seen");
  if (!form) return;
  await saveAll();
  await store(form, form.is_ticked ? null : form.values);
  await show();
}

// Drawing.

function drawForm(form) {
  const whose = form.shared_with ? ` for all of ${form.shared_with}` : "";
  const title = form.kind === "criterion" ? `${form.values.criterion}, of ${form.out_of}` : TITLES[form.kind] + whose;
  form.inputs = FIELDS[form.kind].map(([name, className]) => {
    const hint = name === "score" ? `of ${form.out_of}` : name === "points" ? (form.inherited ?? HINTS.points) : HINTS[name];
    const properties = { name, className, value: form.values[name], placeholder: hint, ariaLabel: `${title}: ${name}`, autocomplete: "off" };
    const input = element(name === "comment" ? "textarea" : "input", [], name === "comment" ? { ...properties, rows: 1 } : properties);
    if (name === "gradebook_id") input.setAttribute("list", "people");
    input.onchange = () => inTurn(() => forms.includes(form) && save(form).then(followScore));
    input.oninput = input.onfocus = () => drawReuse(form);
    form.values[name] = input.value.trim();
    return input;
  });
  const offers = (form.earlier ?? []).map((earlier) => drawEarlier(form, earlier));
  return element("div", [element("b", title), ...form.inputs, ...offers], { className: "form" });
}

// Points that a group or a mistake got before this work came. They count only if they are taken.
function drawEarlier(form, [source, points, comment]) {
  const onclick = () => {
    [form.inputs[0].value, form.inputs[1].value] = [points, form.inputs[1].value || comment];
    for (const each of form.inputs[0].parentNode.querySelectorAll(".earlier")) each.remove();
    form.inputs[0].focus();
    inTurn(() => save(form).then(followScore));
  };
  const text = `Take ${points} of ${form.out_of}, as given to ${source}${comment ? `: ${comment}` : ""}`;
  return element("button", text, { className: "earlier", onclick, tabIndex: -1 });
}

function takeEarlier() {
  for (const form of byId("forms").children) form.querySelector(".earlier")?.click();
}

// The comments that were given before, and that have the words typed so far.
function drawReuse(form) {
  const [points, comment] = form.inputs;
  if (comment?.name !== "comment") return;
  const words = plain(comment.value).split(/\s+/);
  const fits = ([criterion, , text]) => (!criterion || criterion === form.values.criterion) && text !== comment.value && words.every((word) => plain(text).includes(word));
  const onclick = ([criterion, worth, text]) => () => {
    const isOwn = criterion === form.values.criterion;
    const goal = isOwn ? form : forms.findLast((each) => each.kind === "remark");
    if (!isOwn) comment.value = form.values.comment;
    [goal.inputs[0].value, goal.inputs[1].value] = [worth || goal.inputs[0].value, text];
    inTurn(() => save(goal).then(followScore));
    (isOwn ? comment : points).focus();
  };
  const line = (each) => element("li", element("button", each.filter(Boolean).join(" "), { onclick: onclick(each), tabIndex: -1 }));
  byId("reuse").replaceChildren(...shown.reuse.filter(fits).slice(0, 6).map(line));
}

async function fetchItem() {
  const rows = wantedRows();
  const members = wanted().has("group") ? rows : null;
  const row = rows[member % rows.length];
  const which = new URLSearchParams({ student: row.id, exercise: row.exercise, ...(members && { group: row.group }) });
  const item = await ask(`item?${which}`);
  item.row.name ||= item.row.id;
  version = item.version;
  return Object.assign(item, { members, address: location.hash });
}

// After a save, the score follows, and the forms stay as they are under the teacher's hands.
async function followScore() {
  if (!dialog.open || shown.address !== location.hash) return;
  const item = await fetchItem();
  shown.reuse = item.reuse;
  drawFacts(item.row, item.members);
  drawFindings(item.findings, item.members);
  const last = forms.findLast((each) => each.kind === "remark");
  if (!last.row) return;
  forms.push(item.forms.findLast((each) => each.kind === "remark"));
  last.inputs[0].parentNode.after(drawForm(forms.at(-1)));
}

async function show() {
  if (!wantedRows().length) return dialog.close();
  const item = (shown = await fetchItem());
  forms = item.forms.filter((each) => each.kind in FIELDS);
  const isUsual = (form) => form.file === "adjustments.csv";
  const seen = item.forms.find((each) => each.kind === "seen");
  const box = seen && element("input", [], { type: "checkbox", checked: seen.is_ticked, onchange: () => inTurn(toggleSeen) });
  drawFacts(item.row, item.members);
  drawCode(item.code, item.row.suspect);
  drawFindings(item.findings, item.members);
  byId("forms").replaceChildren(...forms.filter(isUsual).map(drawForm), ...(box ? [element("label", [box, " Seen, with nothing to add"])] : []));
  byId("more-forms").replaceChildren(...forms.filter((form) => !isUsual(form)).map(drawForm));
  byId("decisions").hidden = Boolean(item.members);
  byId("decisions").open = queue.name === "attention" || forms.some((form) => !isUsual(form) && form.row);
  byId("inherited").replaceChildren(...item.inherited.map((text) => element("li", text)));
  const alike = item.similar.flatMap(([number, name, score]) => [element("a", `${name} (${score})`, { href: `similar/${number}` }), " "]);
  byId("alike").replaceChildren(...(alike.length ? ["Similar to: ", ...alike] : []));
  byId("member").hidden = !(item.members?.length > 1);
  if (!queue.addresses.includes(location.hash)) chooseQueue(item.members ? "groups" : "students");
  byId("place").textContent = `${queue.addresses.indexOf(location.hash) + 1} of ${queue.addresses.length}`;
  openDialog();
  forms[0].inputs[0].focus({ preventScroll: true });
  forms[0].inputs[0].select();
  drawReuse(forms[0]);
}

// Moving on.

function chooseQueue(name) {
  queue = { name, addresses: data.queues[name] ?? foundRows().map((row) => row.address) };
}

async function goTo(address) {
  await saveAll();
  if (!address) return dialog.close();
  member = 0;
  history[dialog.open ? "replaceState" : "pushState"](null, "", address);
  await show();
}

const step = (by) => inTurn(() => dialog.open && goTo(queue.addresses[queue.addresses.indexOf(location.hash) + by]));
const nextMember = () => inTurn(() => saveAll().then(() => (member++, show())));

// What has changed elsewhere: in another tab, in a spreadsheet, or by a batch.

function drawAlerts({ fault, lost }) {
  const key = JSON.stringify([fault, lost]);
  if (drawAlerts.key === key) return;
  drawAlerts.key = key;
  const settle = (path) => async () => {
    await ask(path, {});
    if (dialog.open) await show();
    await follow();
  };
  for (const each of document.querySelectorAll(".alerts")) {
    const buttons = [["Put them back", settle("restore-edits")], ["Leave them out", settle("drop-edits")]];
    const heading = "These edits have been undone elsewhere, perhaps by a spreadsheet. Their marks are held until you choose:";
    const gone = [heading, element("ul", lost.map((text) => element("li", text)))];
    gone.push(...buttons.map(([text, task]) => element("button", text, { onclick: () => inTurn(task) })));
    each.replaceChildren(...(fault ? [element("p", fault)] : []), ...(lost.length ? gone : []));
  }
}

async function follow() {
  const state = await ask("state").catch(() => null);
  drawAlerts(state ?? { fault: NOT_RUNNING, lost: [] });
  if (!state) return;
  byId("outputs").textContent = state.isUpToDate ? "All files are up to date." : "The other files are being updated.";
  // The address names a student until a moment after the dialog closes, and a reload would open it again.
  const isAtRest = !dialog.open && !wantedRows().length && document.activeElement !== byId("filter");
  if (isAtRest && state.version !== data.version) location.reload();
  if (!dialog.open || state.version === version || forms.some(isDirty)) return;
  const item = await fetchItem();
  const rows = (some) => JSON.stringify(some.filter((each) => each.row).map((each) => Object.entries(each.row).sort()).sort());
  const hasNewWork = item.row.work !== shown.row.work;
  const hasOtherRows = rows(item.forms) !== rows([...new Set([...shown.forms, ...forms])]);
  if (forms.some(isDirty)) return;
  if (hasNewWork) say("New work has come for this student. It is shown now.");
  if (hasNewWork || hasOtherRows) await show();
  else drawFacts(item.row, item.members);
}

const KEYS = {
  ArrowDown: () => step(1), ArrowUp: () => step(-1), KeyM: nextMember,
  KeyZ: () => inTurn(undo), KeyS: () => dialog.open && inTurn(toggleSeen),
  KeyT: () => dialog.open && takeEarlier(),
};
addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea");
  const digit = event.code.match(/^Digit(\d)$/)?.[1];
  let act = null;
  if (event.ctrlKey || event.metaKey || event.isComposing) return;
  if (event.altKey) act = digit && dialog.open ? () => byId("reuse").querySelectorAll("button")[digit - 1]?.click() : KEYS[event.code];
  else if (dialog.open && isTyping && event.key === "Enter" && !event.shiftKey) act = () => step(1);
  else if (dialog.open && event.key === "Escape") act = () => inTurn(() => goTo(null));
  else if (!dialog.open && !isTyping && digit) act = () => document.querySelectorAll("[data-queue]")[digit - 1]?.click();
  if (!act) return;
  event.preventDefault();
  act();
});
for (const each of document.querySelectorAll("[data-queue]"))
  each.onclick = () => inTurn(() => (chooseQueue(each.dataset.queue), goTo(queue.addresses[0])));
for (const each of document.querySelectorAll(".undo")) each.onclick = () => inTurn(undo);
byId("next").onclick = () => step(1);
byId("previous").onclick = () => step(-1);
byId("member").onclick = nextMember;
byId("people").replaceChildren(...data.people.map(([value, label]) => element("option", label, { value })));
dialog.addEventListener("close", () => inTurn(() => saveAll().then(() => dialog.open || ((forms = []), follow()))));
addEventListener("hashchange", () => inTurn(() => saveAll().then(() => ((member = 0), show()))));
addEventListener("beforeunload", (event) => forms.some(isDirty) && event.preventDefault());
keepUndoable();
inTurn(show);
(function poll() {
  setTimeout(() => inTurn(follow).then(poll), POLL_MS);
})();
