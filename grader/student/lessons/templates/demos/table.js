// Alpha-beta with a transposition table, and what comes of storing bounds as if they were exact.
// A game is written as "A: b c; b: 3 D; ...": each position, and where its moves lead.

function parsePositions(text) {
  const moves = new Map();
  for (const part of text.split(";").filter((each) => each.trim())) {
    const [, name, listed = ""] = part.trim().match(/^([A-Za-z]{1,3}) *:(.*)$/) ?? [];
    const targets = listed.split(/[\s,]+/).filter(Boolean);
    const isFine = targets.length && targets.every((each) => /^([A-Za-z]{1,3}|-?\d+)$/.test(each));
    insist(isFine, "write each position and its moves, such as A: b 5; b: 3 4. A name has 1 to 3 letters, and a score is a whole number.");
    insist(!moves.has(name), `${name} is listed twice.`);
    moves.set(name, targets);
  }
  insist(moves.size, "write at least one position, such as A: 3 5.");

  // A position has one level, so its name also tells who moves and the depth that is left.
  const levels = new Map();
  return growTree([...moves.keys()][0], (name, level) => {
    if (/\d/.test(name)) return { value: Number(name) };
    insist(moves.has(name), `a move leads to ${name}, which is not listed.`);
    const earlier = levels.get(name) ?? level;
    insist(earlier === level, `${name} comes after ${counted(earlier, "move")}, and also after ${level}. Keep each position on one level, with no way back to it.`);
    levels.set(name, level);
    return { name, below: moves.get(name) };
  });
}

function entryCells({ low, high }) {
  if (low === high) return ["exact", signed(low)];
  if (high === Infinity) return ["lower", `≥ ${signed(low)}`];
  return low === -Infinity ? ["upper", `≤ ${signed(high)}`] : ["both", `${signed(low)} to ${signed(high)}`];
}

defineDemo("table", {
  fields: (game) => ({
    root: textField("Game", Object.entries(game).map(([name, moves]) => `${name}: ${moves.join(" ")}`).join("; "), parsePositions),
    isCareless: switchField("Store every result as exact"),
  }),
  panes: { picture: "The search. Shaded nodes come from the table", entries: "The table, with values for MAX" },

  record({ root, isCareless }, keep) {
    const entries = new Map();
    let [hits, firstSlip] = [0, ""];
    const note = (at, sentence) => keep(sentence, {
      picture: prunedView(root, at),
      entries: stripView(
        ["Position", "Kind", "Value"],
        [...entries].map(([name, entry]) => [name, ...entryCells(entry)]),
        [...entries.keys()].indexOf(at.name),
      ),
    });

    function recall(at, alpha, beta) {
      if (!entries.has(at.name)) return false;
      const { low, high } = entries.get(at.name);
      const says = `${at.name} is ${low === high ? "exactly " : ""}${entryCells({ low, high })[1]}`;
      if (low < high && low < beta && high > alpha) {
        note(at, `The table says only that ${says}. That does not settle it in this window, so it is searched again.`);
        return false;
      }
      const found = low >= beta ? low : high;
      const isSound = found === at.value || (found < at.value ? found >= beta : found <= alpha);
      Object.assign(at, { found, low, high, kind: isSound ? "hit" : "hit wrong" });
      markSkipped(at.children);
      hits += 1;
      if (isSound) {
        note(at, `A hit: the table says that ${says}. That settles it in this window, so nothing below it is read.`);
      } else {
        const step = note(at, `Here it goes wrong. The table says that ${says}, but that was never proved. It is really ${signed(at.value)}, and this window needs to know.`);
        firstSlip ||= `At step ${step}, the table gave ${signed(found)} for ${at.name}, which is really ${signed(at.value)}.`;
      }
      return true;
    }

    function store(at, alpha, beta) {
      const { found } = at;
      const [side, why] = found <= alpha ? ["high", `at most the alpha that it began with, ${signed(alpha)}: an upper bound`]
        : found >= beta ? ["low", `at least the beta that it began with, ${signed(beta)}: a lower bound`]
        : ["", "inside the window that it began with: an exact value"];
      const earlier = entries.get(at.name) ?? { low: -Infinity, high: Infinity };
      entries.set(at.name, side && !isCareless ? { ...earlier, [side]: found } : { low: found, high: found });
      note(at, `${at.name} gives ${signed(found)}, which is ${why}. ${side && isCareless ? "Yet it is stored as exact." : "That is stored."}`);
    }

    recordPruning(root, note, { recall, store });
    const value = signed(root.found);
    if (root.found !== root.value) note(root, `The search gives ${value}, which is wrong: the value is ${signed(root.value)}. ${firstSlip}`);
    else if (firstSlip) note(root, `The value is ${value}, but only by luck. ${firstSlip}`);
    else note(root, `The value is ${value}. ${readingText(root)} The table gave ${counted(hits, "hit")}.`);
  },
});
