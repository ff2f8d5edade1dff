// Opens the dialog with a student's details, using the data that is embedded in class.html.

function drawDetails() {
  const rows = wantedRows();
  if (!rows.length) return dialog.close();
  const row = rows[0];
  const members = wanted().has("group") ? rows : null;
  const lines = (text) => text.trimEnd().split("\n").map((line) => [["", line]]);
  drawFacts(row, members);
  drawCode(row.code.map(([name, code]) => [data.texts[name], lines(data.texts[code])]), row.suspect);
  drawFindings(row.findings.map((finding) => finding.map((number) => data.texts[number])), members);
  openDialog();
}

addEventListener("hashchange", drawDetails);
drawDetails();
