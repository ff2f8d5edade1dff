// Draws the dialog with a student's code and failures. The URL's fragment says whom it shows.

const dialog = byId("details");
const wanted = () => new URLSearchParams(location.hash.slice(1));

// Return the row of the student that the URL names, or all rows of the group that it names.
function wantedRows() {
  const [student, exercise, group] = ["student", "exercise", "group"].map((name) => wanted().get(name));
  return data.rows.filter((row) => (group ? row.group === group : row.id === student && row.exercise === exercise));
}

// Draw the dialog's heading, score and links. `members` has the group's rows, or is null.
function drawFacts(row, members) {
  const facts = [
    row.score === null ? "No score" : `Score ${row.score} / ${row.max}`,
    row.raw !== row.score && row.raw !== null && `checks ${row.raw}`,
    row.time && `handed in ${row.time}`,
    row.late === "yes" && "late",
    row.note,
  ];
  const who = row.name === row.id ? row.id : `${row.name} (${row.id})`;
  const links = [element("a", "The student's report", { href: row.report })];
  if (members) links.unshift(element("a", who, { href: row.address }), " · ");
  else if (row.group) links.push(" · ", element("a", `Group ${row.group}`, { href: `#group=${row.group}` }));
  const groupTitle = members && `Group ${row.group}: ${members.length} student${members.length === 1 ? "" : "s"}`;
  byId("who").textContent = `${groupTitle || who}, ${row.exercise}`;
  byId("about").replaceChildren([...facts.filter(Boolean), ""].join(" · "), ...links);
}

// Draw the code, and highlight the `suspect` line, which is [file name, line number] or null.
// Each file is [name, lines]. Each line is a list of [CSS class, text] pieces.
function drawCode(files, suspect) {
  const piece = ([className, text]) => (className ? element("span", text, { className }) : text);
  byId("code").replaceChildren(...files.flatMap(([name, lines]) => {
    const drawn = lines.map((line) => element("span", [...line.map(piece), "\n"]));
    if (name === suspect?.[0]) drawn[suspect[1] - 1]?.classList.add("marked");
    return [element("h3", name), element("pre", drawn, { tabIndex: 0, className: "numbered" })];
  }));
}

// Draw each finding, which is [heading, message, preformatted text], and the group's members.
function drawFindings(findings, members) {
  const parts = findings.flatMap((texts) => ["h3", "p", "pre"].flatMap((tag, n) => (texts[n] ? element(tag, texts[n]) : [])));
  const names = (members ?? []).flatMap((row) => [element("a", row.name, { href: row.address }), "; "]).slice(0, -1);
  const group = members ? [element("h3", "In this group"), element("p", names)] : [];
  byId("findings").replaceChildren(...(parts.length ? parts : [element("h3", "Every check passed")]), ...group);
}

function openDialog() {
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

byId("close").addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => {
  // Remove the student from the URL, so that a click on the same link opens the dialog again.
  if (!dialog.open && wantedRows().length) history.replaceState(null, "", location.pathname + location.search);
});
