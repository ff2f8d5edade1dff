// The same tree with its moves in different orders, and how many leaves alpha-beta reads.

const gainOf = (node, child) => (node.isMax ? child.value : -child.value);

// Each gives a child its rank among its siblings. The lowest goes first.
const MOVE_ORDERS = {
  "as written": () => 0,
  "best first": (node, child) => -gainOf(node, child),
  "worst first": gainOf,
  shuffled: (node, child, draw) => draw(2 ** 30),
};

// The fewest leaves that prove the root's value, which is what the luckiest order reads. With b moves
// everywhere and d levels, it is Knuth and Moore's b^ceil(d/2) + b^floor(d/2) - 1.
function fewestLeaves(root) {
  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
  // To show that one player gets at least the root's value: one move of theirs, and every reply.
  const toEnsure = (node, forMax) => {
    if (forMax ? node.value < root.value : node.value > root.value) return Infinity;
    const costs = node.children.map((child) => toEnsure(child, forMax));
    return !costs.length ? 1 : node.isMax === forMax ? Math.min(...costs) : sum(costs);
  };
  // To show the value itself: that of one best move, and that no other move is better.
  const toProve = (node) => {
    const others = (best) => node.children.filter((child) => child !== best).map((child) => toEnsure(child, !node.isMax));
    const costs = node.children.filter((child) => child.value === root.value).map((best) => toProve(best) + sum(others(best)));
    return costs.length ? Math.min(...costs) : 1;
  };
  return toProve(root);
}

defineDemo("order", {
  fields: (tree) => ({ tree: treeField(tree), order: choiceField("Order", Object.keys(MOVE_ORDERS)), seed: seedField(1) }),
  panes: { picture: "The tree, in the order that is searched", counts: "Leaves" },

  record({ tree, order, seed }, keep) {
    const [root, draw] = [growTree(tree, openList), seededDraws(seed)];
    for (const node of nodesOf(root)) {
      for (const child of node.children) child.rank = MOVE_ORDERS[order](node, child, draw);
      node.children.sort((one, other) => one.rank - other.rank);
    }
    const [fewest, all] = [fewestLeaves(root), leavesOf(root).length];
    const note = (at, sentence) => keep(sentence, {
      picture: prunedView(root, at, false),
      counts: stripView(["Read", "Knuth-Moore minimum", "All"], [[leavesRead(root), fewest, all]]),
    });
    recordPruning(root, note);
    note(root, `${prunedEnding(root)} The minimum is ${fewest}.`);
  },
});
