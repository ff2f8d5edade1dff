// The tree of a Monte Carlo search of Nim, as it grows by one node in each round.

defineDemo("mcts", {
  fields: ({ sticks, takes, playouts, c, seed }) => ({
    sticks: numberField("Sticks", sticks, 1, 15),
    takes: takesField(takes),
    playouts: numberField("Playouts", playouts, 2, 100),
    c: numberField("c", c, 0, 10, 0.1),
    seed: seedField(seed),
  }),
  panes: { picture: "Sticks left, the mover's total/visits, and UCB", choices: "MAX's moves at the root" },

  record({ sticks, takes, playouts, c, seed }, keep) {
    const movesFrom = (pile) => takes.filter((take) => take <= pile);
    insist(movesFrom(sticks).length, "Takes: MAX has no move. Add a smaller take, or more sticks.");
    const draw = seededDraws(seed);
    const nodeOf = (pile, moverIsMax, parent) => ({ pile, moverIsMax, parent, total: 0, visits: 0, children: [] });
    const root = nodeOf(sticks, false);
    const takeOf = (node) => node.parent.pile - node.pile;
    const untried = (node) => movesFrom(node.pile)[node.children.length];
    const score = ({ total, visits, parent }) => (visits ? total / visits + c * Math.sqrt(Math.log(parent.visits) / visits) : Infinity);
    const scoreText = (node) => (node.visits ? score(node).toFixed(2) : "∞");
    const highest = (nodes, by) => nodes.reduce((best, node) => (by(node) > by(best) ? node : best));
    const lines = (node) => [
      `${node.pile} left`,
      `${sideName(node.moverIsMax)} ${node.total}/${node.visits}`,
      ...(node.parent ? [`UCB ${scoreText(node)}`] : []),
    ];
    const note = (path, sentence, kind = "path") => {
      for (const node of nodesOf(root)) node.kind = path.includes(node) ? kind : "";
      const columns = root.children.map((node) => [takeOf(node), node.total, node.visits]);
      keep(sentence, {
        picture: treeView(root, path.at(-1), lines, (node) => (node.children.length ? 9 : 8)),
        choices: stripView(["Take", "Total", "Visits"], columns, root.children.indexOf(path[1])),
      });
    };

    function showSelection(path, round) {
      while (path.at(-1).children.length && !untried(path.at(-1))) path.push(highest(path.at(-1).children, score));
      const way = path.length > 1 ? `the highest UCB leads to ${path.slice(1).map((node) => node.pile).join(", then ")} left` : "stay at the root";
      note(path, `Round ${round}. Select: ${way}. ${untried(path.at(-1)) ? "A move there has not been tried." : "The game is over there."}`);
    }

    function showExpansion(path) {
      const end = path.at(-1);
      const take = untried(end);
      if (!take) return note(path, "Expand: a finished game has no moves, so nothing is added.");
      if (!end.visits) return note(path, "Expand: the root is new itself, so it gets the first playout.");
      path.push(nodeOf(end.pile - take, !end.moverIsMax, end));
      end.children.push(path.at(-1));
      note(path, `Expand: ${sideName(!end.moverIsMax)} takes ${take}, and the pile of ${end.pile - take} joins the tree.`);
    }

    // Gives whether MAX won. The last player who could move is the winner.
    function showPlayout(path) {
      let { pile, moverIsMax } = path.at(-1);
      const piles = [pile];
      for (let moves; (moves = movesFrom(pile)).length; moverIsMax = !moverIsMax) piles.push((pile -= moves[draw(moves.length)]));
      note(path, `Play out: ${piles.length > 1 ? `random moves go ${piles.join(" → ")}` : `there is no move from ${pile}`}. ${sideName(moverIsMax)} wins.`);
      return moverIsMax;
    }

    function showBackUp(path, maxWon) {
      for (const node of path) [node.visits, node.total] = [node.visits + 1, node.total + (node.moverIsMax === maxWon)];
      note(path, `Back up: each node on the way gets a visit. Those whose mover is ${sideName(maxWon)} also get 1 on their total.`);
    }

    for (let round = 1; round <= playouts; round++) {
      const path = [root];
      showSelection(path, round);
      showExpansion(path);
      showBackUp(path, showPlayout(path));
    }
    const chosen = highest(root.children, (node) => node.visits);
    note([root, chosen], `After ${playouts} playouts, MAX takes ${takeOf(chosen)}: no move has more visits than its ${chosen.visits}.`, "chosen");
  },
});
