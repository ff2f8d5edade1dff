// Draws the table of students. The search text, the sort order and the number of rows are kept in the URL.

const ROWS_PER_PAGE = 200;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const headings = [...document.querySelectorAll("th[data-key]")];
const collator = new Intl.Collator(undefined, { numeric: true });
const PLAIN_LETTERS = { ø: "o", ł: "l", đ: "d", ı: "i", æ: "ae", œ: "oe", ß: "ss" };

// Return text in lower case and without accents, so that "nunez" finds Núñez.
const plain = (text) =>
  text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "").replace(/[øłđıæœß]/g, (letter) => PLAIN_LETTERS[letter]);

for (const row of data.rows) {
  row.name ||= row.id;
  row.words = plain([row.name, row.id, row.exercise, row.status, row.mistake, row.group, row.marker, row.alias].join(" "));
}

// Return the search text, the sort column, the sort direction and the most rows to show, from the URL.
function view() {
  const given = new URLSearchParams(location.search);
  const key = headings.map((each) => each.dataset.key).find((each) => each === given.get("sort"));
  const direction = given.get("order") === "down" ? -1 : 1;
  return { search: given.get("search") ?? "", key, direction, limit: Number(given.get("rows")) || ROWS_PER_PAGE };
}

// Write these parameters into the URL, and draw the table again.
function setView(changes) {
  const address = new URL(location);
  for (const [name, value] of Object.entries(changes)) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  history.replaceState(history.state, "", address);
  drawTable();
}

// Return all rows that match the search, in the table's order.
function foundRows() {
  const { search, key, direction } = view();
  const words = plain(search).split(/\s+/);
  const found = data.rows.filter((row) => words.every((word) => row.words.includes(word)));
  const order = (x, y) => (typeof x === "string" ? collator.compare(x, y) : (x ?? -1) - (y ?? -1));
  return key ? found.sort((a, b) => direction * order(a[key], b[key])) : found;
}

function cell(row, heading) {
  const key = heading.dataset.key;
  const text = String(row[key] ?? "none");
  const href = { name: row.address, group: row.group && `#group=${row.group}` }[key];
  const contents = href ? element("a", text, { href }) : text;
  return element("td", contents, { className: heading.className, title: key === "status" ? row.held : "" });
}

function drawTable() {
  const { search, key, direction, limit } = view();
  if (byId("filter").value !== search) byId("filter").value = search;
  const sortOrder = direction > 0 ? "ascending" : "descending";
  for (const heading of headings) heading.ariaSort = heading.dataset.key === key ? sortOrder : null;
  const found = foundRows();
  const shown = found.slice(0, limit);
  const line = (row) => element("tr", headings.map((heading) => cell(row, heading)));
  byId("rows").replaceChildren(...shown.map(line));
  byId("shown").textContent = `${shown.length} of ${found.length} rows`;
  byId("more").hidden = shown.length === found.length;
}

const showUpTo = (count) => setView({ rows: count });

for (const heading of headings) {
  heading.querySelector("button").addEventListener("click", () => {
    const { key, direction } = view();
    setView({ sort: heading.dataset.key, order: key === heading.dataset.key && direction > 0 ? "down" : "" });
  });
}
byId("filter").addEventListener("input", () => setView({ search: byId("filter").value }));
byId("more").addEventListener("click", () => showUpTo(2 * view().limit));
addEventListener("beforeprint", () => showUpTo(data.rows.length));
addEventListener("popstate", () => {
  if (byId("filter").value !== view().search) drawTable();
});
addEventListener("pageshow", drawTable);
drawTable();
