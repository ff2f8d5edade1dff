// Shows a student from the data in the page.

function drawDetails() {
  const rows = wantedRows();
  if (!rows.length) return dialog.close();
  const [row, members] = [rows[0], wanted().has("group") ? rows : null];
  const lines = (text) => text.trimEnd().split("\n").map((line) => [["", line]]);
  drawFacts(row, members);
  drawCode(row.code.map(([name, code]) => [data.texts[name], lines(data.texts[code])]), row.suspect);
  drawFindings(row.findings.map((finding) => finding.map((number) => data.texts[number])), members);
  openDialog();
}

addEventListener("hashchange", drawDetails);
drawDetails();
