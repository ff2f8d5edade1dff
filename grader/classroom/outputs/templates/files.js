// Draws a student's files: code with numbered lines, and a notebook's prose, outputs and pictures.
// A file is {name, blocks}. A block is [kind, contents, first line, cell], as handed_in/blocks.py describes.

// Return the elements for parsed Markdown. A node is a text, or [tag, properties, children].
const drawProse = (nodes) =>
  nodes.map((node) => (typeof node === "string" ? node : element(node[0], drawProse(node[2]), node[1])));

// `contents` is plain text, or a list of lines that are each a list of [CSS class, text] pieces.
function drawCodeBlock(contents, firstLine) {
  const lines = typeof contents === "string" ? contents.trimEnd().split("\n").map((text) => [["", text]]) : contents;
  const piece = ([className, text]) => (className ? element("span", text, { className }) : text);
  const drawLine = (pieces, index) => {
    const line = element("div", element("code", pieces.map(piece)), { className: "line" });
    // A row of adjustments.csv counts lines through the whole notebook, but a student counts them in the cell.
    Object.assign(line.dataset, { line: firstLine + index, shown: index + 1 });
    return line;
  };
  return element("div", lines.map(drawLine), { className: "lines" });
}

function drawBlock(block) {
  const drawn = drawContents(block);
  drawn.dataset.cell = block[3];
  return drawn;
}

function drawContents([kind, contents, firstLine, cell]) {
  if (kind === "picture") return element("img", [], { src: contents, alt: "A picture from this file" });
  if (kind === "prose") return element("div", drawProse(contents), { className: "prose" });
  if (kind === "output") return element("pre", contents, { className: "saved" });
  if (kind === "note") return element("p", contents, { className: "place" });
  const code = drawCodeBlock(contents, firstLine);
  return cell ? element("div", [element("p", `Cell ${cell}`, { className: "place" }), code], { className: "cell" }) : code;
}

// Return a file as a section that can be folded. One without blocks starts folded.
function drawFile(file) {
  const section = element("details", [element("summary", file.name), ...(file.blocks ?? []).map(drawBlock)], {
    className: "file",
    open: Boolean(file.blocks),
  });
  section.dataset.name = file.name;
  return section;
}

// Return the element of a line, given as [file name, line number], or nothing if it is not drawn.
function lineElement(place) {
  const section = [...byId("code").children].find((each) => each.dataset.name === place?.[0]);
  return place && section?.querySelector(`.line[data-line="${Number(place[1])}"]`);
}

// Put a heading above each cell of the graded notebook that is marked by hand. An answer is [criterion, points, cell].
function drawAnswerHeadings(answers) {
  for (const [name, points, cell] of answers) {
    const heading = element("p", `Marked by hand: ${name}, of ${points}`, { className: "answer" });
    heading.dataset.criterion = name;
    byId("code").firstChild.querySelector(`[data-cell="${Number(cell)}"]`)?.before(heading);
  }
}

// Draw all the files of the mark in `row`, and highlight its suspect line. The file that was graded comes first.
function drawFiles(files, { suspect, file: gradedName, answers }) {
  byId("code").replaceChildren(...(files.length ? files.map(drawFile) : [element("p", "There are no files.", { className: "place" })]));
  if (files.length > 1 && gradedName) byId("code").firstChild.firstChild.append(element("span", " graded", { className: "place" }));
  byId("code").scrollTop = 0;
  lineElement(suspect)?.classList.add("marked");
  drawAnswerHeadings(answers);
}
