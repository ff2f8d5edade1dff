// Draws the table and a student's details.

const PAGE = 200;
const byId = (id) => document.getElementById(id);
const { rows, texts } = JSON.parse(byId("data").textContent);
const headings = [...document.querySelectorAll("th[data-key]")];
const collator = new Intl.Collator(undefined, { numeric: true });
const view = { key: "", direction: 1, limit: PAGE };

rows.forEach((row, number) => {
  row.number = number;
  row.name ||= row.id;
  row.words = [row.name, row.id, row.exercise, row.status, row.mistake].join(" ").toLowerCase();
});

function compare(a, b) {
  const [x, y] = [a[view.key], b[view.key]];
  return view.direction * (typeof x === "string" ? collator.compare(x, y) : (x ?? -1) - (y ?? -1));
}

function cell(row, heading) {
  const key = heading.dataset.key;
  const text = String(row[key] ?? "none");
  const content = key === "name" ? element("a", text, { href: `#row-${row.number}` }) : text;
  return element("td", content, { className: heading.className });
}

function drawTable() {
  const words = byId("filter").value.toLowerCase().split(/\s+/);
  const found = rows.filter((row) => words.every((word) => row.words.includes(word)));
  if (view.key) found.sort(compare);
  const shown = found.slice(0, view.limit);
  const line = (row) => element("tr", headings.map((heading) => cell(row, heading)));
  byId("rows").replaceChildren(...shown.map(line));
  byId("shown").textContent = `${shown.length} of ${found.length} rows`;
  byId("more").hidden = shown.length === found.length;
}

function drawDetails() {
  const row = rows[location.hash.match(/^#row-(\d+)$/)?.[1]];
  const dialog = byId("details");
  if (!row) return dialog.close();
  const facts = [
    row.score === null ? "No score" : `Score ${row.score} / ${row.max}`,
    row.raw !== row.score && row.raw !== null && `raw ${row.raw}`,
    row.time && `handed in ${row.time}`,
    row.late === "yes" && "late",
    row.note,
  ];
  const report = element("a", "The student's report", { href: row.report });
  const who = row.name === row.id ? row.id : `${row.name} (${row.id})`;
  byId("who").textContent = `${who}, ${row.exercise}`;
  byId("about").replaceChildren([...facts.filter(Boolean), ""].join(" · "), report);
  byId("code").replaceChildren(...row.code.flatMap(([name, code]) => {
    const lines = texts[code].trimEnd().split("\n").map((line) => element("span", `${line}\n`));
    return [element("h3", texts[name]), element("pre", lines, { tabIndex: 0, className: "numbered" })];
  }));
  const findings = row.findings.flatMap((finding) =>
    ["h3", "p", "pre"].flatMap((tag, n) => (texts[finding[n]] ? element(tag, texts[finding[n]]) : [])));
  byId("findings").replaceChildren(...(findings.length ? findings : [element("h3", "Every check passed")]));
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

for (const heading of headings) {
  heading.querySelector("button").addEventListener("click", () => {
    view.direction = view.key === heading.dataset.key ? -view.direction : 1;
    view.key = heading.dataset.key;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", view.direction > 0 ? "ascending" : "descending");
    drawTable();
  });
}
byId("filter").addEventListener("input", drawTable);
byId("more").addEventListener("click", () => {
  view.limit *= 2;
  drawTable();
});
byId("close").addEventListener("click", () => byId("details").close());
byId("details").addEventListener("close", () => {
  // Without its row in the address, the same link opens it again.
  if (!byId("details").open && location.hash.startsWith("#row-")) location.replace("#-");
});
addEventListener("hashchange", drawDetails);
drawTable();
drawDetails();
