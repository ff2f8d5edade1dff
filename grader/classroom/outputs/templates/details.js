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
    row.late === "yes" && (row.penalty ? `late, which cost ${row.penalty}` : "late"),
    row.marker && `given to ${row.marker}${row.alias && ` as ${row.alias}`}`,
    row.note,
  ];
  const who = row.name === row.id ? row.id : `${row.name} (${row.id})`;
  const links = [
    members && element("a", who, { href: row.address }),
    row.report && element("a", "The student's report", { href: row.report }),
    !members && row.group && element("a", `Group ${row.group}`, { href: `#group=${row.group}` }),
  ];
  const groupTitle = members && `Group ${row.group}: ${members.length} student${members.length === 1 ? "" : "s"}`;
  byId("who").textContent = `${groupTitle || who}, ${row.exercise}`;
  byId("about").replaceChildren(...[...facts, ...links].filter(Boolean).flatMap((each) => [each, " · "]).slice(0, -1));
  byId("held").textContent = members ? "" : `${row.held && `Held back. ${row.held}`} ${row.new_work}`.trim();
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
  byId("side").scrollTop = 0;
}

byId("close").onclick = () => dialog.close();
dialog.addEventListener("close", () => {
  // Remove the student from the URL, so that a click on the same link opens the dialog again.
  if (!dialog.open && wantedRows().length) history.replaceState(history.state, "", location.pathname + location.search);
});
