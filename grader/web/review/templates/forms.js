// Draws the forms of the dialog. Each edits one row of a CSV file, and forms.py describes them.
// A form of the kind "new" is a blank remark. Once it is saved, it is an "item" of the rubric.

const POINTS_AND_COMMENT = [["points", "short"], ["comment", "wide"]];
// The inputs of each kind of form: the CSV column, and the CSS class.
const FORM_FIELDS = {
  criterion: POINTS_AND_COMMENT,
  remark: POINTS_AND_COMMENT,
  item: POINTS_AND_COMMENT,
  new: POINTS_AND_COMMENT,
  override: [["score", "short"], ["reason", "wide"]],
  extension: [["until", "wide"]],
  match: [["gradebook_id", "wide"]],
};
const PLACEHOLDERS = {
  points: "+ or −",
  comment: "Comment",
  reason: "Reason, for you alone",
  until: "2026-03-06 12:00, or 2 days",
  gradebook_id: "Whose work this is, in the gradebook",
};
const FORM_TITLES = { remark: "Remark", item: "Item", new: "New remark", override: "Override", extension: "Extension", match: "Match" };

const inputOf = (form, name) => form.inputs.find((input) => input.name === name);
const formWithFocus = () => shownForms.find((form) => form.element.contains(document.activeElement));
const blankRemark = () => shownForms.findLast((form) => form.kind === "new" && !form.at);
const isOnLine = (form) => Boolean(form?.element.closest(".lines"));

function formTitle(form) {
  if (form.kind === "criterion") return `${form.values.criterion}, of ${form.out_of}`;
  if (form.kind === "new" && form.at) return `Line ${lineElement(form.at).dataset.shown}`;
  return form.shared_with ? `${FORM_TITLES[form.kind]} for all of ${form.shared_with}` : FORM_TITLES[form.kind];
}

function placeholderFor(form, name) {
  if (name === "score") return `of ${form.out_of}`;
  if (name === "points") return form.inherited ?? PLACEHOLDERS.points;
  if (name === "comment" && form.kind === "new") return "New remark";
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
  input.oninput = input.onfocus = () => drawChoices();
  // The browser may change the text, such as its line breaks. That must not count as an edit.
  form.values[name] = input.value.trim();
  return input;
}

// Return the list that says what a remark's points are added to: the score, or a criterion.
function drawCriterionList(form) {
  const options = ["", ...shownItem.criteria].map((value) => element("option", value || "Score", { value }));
  const ariaLabel = `${formTitle(form)}: added to`;
  const list = element("select", options, { name: "criterion", ariaLabel, title: "What the points are added to" });
  return Object.assign(list, { value: form.values.criterion });
}

function drawSuspectBox(form) {
  const checked = form.values.line.toLowerCase() === "suspect";
  form.values.line = checked ? "suspect" : "";
  return element("input", [], { type: "checkbox", name: "line", value: "suspect", checked });
}

const smallButton = (text, ariaLabel, onclick) => element("button", text, { className: "small", ariaLabel, onclick });

// Lock an item that several marks have, since changing it changes them all. Return the button that unlocks it.
function lockSharedItem(form, uses) {
  const texts = form.inputs.filter((input) => input.name !== "line");
  const setLocked = (isLocked) => texts.forEach((input) => (input[input.name === "criterion" ? "disabled" : "readOnly"] = isLocked));
  setLocked(true);
  return smallButton("Edit", `Edit this item for all ${uses}`, (event) => {
    setLocked(false);
    inputOf(form, "points").focus();
    event.target.replaceWith(element("span", `for all ${uses}`, { className: "small" }));
  });
}

function removeRow(form) {
  act(async () => {
    for (const each of shownForms) if (each !== form) await saveForm(each);
    if (form.row) await writeRow(form, null);
    await showItem({ keepsFiles: true });
  });
}

const withItems = (form) => (form.with_items ? `With its items: ${form.with_items} of ${form.out_of}` : "");

