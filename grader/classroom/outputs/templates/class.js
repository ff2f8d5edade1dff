// Opens the dialog with a student's details, using the data that is embedded in class.html.

function drawDetails() {
  const rows = wantedRows();
  if (!rows.length) return dialog.close();
  const row = rows[0];
  const members = wanted().has("group") ? rows : null;
  const block = ([kind, text, ...rest]) => [kind, kind === "prose" ? JSON.parse(data.texts[text]) : data.texts[text], ...rest];
  drawFacts(row, members);
  drawFiles(row.files.map(([name, blocks]) => ({ name: data.texts[name], blocks: blocks.map(block) })), row);
  drawFindings(row.findings.map((finding) => finding.map((number) => data.texts[number])), members);
  openDialog();
}

addEventListener("hashchange", drawDetails);
drawDetails();
