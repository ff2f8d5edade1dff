// What the demos are made of. A demo reads its fields, and records moments: a sentence, and a view
// for each pane. The controls then move through them. The limits are those of demos.py.

const TREE_LIMITS = { nodes: 150, levels: 6, number: 999, letters: 2000 };

const signed = (number) => String(number + 0).replace("Infinity", "∞").replace("-", "−");
const sideName = (isMax) => (isMax ? "MAX" : "MIN");
const bestFor = (isMax, values) => (isMax ? Math.max(...values) : Math.min(...values));
const counted = (number, one, many = `${one}s`) => `${number} ${number === 1 ? one : many}`;
const nodesOf = (node) => [node, ...node.children.flatMap(nodesOf)];
const leavesOf = (root) => nodesOf(root).filter((node) => !node.children.length);

// `fields(start)` makes the fields from the lesson's block, and `panes` has each pane's title.
// `record(values, keep)` calls `keep(sentence, views)` for each moment, and gets that step's number.
function defineDemo(name, { fields, panes, record }) {
  for (const holder of document.querySelectorAll(`.demo.${name}`)) {
    const inputs = fields(JSON.parse(holder.dataset.start));
    const editor = element("div", Object.values(inputs).flatMap((each) => each.parts), { className: "editor" });
    const problem = element("p", [], { className: "bad", role: "alert" });
    const status = element("p", [], { className: "status", role: "status" });
    const shown = Object.entries(panes).map(([key, title]) => [key, ...pane(title, key)]);
    let moments = [];

    const { bar, reset } = controls((number) => {
      status.textContent = moments[number].sentence;
      for (const [key, , body] of shown) {
        body.replaceChildren(moments[number].views[key](panes[key]));
        if (body.firstChild.matches(".strip")) body.scrollLeft = 0; // Or its headings may cover the cell.
        reveal(body, body.querySelector(".node.current, td.current"));
      }
    });

    editor.oninput = () => {
      const recorded = [];
      try {
        const values = Object.entries(inputs).map(([key, each]) => [key, each.read()]);
        record(Object.fromEntries(values), (sentence, views) => recorded.push({ sentence, views }));
      } catch (error) {
        if (!(error instanceof BadInput)) throw error;
        if (problem.textContent !== error.message) problem.textContent = error.message;
        return; // The last good moments stay on show.
      }
      [problem.textContent, moments] = ["", recorded];
      reset(moments.length, moments.length - 1);
    };
    holder.append(editor, problem, bar, status, element("div", shown.map(([, box]) => box), { className: "views" }));
    editor.oninput();
  }
}

// Fields. Each has the `parts` to show, and `read`, which gives its value or throws BadInput.

class BadInput extends Error {}

function insist(isFine, message) {
  if (!isFine) throw new BadInput(message);
}

function labelledField(label, input, parse) {
  const read = () => {
    try {
      input.ariaInvalid = null;
      return parse(input);
    } catch (error) {
      input.ariaInvalid = "true";
      error.message = `${label}: ${error.message}`;
      throw error;
    }
  };
  return { input, read, parts: [element("label", [element("span", label), input], { className: `of-${input.type}` })] };
}

function numberField(label, value, min, max, step = 1) {
  return labelledField(label, element("input", [], { type: "number", min, max, step, value }), ({ valueAsNumber: number }) => {
    const isFine = number >= min && number <= max && (step < 1 || Number.isInteger(number));
    insist(isFine, `write a ${step < 1 ? "" : "whole "}number from ${min} to ${max}.`);
    return number;
  });
}

function textField(label, value, parse) {
  const input = element("input", [], { value, spellcheck: false, autocapitalize: "off", autocomplete: "off" });
  return labelledField(label, input, () => {
    insist(input.value.length <= TREE_LIMITS.letters, `that is too long. The limit is ${TREE_LIMITS.letters} characters.`);
    return parse(input.value.replaceAll("−", "-"));
  });
}

function choiceField(label, choices) {
  return labelledField(label, element("select", choices.map((each) => element("option", each))), ({ value }) => value);
}

function switchField(label) {
  return labelledField(label, element("input", [], { type: "checkbox" }), ({ checked }) => checked);
}

const starterField = () => choiceField("First to move", ["MAX", "MIN"]);
const seedField = (seed) => numberField("Seed", seed, 0, 9999);