// Return the lines of small text, or with a checkbox, that stand under a form.
function drawNotesUnder(form) {
  const notes = [];
  if (form.kind === "criterion") notes.push(element("span", withItems(form), { className: "below with-items" }));
  if (form.is_for_group && !Number(form.values.line)) {
    form.inputs.push(drawSuspectBox(form));
    notes.push(element("label", [form.inputs.at(-1), " At each member's own suspect line"], { className: "below" }));
  }
  if (Number(form.values.line) && (form.kind === "criterion" || !lineElement(form.at))) {
    const text = `On line ${form.values.line}${form.at || form.is_for_group ? "" : " of an earlier attempt, or of a file that is not here"}.`;
    notes.push(element("span", text, { className: "below" }));
  }
  if (form.at && shownItem.members) notes.push(element("span", `Only for ${shownItem.row.name}.`, { className: "below" }));
  return notes;
}

function drawForm(form) {
  const item = form.kind === "item" && itemOf(form);
  if (item) Object.assign(form.values, { criterion: item.criterion, points: item.points, comment: item.comment });
  form.inputs = FORM_FIELDS[form.kind].map(([name, className]) => drawInput(form, name, className));
  const parts = [...form.inputs];
  if (["new", "item"].includes(form.kind) && shownItem.criteria.length) {
    form.inputs.push(drawCriterionList(form));
    parts.unshift(form.inputs.at(-1));
  } else if (!form.at || form.kind === "criterion") {
    // A long name, such as the id of a notebook's cell, gets a row of its own.
    parts.unshift(element("b", formTitle(form), { className: /\S{13}/.test(formTitle(form)) ? "long" : "" }));
  }
  const notes = drawNotesUnder(form);
  // An item that only this group or team has is still its own.
  const ownUses = form.is_for_group ? shownItem.members.length : shownItem.isForTeam ? shownItem.team.length : 1;
  if (item && item.uses > ownUses) parts.push(lockSharedItem(form, item.uses));
  if (form.row && ["item", "remark"].includes(form.kind)) parts.push(smallButton("✕", "Take this remark away", () => removeRow(form)));
  const offers = (form.earlier ?? []).map((earlier) => drawEarlierPoints(form, earlier));
  form.element = element("div", [...parts, ...notes, ...offers], { className: `form ${form.kind}-form` });
  saveWhenDone(form);
  if (form.kind === "criterion") tieToAnswer(form);
  return form.element;
}

// If a criterion is for one cell of a notebook, show that cell while its points are typed.
function tieToAnswer(form) {
  const headings = [...byId("code").querySelectorAll(".answer")];
  const heading = headings.find((each) => each.dataset.criterion === form.values.criterion);
  if (!heading) return;
  heading.onclick = () => form.inputs[0].focus();
  form.element.addEventListener("focusin", () => {
    for (const each of headings) each.classList.toggle("current", each === heading);
    heading.scrollIntoView({ block: "center" });
  });
}

// Save a form after each change. A new remark is saved only when it is left, because it then becomes an item.
function saveWhenDone(form) {
  const save = () => enqueue(async () => {
    if (shownForms.includes(form) && (await saveForm(form))) await updateAfterSave();
  });
  form.element.onchange = () => form.kind !== "new" && save();
  form.element.addEventListener("focusout", (event) => {
    if (form.kind === "new" && document.hasFocus() && !form.element.contains(event.relatedTarget)) save();
  });
}

// Return a button that offers the points which a group or a mistake got before this work arrived.
// Those points count for this work only if the teacher presses it.
function drawEarlierPoints(form, [source, points, comment, itemName]) {
  const onclick = () => {
    if (itemName) return act(() => giveItem(itemName, shownItem.student));
    const [pointsInput, commentInput] = form.inputs;
    pointsInput.value = points;
    commentInput.value ||= comment;
    for (const each of form.element.querySelectorAll(".earlier:not(.item)")) each.remove();
    pointsInput.focus();
    form.element.onchange();
  };
  const amount = itemName ? `the item ${points}` : `${points} of ${form.out_of}`;
  const text = `Take ${amount}, as given to ${source}${comment ? `: ${comment}` : ""}`;
  return element("button", text, { className: itemName ? "earlier item" : "earlier", onclick, tabIndex: -1 });
}

