// One tree, scored by minimax and by negamax side by side.

defineDemo("both-ways", {
  fields: (tree) => ({ tree: treeField(tree), starter: starterField() }),
  panes: { minimax: "Minimax: every value is MAX's", negamax: "Negamax: the color, and the mover's value" },

  record({ tree, starter }, keep) {
    const root = growTree(tree, openList, starter === "MAX");
    const forMax = (node) => signed(node.value);
    const forMover = (node) => signed(node.isMax ? node.value : -node.value);
    const color = (node) => (node.isMax ? "+1" : "−1");
    const once = (node, text) => (node.kind === "done" ? text : "");
    const minimax = (node) => (node.children.length ? [sideName(node.isMax), once(node, forMax(node))] : [forMax(node)]);
    const negamax = (node) => [color(node), once(node, forMover(node))];
    const room = (node) => String(Math.abs(node.value)).length + 1;
    const note = (at, sentence) =>
      keep(sentence, { minimax: treeView(root, at, minimax, room), negamax: treeView(root, at, negamax, room) });

    note(root, `${starter} is to move, so the color at the root is ${color(root)}.`);
    (function visit(at) {
      at.children.forEach(visit);
      at.kind = "done";
      note(at, at.children.length
        ? `Minimax takes the ${at.isMax ? "highest" : "lowest"} child: ${forMax(at)}. Negamax negates the children, and takes the highest: ${forMover(at)}.`
        : `This leaf is ${forMax(at)} for MAX. The color is ${color(at)}, so it is ${forMover(at)} for the mover.`);
    })(root);
    note(root, `Minimax gives ${forMax(root)} for MAX. Negamax gives ${forMover(root)} for ${starter}, who is to move.`);
  },
});