function takesField(start) {
  const made = textField("Takes", start.join(", "), (text) => {
    const takes = text.split(/[\s,]+/).filter(Boolean);
    const isFine = takes.every((take) => /^[1-9]$/.test(take)) && new Set(takes).size === takes.length;
    insist(isFine && takes.length >= 1 && takes.length <= 4, "write 1 to 4 different numbers from 1 to 9, such as 1, 2, 3.");
    return takes.map(Number);
  });
  made.parts[0].className = "of-takes";
  return made;
}

// Trees, as they are written: numbers in nested lists.

const writtenTree = (tree) => JSON.stringify(tree).replaceAll(",", ", ");

function parseLists(text, example) {
  try {
    return JSON.parse(text);
  } catch {
    throw new BadInput(`write numbers in lists, such as ${example}.`);
  }
}

// Makes the nodes of a tree, each with its minimax `value`. `open(item, level)` gives what is known
// of an item, and the items `below` it. One with nothing below it has its own `value`.
function growTree(first, open, firstIsMax = true) {
  const { nodes, levels, number } = TREE_LIMITS;
  let count = 0;
  return (function grow(item, level, isMax) {
    insist(level <= levels, `that is too deep. The limit is ${levels} moves.`);
    insist(++count <= nodes, `that is too large. The limit is ${nodes} nodes.`);
    const { below = [], ...known } = open(item, level);
    const isNumber = Number.isInteger(known.value) && Math.abs(known.value) <= number;
    insist(isNumber || !("value" in known), `each value must be a whole number from −${number} to ${number}.`);
    const children = below.map((each) => grow(each, level + 1, !isMax));
    const value = children.length ? bestFor(isMax, children.map((child) => child.value)) : known.value;
    return { ...known, value, level, isMax, children, kind: "waiting" };
  })(first, 0, firstIsMax);
}

function openList(item) {
  if (!Array.isArray(item)) return { value: item };
  insist(item.length, "no list may be empty.");
  return { below: item };
}

// The tree as text, and a box for each leaf. A change to either shows in the other.
function treeField(start) {
  const leaves = element("div", [], { className: "leaves" });
  let [tree, boxes] = [start, []];
  const made = textField("Tree", writtenTree(start), (text) => {
    const typed = parseLists(text, "[[3, 5], [2, 9]]");
    const values = leavesOf(growTree(typed, openList)).map((leaf) => leaf.value);
    if (String(values) !== String(boxes.map((box) => box.valueAsNumber))) {
      boxes = values.map((value, n) => element("input", [], { type: "number", value, ariaLabel: `Leaf ${n + 1}` }));
      leaves.replaceChildren(element("span", "Leaves"), ...boxes);
    }
    return (tree = typed);
  });
  leaves.oninput = () => {
    const values = boxes.map((box) => box.valueAsNumber);
    const refill = (item) => (Array.isArray(item) ? item.map(refill) : values.shift());
    made.input.value = writtenTree(refill(tree));
  };
  return { ...made, parts: [...made.parts, leaves] };
}

// Views. Each keeps what it is given as it is now, and gives a function that draws it later.

// Room is kept for nodes that are added later, so that nothing moves as the tree grows.
function treeView(root, current, linesOf, room) {
  const kindOf = (node) => (node === current ? `${node.kind} current` : node.kind);
  const now = new Map(nodesOf(root).map((node) => [node, { lines: linesOf(node), kind: kindOf(node) }]));
  const picture = (node) => ({
    ...(now.get(node) ?? { lines: [""], kind: "future" }),
    room: room(node),
    children: node.children.map(picture),
  });
  return (title) => drawTree(picture(root), title);
}

// A table that fills from left to right: a row for each heading, and the cells of each column.
function stripView(headings, columns, current = -1) {
  const cells = (row) => columns.map((column, n) => element("td", String(column[row]), { className: n === current ? "current" : "" }));
  const rows = () => headings.map((heading, row) => element("tr", [element("th", heading, { scope: "row" }), ...cells(row)]));
  return () => element("table", element("tbody", rows()), { className: "strip" });
}

// Gives a function that draws a whole number below its argument, the same ones for the same seed.
function seededDraws(seed) {
  let word = seed;
  return (limit) => {
    word = (word + 0x9e3779b9) | 0;
    const mixed = Math.imul(word ^ (word >>> 16), 0x21f0aaad);
    return Math.floor(((Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 0) / 2 ** 32) * limit);
  };
}
