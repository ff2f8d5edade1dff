// Keeps an exercise's page up to date with the student's folder: the report, the hints and the answers.
// All HTML from the server comes from its templates, which have escaped the text in it.

const POLL_MS = 200;
const byId = (id) => document.getElementById(id);
const unsavedAnswers = new Map(); // The answers that the server does not have yet, by question id.
let reportVersion = "";
let drawnFindings = null;

function showMessage(text) {
  // Setting the same text again would make a screen reader repeat it.
  if (byId("fault").textContent !== text) byId("fault").textContent = text;
}

async function saveAnswers() {
  for (const [id, answer] of [...unsavedAnswers]) {
    await askServer("answer", { id, answer }).catch((error) => {
      throw new Error(`Your answer is not saved. ${error.message}`);
    });
    // The student may have changed the answer again during the request.
    if (unsavedAnswers.get(id) === answer) unsavedAnswers.delete(id);
  }
}

function onAnswerChanged(id, answer) {
  unsavedAnswers.set(id, answer);
  enqueue(saveAnswers);
}

const questions = byId("questions") ? quiz(byId("questions"), onAnswerChanged) : null;
const ownSteps = setUpOwnSteps(byId("steps"));

function drawReport(report) {
  const { html, score, isCurrent, isRunning, isDone } = report;
  if (html !== drawnFindings) {
    drawnFindings = html;
    byId("findings").innerHTML = html;
  }
  byId("findings").classList.toggle("outdated", !isCurrent);
  byId("points").textContent = score;
  byId("points").className = `score ${isDone ? "good" : "bad"}`;
  const scoreSuffix = score ? `: ${score}` : "";
  byId("score").textContent = isCurrent ? `Report${scoreSuffix}` : "Report: grading";
  if (!isCurrent) byId("grading").textContent = "Grading your file…";
  else if (isRunning) byId("grading").textContent = "Looking for the cause…";
  else byId("grading").textContent = `Graded at ${report.time}${scoreSuffix}.`;
  byId("time-out").textContent = report.timeOut;
  byId("time-out").hidden = !report.timeOut;
  byId("findings").hidden = Boolean(report.timeOut);
  byId("done").hidden = !(isCurrent && isDone);
  ownSteps.onNewReport(report);
}

function drawHints(hints) {
  const list = byId("hints").querySelector("ol");
  const button = byId("hints").querySelector("button");
  for (const innerHTML of hints.slice(list.children.length)) list.append(element("li", [], { innerHTML }));
  const hasAll = hints.length >= Number(byId("hints").dataset.count);
  button.ariaDisabled = String(hasAll);
  button.textContent = hasAll ? "That was the last hint" : `Show ${hints.length ? "another" : "a"} hint`;
}

// Show the saved answers, which may have been changed in another tab or in the terminal.
function drawAnswers(answers) {
  for (const id of questions.ids) {
    if (!unsavedAnswers.has(id)) questions.show(id, Object.hasOwn(answers, id) ? answers[id] : []);
  }
}

async function updatePage() {
  const saveError = await saveAnswers().catch((error) => error.message);
  const state = await askServer(`state?${new URLSearchParams({ version: reportVersion })}`);
  showMessage(saveError ?? state.error ?? "");
  reportVersion = state.version;
  if (state.report) drawReport(state.report);
  drawHints(state.hints);
  if (questions && state.answers) drawAnswers(state.answers);
}

byId("again").onclick = () => enqueue(() => askServer("grade", {}));
byId("hints").querySelector("button").onclick = () => enqueue(async () => {
  const { hints } = await askServer("hint", {});
  drawHints(hints);
});
// Each "Step through" button, in the report or in the game, has its call in `data-call`.
byId("own").addEventListener("click", ({ target }) => {
  if (target.dataset.call) ownSteps.stepThrough(target.dataset.call);
});
addEventListener("beforeunload", (event) => {
  if (unsavedAnswers.size) event.preventDefault();
});
if (byId("drill")) setUpDrill(byId("drill"));
if (byId("play")) setUpPlay(byId("play"));
enqueue(updatePage).then(() => poll(updatePage, POLL_MS));
