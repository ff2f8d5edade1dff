// Replays the games of the player whose alias is in the page's address. pages.py provides the data.

const replayData = JSON.parse(document.getElementById("data").textContent);
const { start: emptyBoard, before: presetMoves, players, aliases } = replayData;
// `first` and `second` are indexes into `players`. `winner` is 1 for the first, -1 for the second, or 0.
const games = replayData.games.map(([first, second, winner, moves, forfeit, openingLength]) =>
  ({ first, second, winner, moves, forfeit, openingLength }));
const section = document.getElementById("replay");
const gameChoice = section.querySelector("select");
const SIDE_NAMES = emptyBoard.kind === "pile" ? ["first", "second"] : ["X", "O"];
let playersGames = [];

// Return the position after these moves. They are known to be legal, so this only places the pieces.
// The page has no server to ask, and storing every position of every game would make it far too large.
function viewAfter(moves) {
  if (emptyBoard.kind === "pile") {
    const taken = moves.reduce((sum, move) => sum + move, 0);
    return { ...emptyBoard, sticks: emptyBoard.sticks - taken };
  }
  const squares = [...emptyBoard.rows.join("")];
  const width = emptyBoard.rows[0].length;
  const lowestFreeSquare = (column) => squares.findLastIndex((piece, n) => n % width === column - 1 && piece === ".");
  moves.forEach((move, turn) => {
    squares[emptyBoard.kind === "squares" ? move : lowestFreeSquare(move)] = SIDE_NAMES[turn % 2];
  });
  const rows = emptyBoard.rows.map((_, row) => squares.slice(row * width, (row + 1) * width).join(""));
  return { ...emptyBoard, rows };
}

const namesIn = (game) => [game.first, game.second].map((player, side) => `${players[player]} (${SIDE_NAMES[side]})`);

// Describe the last of the game's first `count` moves, or introduce the game if `count` is 0.
function describeMove(game, count) {
  if (!count) return `${namesIn(game).join(" against ")}, after a random opening of ${game.openingLength} moves.`;
  const side = (presetMoves.length + count - 1) % 2;
  const isOpening = count <= game.openingLength;
  const mover = isOpening ? `Random opening, move ${count} of ${game.openingLength}, drawn for ${SIDE_NAMES[side]}` : namesIn(game)[side];
  return `${mover}: ${moveName(emptyBoard, game.moves[count - 1]).toLowerCase()}.`;
}

function describeEnding(game) {
  if (!game.winner) return game.forfeit ? "Both forfeit." : "A draw.";
  const winnerName = namesIn(game)[game.winner > 0 ? 0 : 1];
  if (!game.forfeit) return `${winnerName} wins.`;
  const reason = game.forfeit.endsWith(".") ? game.forfeit : `${game.forfeit}.`;
  return `${winnerName} wins by forfeit. ${reason}`;
}

// Show the chosen game after its first `count` moves.
function showPosition(count) {
  const game = playersGames[gameChoice.selectedIndex];
  const moves = [...presetMoves, ...game.moves.slice(0, count)];
  section.querySelector("#position").replaceChildren(drawBoard(viewAfter(moves), moves.at(-1), null, false));
  const ending = count === game.moves.length ? ` ${describeEnding(game)}` : "";
  section.querySelector("[role=status]").textContent = describeMove(game, count) + ending;
}

const { bar, reset } = controls(showPosition);

function showChosenGame() {
  reset(playersGames[gameChoice.selectedIndex].moves.length + 1, 0);
}

// Describe one of a player's games for the list to choose from.
function gameLabel(game, player) {
  const isFirst = game.first === player;
  let result = "Drew";
  if (game.winner === (isFirst ? 1 : -1)) result = "Won";
  else if (game.forfeit) result = "Forfeited";
  else if (game.winner) result = "Lost";
  return `${result}, playing ${SIDE_NAMES[isFirst ? 0 : 1]}, against ${players[isFirst ? game.second : game.first]}`;
}

// List the games of the player that the address names, or of the best player if it names none.
function showPlayer() {
  const alias = new URLSearchParams(location.hash.slice(1)).get("player");
  const player = Math.max(aliases.indexOf(alias), 0);
  playersGames = games.filter((game) => game.first === player || game.second === player);
  section.querySelector("h2").textContent = `Games of ${players[player]}`;
  document.querySelectorAll("td a").forEach((link, index) => {
    link.ariaCurrent = index === player ? "true" : null;
  });
  gameChoice.replaceChildren(...playersGames.map((game, index) => element("option", `${index + 1}. ${gameLabel(game, player)}`)));
  if (playersGames.length) showChosenGame();
}

gameChoice.after(bar);
gameChoice.onchange = showChosenGame;
addEventListener("hashchange", () => {
  showPlayer();
  gameChoice.focus();
});
showPlayer();
