// Replays any game of the player whose alias is in the address.

const { start, before, players, aliases, games } = JSON.parse(document.getElementById("data").textContent);
const section = document.getElementById("replay");
const [heading, choice, position, status] = ["h2", "select", "#position", "[role=status]"].map((each) => section.querySelector(each));
const SIDES = start.kind === "pile" ? ["first", "second"] : ["X", "O"];
let own = [];

// The moves are known to be legal, so this only has to put the pieces in their places.
function viewAfter(moves) {
  if (start.kind === "pile") return { ...start, sticks: moves.reduce((left, take) => left - take, start.sticks) };
  const [marks, width] = [[...start.rows.join("")], start.rows[0].length];
  moves.forEach((move, turn) => {
    const square = start.kind === "squares" ? move : marks.findLastIndex((mark, n) => n % width === move - 1 && mark === ".");
    marks[square] = SIDES[turn % 2];
  });
  return { ...start, rows: start.rows.map((_, row) => marks.slice(row * width, (row + 1) * width).join("")) };
}

const { bar, reset } = controls((count) => {
  const [first, second, winner, moves, forfeit, opening] = own[choice.selectedIndex];
  const made = [...before, ...moves.slice(0, count)];
  const names = [first, second].map((each, side) => `${players[each]} (${SIDES[side]})`);
  const side = (made.length - 1) % 2;
  const mover = count > opening ? names[side] : `Random opening, move ${count} of ${opening}, drawn for ${SIDES[side]}`;
  const last = count ? `${mover}: ${moveName(start, made.at(-1)).toLowerCase()}.` : `${names.join(" against ")}, after a random opening of ${opening} moves.`;
  const end = !winner ? (forfeit ? "Both forfeit." : "A draw.") : `${names[winner > 0 ? 0 : 1]} wins${forfeit ? ` by forfeit. ${forfeit.replace(/\.?$/, ".")}` : "."}`;
  position.replaceChildren(drawBoard(viewAfter(made), made.at(-1), null, false));
  status.textContent = count === moves.length ? `${last} ${end}` : last;
});
choice.after(bar);
choice.onchange = () => reset(own[choice.selectedIndex][3].length + 1, 0);

function showPlayer() {
  const player = Math.max(aliases.indexOf(new URLSearchParams(location.hash.slice(1)).get("player")), 0);
  own = games.filter((game) => game[0] === player || game[1] === player);
  heading.textContent = `Games of ${players[player]}`;
  document.querySelectorAll("td a").forEach((link, n) => (link.ariaCurrent = n === player ? "true" : null));
  choice.replaceChildren(...own.map(([first, second, winner, , forfeit], n) => {
    const [side, other] = first === player ? [0, second] : [1, first];
    const result = winner === (side ? -1 : 1) ? "Won" : forfeit ? "Forfeited" : winner ? "Lost" : "Drew";
    return element("option", `${n + 1}. ${result}, playing ${SIDES[side]}, against ${players[other]}`);
  }));
  if (own.length) choice.onchange();
}

addEventListener("hashchange", () => (showPlayer(), choice.focus()));
showPlayer();
