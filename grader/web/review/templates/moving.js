// Shows a student or a group in the dialog, and moves through a queue of them.
// The queue is kept in the browser's history entry, so that it survives a reload and the Back button.

const NEW_WORK = "New work has come for this student. It is shown now.";

let memberIndex = 0; // Whose code is shown, if the dialog is for a group.
let isAlone = null; // Whether the forms are for one member of a team. If it is null, the server chooses.
let markingQueue = history.state?.queue ?? { name: "", addresses: [] }; // The items that Next and Previous step through.

const placeInQueue = () => markingQueue.addresses.indexOf(location.hash);
const isAtEnd = () => dialog.classList.contains("ended");

// The server lists each queue except "students", which follows the table's current search and order.
function chooseQueue(name) {
  markingQueue = { name, addresses: data.queues[name] ?? foundRows().map((row) => row.address) };
}

// Fetch the data for the student or group that the page's address names.
async function fetchItem(withFiles = false) {
  const rows = wantedRows();
  const members = wanted().has("group") ? rows : null;
  const row = rows[memberIndex % rows.length];
  const query = new URLSearchParams({ student: row.id, exercise: row.exercise });
  if (members) query.set("group", row.group);
  if (isAlone !== null) query.set("alone", isAlone);
  if (withFiles) query.set("files", "1");
  const item = await askServer(`item?${query}`);
  item.row.name ||= item.row.id;
  [knownVersion, knownClassWork] = [item.version, item.classWork];
  return Object.assign(item, { members, address: location.hash });
}

function drawTeam({ team, isForTeam, row }) {
  isAlone = team.length ? !isForTeam : null;
  const text = isForTeam ? `For the whole team: ${team.join("; ")}. ` : `Only for ${row.name}, of the team ${team.join("; ")}. `;
  const button = element("button", isForTeam ? "Only this member" : "The whole team", { onclick: showNextMember });
  byId("team").replaceChildren(...(team.length ? [text, button] : []));
}

function drawSimilarWork(similar) {
  const links = similar.flatMap(([number, name, score]) => [element("a", `${name}: ${score}`, { href: `similar/${number}` }), " "]);
  byId("alike").replaceChildren(...(links.length ? ["Similar to: ", ...links] : []));
}

// Open the dialog for the student or group that the page's address names, or close it if there is none.
// With `keepsFiles`, the files stay as they are scrolled and folded, unless new work has come.
async function showItem({ keepsFiles = false } = {}) {
  if (!wantedRows().length) return dialog.close();
  const item = await fetchItem(!keepsFiles);
  if (keepsFiles && item.row.work !== shownItem.row.work) {
    await showItem();
    throw new Error(NEW_WORK); // So keys that were meant for the old work are not used.
  }
  const wasInCode = keepsFiles && document.activeElement === byId("code");
  shownItem = item;
  shownForms = [];
  dialog.className = item.members ? "group" : "";
  drawFacts(item.row, item.members);
  if (!keepsFiles) {
    drawFiles(item.files, item.row);
    addFileActions(item);
  }
  drawFindings(item.findings, item.members);
  if (placeInQueue() < 0) chooseQueue(item.members ? "groups" : "students");
  drawForms(item);
  drawPinned(item.pinned);
  byId("inherited").replaceChildren(...item.inherited.map((text) => element("li", text)));
  drawSimilarWork(item.similar);
  byId("member").hidden = !(item.members?.length > 1);
  byId("discard").hidden = true;
  drawTeam(item);
  history.replaceState({ queue: markingQueue, last: item.row.address }, "");
  byId("place").textContent = `${placeInQueue() + 1} of ${markingQueue.addresses.length}`;
  if (!keepsFiles) openDialog();
  if (!wasInCode) focusFirstInput();
  drawChoices();
}

// Show the work that a batch has brought for the open student. What has been typed is saved for the old work.
function showNewWork() {
  act(async () => {
    await saveAllForms();
    await showItem({ keepsFiles: true });
  });
}

// Save the forms before the dialog moves on. If they turn out to be for replaced work, stay and show the new.
async function saveBeforeLeaving() {
  await saveAllForms();
  if (shownForms.length && knownClassWork !== shownItem.classWork) await showItem({ keepsFiles: true });
}

// Save the forms, and then show the item at this address. Without an address, close the dialog.
async function goTo(address) {
  await saveBeforeLeaving();
  if (!address) return dialog.close();
  [memberIndex, isAlone] = [0, null];
  history[dialog.open ? "replaceState" : "pushState"](history.state, "", address);
  await showItem();
}

// After the last item, the dialog stays open without any form. So keys that were typed ahead change no mark.
async function showEnd() {
  await saveBeforeLeaving();
  shownForms = [];
  dialog.className = "ended";
  byId("who").textContent = "The end of the queue";
  byId("end").focus();
}

function moveInQueue(offset) {
  act(async () => {
    if (!dialog.open || (isAtEnd() && offset > 0)) return;
    const index = Math.max(placeInQueue() + (isAtEnd() ? 0 : offset), 0);
    await (index < markingQueue.addresses.length ? goTo(markingQueue.addresses[index]) : showEnd());
  });
}

// Show another member of a group. In a team, change between the whole team's forms and this member's.
function showNextMember() {
  act(async () => {
    await saveAllForms();
    memberIndex++;
    if (shownItem.team.length) isAlone = !isAlone;
    await showItem();
  });
}

// Follow a link, or the Back or Forward button. An edit that cannot be saved keeps its dialog open.
async function followAddress() {
  try {
    await saveAllForms();
  } catch (error) {
    history.pushState({ queue: markingQueue }, "", shownItem.address);
    throw error;
  }
  markingQueue = history.state?.queue ?? markingQueue;
  [memberIndex, isAlone] = [0, null];
  await showItem();
}

// Make the table long enough to have the student who was last open, and put the focus on their row.
function keepPlaceInTable() {
  const index = foundRows().findIndex((row) => row.address === history.state?.last);
  if (index < 0 || markingQueue.name !== "students" || dialog.open) return;
  if (index >= view().limit) showUpTo(ROWS_PER_PAGE * (1 + Math.floor(index / ROWS_PER_PAGE)));
  byId("rows").children[index].querySelector("a").focus();
}
