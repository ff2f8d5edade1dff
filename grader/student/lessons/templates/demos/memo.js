// The calls of a search of Nim, and the memo that they fill.

defineDemo("memo", {
  fields: ({ sticks, takes }) => ({ sticks: numberField("Sticks", sticks, 0, 30), takes: takesField(takes) }),
  panes: { picture: "The calls, by sticks left", entries: "The memo", counts: "Calls so far" },

  record({ sticks, takes }, keep) {
    const call = (pile) => ({ pile, label: "?", kind: "open", children: [] });
    const root = call(sticks);
    const piles = Array.from({ length: sticks + 1 }, (_, pile) => pile);
    const entries = []; // By pile: its result, and how many calls it would take without a memo.
    let plainCalls = 0;
    const note = (at, sentence) => keep(sentence, {
      picture: treeView(root, at, (node) => [`${node.pile} ${node.label}`], (node) => `${node.pile} lost`.length),
      entries: stripView(["Sticks", "Result"], piles.map((pile) => [pile, entries[pile]?.result ?? ""]), at.pile),
      counts: stripView(["With a memo", "Without"], [[nodesOf(root).length, plainCalls]]),
    });

    (function visit(at) {
      const name = `A pile of ${at.pile}`;
      const [entry, before] = [entries[at.pile], plainCalls];
      plainCalls += entry?.calls ?? 1;
      if (entry) {
        Object.assign(at, { label: "hit", kind: "hit" });
        return note(at, `A hit: the memo says that a pile of ${at.pile} is ${entry.result}. Solving it again would take ${counted(entry.calls, "call")}.`);
      }
      note(at, `${name} is not in the memo, so it must be solved.`);
      let reason = "";
      for (const take of takes.filter((each) => each <= at.pile)) {
        at.children.push(call(at.pile - take));
        visit(at.children.at(-1));
        if (entries[at.pile - take].result === "won") continue;
        reason = `taking ${take} leaves a lost pile`;
        break;
      }
      Object.assign(at, { label: reason ? "won" : "lost", kind: "done" });
      entries[at.pile] = { result: at.label, calls: plainCalls - before };
      reason ||= at.children.length ? "every move leaves a won pile" : "there is no move";
      note(at, `${name} is ${at.label}: ${reason}. That goes into the memo.`);
    })(root);
    note(root, `A pile of ${sticks} is ${root.label}. It took ${counted(nodesOf(root).length, "call")} with a memo, and would take ${plainCalls} without.`);
  },
});
