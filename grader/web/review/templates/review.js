// The last script of `grade review`. It starts the page, and notices changes that are made elsewhere:
// in another tab, in a spreadsheet, or by a batch. pages.py answers all the requests.
//
// These scripts come before it, after the class page's own (table.js, files.js and details.js):
// saving.js writes rows, forms.js draws the forms, rubric.js lists the items, lines.js puts comments on lines,
// moving.js shows each student, keys.js has the shortcuts, typing.js replays keys that had to wait,
// and overview.js edits the policy and the rubric.

const POLL_MS = 1000;
let drawnAlerts = null;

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
  const rows = forms.filter((each) => each.row).map((each) => [each.row, each.item_row ?? {}].map((row) => Object.entries(row).sort()));
  return JSON.stringify(rows.sort());
}

const isBeingTypedIn = () => shownForms.some((form) => isDirty(form) || (isOnLine(form) && !form.row));

async function checkForChanges() {
  const state = await askServer("state").catch(() => null);
  drawAlerts(state ?? { error: NOT_RUNNING, lost: [] });
  if (!state || runningActions) return;
  byId("outputs").textContent = state.isUpToDate ? "All files are up to date." : "The other files are being updated.";
  // The address still names a student for a moment after the dialog closes. A reload then would open it again.
  const isIdle = !dialog.open && !wantedRows().length && !hasUnsavedText() && !document.activeElement.matches("input, textarea");
  if (isIdle && state.version !== data.version) location.reload();
  if (!dialog.open || isAtEnd() || state.version === knownVersion || isBeingTypedIn()) return;

  const item = await fetchItem();
  if (runningActions || isBeingTypedIn()) { // The teacher began to type during the request, so look again later.
    knownVersion = "";
    return;
  }
  const formsOnPage = [...new Set([...shownItem.forms, ...shownForms])];
  const hasOtherRows = savedRowsKey(item.forms) !== savedRowsKey(formsOnPage);
  if (item.row.work !== shownItem.row.work) showNewWork();
  else if (hasOtherRows || String(item.notices) !== String(shownItem.notices)) act(() => showItem({ keepsFiles: true }));
  else drawFacts(item.row, item.members);
}

for (const button of document.querySelectorAll("[data-queue]")) {
  button.onclick = () => act(() => {
    chooseQueue(button.dataset.queue);
    return goTo(markingQueue.addresses[0]);
  });
}
for (const button of document.querySelectorAll(".undo")) button.onclick = () => act(undo);
byId("next").onclick = () => moveInQueue(1);
byId("previous").onclick = () => moveInQueue(-1);
byId("member").onclick = showNextMember;
byId("close").onclick = () => act(() => goTo(null));
byId("discard").onclick = () => act(async () => {
  for (const form of shownForms) await saveForm(form).catch(() => {}); // What is valid in other forms is kept.
  showMessage("The edit was discarded.");
  await showItem({ keepsFiles: true });
});
dialog.addEventListener("cancel", (event) => {
  event.preventDefault();
  act(() => goTo(null));
});
dialog.addEventListener("close", () => enqueue(async () => {
  if (dialog.open) return;
  shownForms = [];
  keepPlaceInTable();
  await checkForChanges();
}));
addEventListener("hashchange", () => act(followAddress));
addEventListener("pageshow", () => enqueue(keepPlaceInTable));
addEventListener("beforeunload", (event) => {
  if (shownForms.some(isDirty) || hasUnsavedText()) event.preventDefault();
});

byId("people").replaceChildren(...data.people.map(([value, label]) => element("option", label, { value })));
storeUndoStack();
act(showItem);
poll(checkForChanges, POLL_MS);
