// An exercise's page follows the student's folder: the report, the hints and the answers.

const POLL_MS = 200;
const byId = (id) => document.getElementById(id);
const unsaved = new Map(); // Answers that the server does not have yet.
let version = "";

function say(text) {
  if (byId("fault").textContent !== text) byId("fault").textContent = text;
}

async function saveAnswers() {
  for (const [id, answer] of [...unsaved]) {
    await ask("answer", { id, answer }).catch((error) => {
      throw new Error(`Your answer is not saved. ${error.message}`);
    });
    if (unsaved.get(id) === answer) unsaved.delete(id);
  }
}

const questions = byId("questions") && quiz(byId("questions"), (id, answer) => (unsaved.set(id, answer), inTurn(saveAnswers)));
const ownSteps = stepsOfOwnCode(byId("steps"));

// All markup that comes from the server is from its templates, which have escaped the text in it.
function drawReport(report) {
  const { html, score, isCurrent, isRunning, isDone } = report;
  if (html !== drawReport.html) byId("findings").innerHTML = drawReport.html = html;
  byId("findings").classList.toggle("outdated", !isCurrent);
  byId("points").textContent = score;
  byId("points").className = `score ${isDone ? "good" : "bad"}`;
  byId("score").textContent = isCurrent ? `Report${score && `: ${score}`}` : "Report: grading";
  const graded = `Graded at ${report.time}${score && `: ${score}`}.`;
  byId("grading").textContent = !isCurrent ? "Grading your file…" : isRunning ? "Looking for the cause…" : graded;
  byId("time-out").textContent = report.timeOut;
  byId("time-out").hidden = !report.timeOut;
  byId("findings").hidden = Boolean(report.timeOut);
  byId("done").hidden = !(isCurrent && isDone);
  ownSteps.noteGrading(report);
}

function drawHints(hints) {
  const [list, button] = ["ol", "button"].map((tag) => byId("hints").querySelector(tag));
  list.append(...hints.slice(list.children.length).map((innerHTML) => element("li", [], { innerHTML })));
  button.ariaDisabled = String(hints.length >= byId("hints").dataset.count);
  button.textContent = button.ariaDisabled === "true" ? "That was the last hint" : `Show ${hints.length ? "another" : "a"} hint`;
}

async function follow() {
  const trouble = await saveAnswers().catch((error) => error.message);
  const state = await ask(`state?${new URLSearchParams({ version })}`);
  say(trouble ?? state.fault ?? "");
  version = state.version;
  if (state.report) drawReport(state.report);
  drawHints(state.hints);
  for (const id of (state.answers && questions?.ids) ?? [])
    if (!unsaved.has(id)) questions.show(id, Object.hasOwn(state.answers, id) ? state.answers[id] : []);
}

byId("again").onclick = () => inTurn(() => ask("grade", {}));
byId("hints").querySelector("button").onclick = () => inTurn(async () => drawHints((await ask("hint", {})).hints));
byId("own").addEventListener("click", ({ target }) => target.dataset.call && ownSteps.follow(target.dataset.call));
addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
if (byId("drill")) drill(byId("drill"));
if (byId("play")) playAgainstProgram(byId("play"));
(function poll() {
  inTurn(follow).then(() => setTimeout(poll, POLL_MS));
})();