function takeEarlierPoints() {
  for (const form of shownForms)
    for (const each of [form.element.querySelector(".earlier:not(.item)"), ...form.element.querySelectorAll(".earlier.item")]) each?.click();
}

// Tick or clear "At each member's own suspect line": in the form being typed in, or else in the last remark that was given.
function toggleSuspectLine() {
  const withBox = shownForms.filter((form) => inputOf(form, "line"));
  const typedIn = formWithFocus();
  const hasComment = withBox.includes(typedIn) && inputOf(typedIn, "comment").value;
  const form = hasComment ? typedIn : (withBox.findLast((each) => each.row && each.values.comment) ?? blankRemark());
  inputOf(form, "line")?.click();
}

// Draw all the forms. Those for a line of the code go under that line.
function drawForms(item) {
  for (const each of byId("code").querySelectorAll(".form")) each.remove();
  const forms = item.forms.filter((each) => each.kind in FORM_FIELDS);
  const [main, more] = [[], []];
  for (const form of forms) {
    const line = form.kind !== "criterion" && lineElement(form.at);
    if (line) placeUnder(line, drawForm(form));
    else (form.file === ADJUSTMENTS ? main : more).push(drawForm(form));
  }
  const seen = item.forms.find((each) => each.kind === "seen");
  if (seen) {
    const box = element("input", [], { type: "checkbox", checked: seen.is_ticked, onchange: () => act(toggleSeen) });
    main.push(element("label", [box, " Seen, with nothing to add"]));
  }
  byId("forms").replaceChildren(...main);
  byId("more-forms").replaceChildren(...more);
  byId("decisions").hidden = !more.length;
  byId("decisions").open = markingQueue.name === "attention" || forms.some((form) => form.file !== ADJUSTMENTS && form.row);
  shownForms = forms;
}

// Show what a save has changed. Forms that are being typed in are left as they are.
async function updateAfterSave() {
  if (!dialog.open || shownItem.address !== location.hash) return;
  const item = await fetchItem();
  if (item.row.work !== shownItem.row.work) return showNewWork();
  Object.assign(shownItem, { reuse: item.reuse, rubric: item.rubric, notices: item.notices });
  drawFacts(item.row, item.members);
  drawFindings(item.findings, item.members);
  drawPinned(item.pinned);
  for (const form of shownForms) {
    const fresh = item.forms.find((each) => each.kind === "criterion" && each.values.criterion === form.values.criterion);
    if (form.kind === "criterion" && fresh) {
      form.inputs[0].placeholder = fresh.inherited;
      form.element.querySelector(".with-items").textContent = withItems(fresh);
    }
    const isIdle = form !== formWithFocus() && !isDirty(form);
    if (isIdle && ["item", "remark"].includes(form.kind)) form.element.replaceWith(drawForm(form));
  }
  if (!blankRemark()) {
    const blank = item.forms.find((each) => each.kind === "new");
    [...byId("forms").querySelectorAll(".form")].at(-1).after(drawForm(blank));
    shownForms.push(blank);
  }
  drawChoices();
}

function focusFirstInput() {
  const first = (shownForms[0].kind === "criterion" ? shownForms[0] : blankRemark()).inputs[0];
  first.focus({ preventScroll: true });
  first.select();
}

// Put the focus in the blank remark. If that has text, save it first, which brings another.
function startNewRemark() {
  act(async () => {
    if (await saveForm(blankRemark())) await updateAfterSave();
    blankRemark().inputs[0].focus();
  });
}
