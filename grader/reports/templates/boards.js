// Draws a position of Nim, tic-tac-toe or Connect Four, as grader/reports/boards.py describes it.

const moveName = (view, move) => `${{ pile: "Take", squares: "Square", columns: "Column" }[view.kind]} ${move}`;

// Returns an element that shows the position `view`. `last` is the move that led to it.
// If `onMove` is given, each legal move is a button that calls it. If `isForPlay` is false,
// a Connect Four board has no row of buttons above it.
function drawBoard(view, last, onMove, isForPlay = true) {
  const button = (move, text) => {
    const disabled = !(onMove && view.moves.includes(move));
    return element("button", text, { type: "button", disabled, ariaLabel: moveName(view, move), onclick: () => onMove(move) });
  };
  if (view.kind === "pile") {
    const sticks = Array.from({ length: Math.min(view.sticks, 200) }, () => element("i"));
    const takes = onMove ? view.moves.map((move) => button(move, moveName(view, move))) : [];
    const pile = element("div", sticks, { className: "pile", role: "img", ariaLabel: `A pile of ${view.sticks}` });
    return element("div", [pile, element("p", [`${view.sticks} left`, ...takes], { className: "takes" })]);
  }
  const marks = [...view.rows.join("")];
  const width = view.rows[0].length;
  // The index of the cell to highlight. In Connect Four, that is the top disc of the last column played.
  const latest = view.kind === "squares" ? last : marks.findIndex((mark, n) => n % width === last - 1 && mark !== ".");
  const cell = (mark, n) => {
    if (view.kind === "squares" && mark === "." && onMove) return button(n, String(n));
    return element("span", mark === "." ? "" : mark, { className: `${mark === "." ? "" : mark}${n === latest ? " latest" : ""}` });
  };
  const grid = element("div", marks.map(cell), { className: `grid of-${view.kind}`, role: "group", ariaLabel: `The board, row by row: ${view.rows.join(", ")}` });
  if (view.kind === "squares" || !isForPlay) return grid;
  const columns = Array.from({ length: width }, (_, n) => button(n + 1, String(n + 1)));
  // A click on any cell counts as a click on the button of its column.
  grid.onclick = ({ target }) => columns[[...grid.children].indexOf(target) % width]?.click();
  return element("div", [element("div", columns, { className: "grid drops" }), grid]);
}
