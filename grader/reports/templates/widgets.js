// Widgets that the step-through, the demos and the replays share: a drawn tree, scrolling panes,
// and the controls that move through a series of steps.

// Returns a new SVG element with these attributes and this text.
function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

// Returns an SVG drawing of a tree. Each node has `children`, `lines` of text, and a CSS class
// in `kind`. Its optional `room` is a minimum width in characters, so that the layout stays the
// same when the text changes. `description` is for screen readers.
function drawTree(root, description) {
  const letterWidth = 8;
  const lineHeight = 16;
  const levelGap = 26;
  const all = [];
  (function list(node, level) {
    all.push(Object.assign(node, { level }));
    for (const child of node.children) list(child, level + 1);
  })(root, 0);
  const height = lineHeight * Math.max(...all.map((node) => node.lines.length)) + 10;
  // From the leaves up: `span` is the width of a whole subtree, and `below` that of its children.
  for (const node of [...all].reverse()) {
    node.width = letterWidth * Math.max(node.room ?? 1, ...node.lines.map((line) => line.length)) + 16;
    node.below = node.children.reduce((sum, child) => sum + child.span, 0);
    node.span = Math.max(node.width + 10, node.below);
  }
  const edges = shape("g", {});
  const boxes = shape("g", {});
  // From the root down: centre each node in its span, and place its children side by side.
  root.left = 0;
  for (const node of all) {
    node.x = node.left + node.span / 2;
    node.y = 4 + node.level * (height + levelGap);
    let left = node.x - node.below / 2;
    for (const child of node.children) {
      child.left = left;
      left += child.span;
      const ends = { x1: node.x, y1: node.y + height, x2: left - child.span / 2, y2: node.y + height + levelGap };
      edges.append(shape("line", { ...ends, class: child.kind }));
    }
    const box = shape("g", { class: `node ${node.kind}`, transform: `translate(${node.x} ${node.y})` });
    box.append(shape("rect", { x: -node.width / 2, width: node.width, height, rx: node.children.length ? 12 : 3 }));
    node.lines.forEach((line, n) =>
      box.append(shape("text", { y: height / 2 + lineHeight * (n - (node.lines.length - 1) / 2) }, line)));
    boxes.append(box);
  }
  const size = { width: root.span, height: Math.max(...all.map((node) => node.y)) + height + 4 };
  const svg = shape("svg", { ...size, class: "tree", role: "img", "aria-label": description });
  svg.append(edges, boxes);
  return svg;
}

// Scrolls `pane` so that the element `inner` is visible. The page itself is never scrolled.
function reveal(pane, inner) {
  if (!inner) return;
  const outer = pane.getBoundingClientRect();
  const box = inner.getBoundingClientRect();
  if (box.top < outer.top || box.bottom > outer.bottom) pane.scrollTop += box.top - outer.top - outer.height / 2;
  if (box.width < outer.width && (box.left < outer.left || box.right > outer.right))
    pane.scrollLeft += box.left + box.width / 2 - outer.left - outer.width / 2;
}

// Returns two elements: a pane with its title, and the empty body inside it.
function pane(title, className) {
  const body = element("div", [], { className: `pane ${className}`, tabIndex: 0, role: "group", ariaLabel: title });
  return [element("div", [element("h3", title), body]), body];
}

// Creates the buttons and the slider that move through steps, and calls `show(step)` on each move.
// Returns `bar`, the element to add to the page, and `reset(stepCount, step)`, which starts a series.
// The arrow keys work while any control has the focus. "Play" advances by itself until it reaches
// the last step, the user moves to a step, or `reset` is called.
function controls(show) {
  const millisecondsPerStep = 1000;
  const slider = element("input", [], { type: "range", min: 0, ariaLabel: "Step" });
  const count = element("span", [], { className: "place" });
  const play = element("button", "Play", { type: "button", className: "play" });
  let timer = null;
  const isAtEnd = () => slider.value === slider.max;
  const go = (step, keepsPlaying = false) => {
    slider.value = step;
    clearTimeout(timer);
    timer = keepsPlaying && !isAtEnd() ? setTimeout(() => go(slider.valueAsNumber + 1, true), millisecondsPerStep) : null;
    play.textContent = timer ? "Pause" : "Play";
    count.textContent = `${slider.valueAsNumber + 1} / ${Number(slider.max) + 1}`;
    show(slider.valueAsNumber);
  };
  const by = (change) => go(Math.max(0, Math.min(slider.max, slider.valueAsNumber + change)));
  const moves = { First: -Infinity, Back: -1, Next: 1, Last: Infinity };
  const buttons = Object.entries(moves).map(([name, change]) =>
    element("button", name, { type: "button", onclick: () => by(change) }));
  slider.oninput = () => by(0);
  play.onclick = () => go(isAtEnd() ? 0 : slider.valueAsNumber, !timer);
  const bar = element("div", [...buttons, play, slider, count], { className: "controls" });
  bar.onkeydown = (event) => {
    const change = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!change || event.target === slider) return;
    event.preventDefault();
    by(change);
  };
  const reset = (steps, step) => {
    slider.max = steps - 1;
    go(step);
  };
  return { bar, reset };
}
