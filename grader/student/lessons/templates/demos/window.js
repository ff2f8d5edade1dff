// Alpha-beta's windows and cut-offs. The demos of move order and of the table record them too.

const windowText = (alpha, beta) => `α ${signed(alpha)} β ${signed(beta)}`;
const leavesRead = (root) => leavesOf(root).filter((leaf) => leaf.kind === "done").length;
const readingText = (root) => `It took ${leavesRead(root)} of ${counted(leavesOf(root).length, "leaf", "leaves")}.`;

// What the search has proved of a node. Its value lies from `low` to `high`, and `found` is the
// best that has come back to it. That may be just one end of the range, or tell nothing yet.
function provedText({ found, low, high }) {
  if (found === undefined || (found !== low && found !== high)) return "";
  return `${low === high ? "" : found === low ? "≥ " : "≤ "}${signed(found)}`;
}

function prunedView(root, at, withWindows = true) {
  const title = (node) => [node.name, sideName(node.isMax), provedText(node)].filter(Boolean).join(" ");
  const lines = (node) => (node.children.length ? [title(node), ...(withWindows ? [node.window ?? ""] : [])] : [signed(node.value)]);
  return treeView(root, at, lines, (node) => (node.children.length ? (withWindows ? 11 : 8) : 2));
}

function markSkipped(nodes) {
  for (const node of nodes.flatMap(nodesOf)) node.kind = "cut";
}

// Calls `note(node, sentence)` at each moment. `recall` may settle a node without its children, and
// `store` hears of each one that was searched. Both get the window that the node began with.
function recordPruning(root, note, { recall, store } = {}) {
  (function visit(at, ...began) {
    if (!at.children.length) {
      Object.assign(at, { kind: "done", found: at.value, low: at.value, high: at.value });
      return note(at, `This leaf is read: ${signed(at.value)}.`);
    }
    const name = at.name ?? sideName(at.isMax);
    const best = (values) => bestFor(at.isMax, values);
    const bounds = [...began];
    const own = at.isMax ? 0 : 1;
    Object.assign(at, { kind: "open", window: windowText(...bounds) });
    note(at, `${name} starts with the window ${at.window}.`);
    if (recall?.(at, ...began)) return;

    const waiting = [...at.children];
    while (waiting.length) {
      const child = waiting.shift();
      visit(child, ...bounds);
      bounds[own] = best([bounds[own], child.found]);
      const skipped = bounds[0] >= bounds[1] ? waiting.splice(0) : [];
      markSkipped(skipped);
      at.window = windowText(...bounds);
      at.found = best([at.found ?? child.found, child.found]);
      at.low = best(at.children.map((each) => each.low ?? -Infinity));
      at.high = best(at.children.map((each) => each.high ?? Infinity));
      let remark = "";
      if (skipped.length) remark = " Alpha has reached beta, so the rest is cut off.";
      else if (!waiting.length && at.low < at.high) remark = " Not all was read below it, so its result is only a bound.";
      note(at, `${name} now has ${at.window}.${remark}`);
    }
    at.kind = "done";
    store?.(at, ...began);
  })(root, -Infinity, Infinity);
}

function prunedEnding(root) {
  const dashed = leavesRead(root) < leavesOf(root).length ? "Dashed ones were cut off." : "Nothing was cut off.";
  return `The value is ${signed(root.found)}. ${readingText(root)} ${dashed}`;
}

defineDemo("window", {
  fields: (tree) => ({ tree: treeField(tree), starter: starterField() }),
  panes: { picture: "Each node with its window" },

  record({ tree, starter }, keep) {
    const root = growTree(tree, openList, starter === "MAX");
    const note = (at, sentence) => keep(sentence, { picture: prunedView(root, at) });
    recordPruning(root, note);
    note(root, prunedEnding(root));
  },
});
