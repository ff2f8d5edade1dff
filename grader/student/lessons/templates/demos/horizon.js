// A tree with a guess at every node, and a search that sees only so far. A node is written as
// [its guess, its children...], and a finished game as its score.

function openGuess(item) {
  if (!Array.isArray(item)) return { value: item, guess: item };
  insist(item.length >= 2, "each list needs a guess, and then at least one child.");
  return { value: item[0], guess: item[0], below: item.slice(1) };
}

function parseGuesses(text) {
  const example = "[0, [6, 2, 7], [4, 5, 4]]";
  const root = growTree(parseLists(text, example), openGuess);
  insist(root.children.length, `the root needs a move, as in ${example}.`);
  return root;
}

// How a node looks, and which of its moves looks best, with the horizon at the level `depth`.
function outlookOf(node, depth) {
  if (node.level === depth || !node.children.length) return { value: node.guess };
  const values = node.children.map((child) => outlookOf(child, depth).value);
  const value = bestFor(node.isMax, values);
  return { value, move: values.indexOf(value) + 1 };
}

defineDemo("horizon", {
  fields: ({ tree, depth }) => ({
    root: textField("Tree", writtenTree(tree), parseGuesses),
    depth: numberField("Depth", depth, 1, TREE_LIMITS.levels),
  }),
  panes: { picture: "The tree. Dotted nodes are past the horizon", depths: "The choice at each depth" },

  record({ root, depth }, keep) {
    const deepest = Math.max(depth, ...nodesOf(root).map((node) => node.level));
    const outlooks = Array.from({ length: deepest }, (_, n) => outlookOf(root, n + 1));
    const columns = outlooks.map(({ move, value }, n) => [n + 1, move, signed(value)]);
    const lines = (node) => (node.children.length
      ? [`${sideName(node.isMax)} ${node.shown ?? ""}`.trim(), `guess ${signed(node.guess)}`]
      : [signed(node.guess)]);
    const note = (at, sentence) => keep(sentence, {
      picture: treeView(root, at, lines, (node) => (node.children.length ? 8 : 2)),
      depths: stripView(["Depth", "Move", "Value"], columns, depth - 1),
    });

    for (const node of nodesOf(root)) if (node.level > depth) node.kind = "beyond";
    note(root, `MAX looks ${counted(depth, "move")} ahead.`);
    (function visit(at) {
      const { value, move } = outlookOf(at, depth);
      if (move) at.children.forEach(visit);
      Object.assign(at, { kind: "done", shown: signed(value) });
      if (move) note(at, `${sideName(at.isMax)} takes the ${at.isMax ? "highest" : "lowest"} value: ${at.shown}. Its own guess is not used.`);
      else if (at.children.length) note(at, `This node is on the horizon, so its guess stands: ${at.shown}.`);
      else note(at, `The game is over here, with a score of ${at.shown}.`);
    })(root);

    const { value, move } = outlooks[depth - 1];
    const chosen = root.children[move - 1];
    const truth = nodesOf(root).some((node) => node.kind === "beyond")
      ? `Played to the end, that move gives ${signed(chosen.value)}, and the best gives ${signed(root.value)}.`
      : "The search saw every game to its end.";
    chosen.kind = "done chosen";
    note(root, `At depth ${depth}, MAX chooses move ${move}, with the value ${signed(value)}. ${truth}`);
  },
});
