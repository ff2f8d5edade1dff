// Lets the teacher comment on a line of the code, by a click or with a cursor that the arrow keys move.

const LINES_PER_PAGE = 15;

const visibleLines = () => [...byId("code").querySelectorAll(".file[open] .line")];
const cursorLine = () => byId("code").querySelector(".cursor");
const placeOf = (line) => [line.closest(".file").dataset.name, Number(line.dataset.line)];

// Put an element under a line, after any that are there already.
function placeUnder(line, added) {
  let last = line;
  while (last.nextElementSibling?.matches(".form, .pinned")) last = last.nextElementSibling;
  last.after(added);
}

// Show the comments that a line has from the student's team, group or mistake. Each is [place, text].
function drawPinned(comments) {
  for (const each of byId("code").querySelectorAll(".pinned")) each.remove();
  for (const [place, text] of comments) lineElement(place)?.after(element("div", text, { className: "pinned" }));
}

// Add a link to download each file, and load a folded file when it is opened.
function addFileActions(item) {
  for (const section of byId("code").querySelectorAll(".file")) {
    const query = new URLSearchParams({ student: item.row.id, exercise: item.row.exercise, name: section.dataset.name });
    section.firstChild.append(element("a", "Download", { href: `handed-in?${query}`, download: "" }));
    if (section.open) continue;
    const load = async () => section.append(...(await askServer(`blocks?${query}`)).blocks.map(drawBlock));
    section.addEventListener("toggle", () => enqueue(load), { once: true });
  }
}

function moveCursorTo(line) {
  if (!line) return;
  cursorLine()?.classList.remove("cursor");
  line.classList.add("cursor");
  byId("code").focus({ preventScroll: true });
  line.scrollIntoView({ block: "nearest" });
}

// Put the focus on the code, with the cursor where it was, or else at the suspect line or the first line.
const startCursor = () => moveCursorTo(cursorLine() ?? byId("code").querySelector(".marked") ?? visibleLines()[0]);

function moveCursorBy(offset) {
  const lines = visibleLines();
  const index = Math.max(lines.indexOf(cursorLine()), 0) + offset;
  moveCursorTo(lines[Math.min(Math.max(index, 0), lines.length - 1)]);
}

function removeEmptyLineForms() {
  const empty = shownForms.filter((form) => isOnLine(form) && !form.row && !hasText(form));
  shownForms = shownForms.filter((form) => !empty.includes(form));
  for (const form of empty) form.element.remove();
}

// Open a blank remark under a line. It is for the student or team whose code this is, even in a group.
function commentOn(line) {
  if (!line) return;
  moveCursorTo(line);
  removeEmptyLineForms();
  const at = placeOf(line);
  const blank = { criterion: "", points: "", comment: "", item: "", marker: "" };
  const values = { ...shownItem.student, ...blank, file: at[0], line: String(at[1]) };
  const form = { kind: "new", file: ADJUSTMENTS, row: null, values, at };
  placeUnder(line, drawForm(form));
  shownForms.push(form);
  inputOf(form, "comment").focus();
}

// Save the remark that is being typed under a line, and go back to that line.
function finishLineComment(form) {
  act(async () => {
    await saveAllForms();
    await showItem({ keepsFiles: true });
    moveCursorTo(lineElement(form.at));
  });
}

byId("code").addEventListener("click", (event) => {
  const line = getSelection().isCollapsed && event.target.closest(".line"); // Selecting text is not a click.
  if (line) act(() => commentOn(line.isConnected && line));
});
