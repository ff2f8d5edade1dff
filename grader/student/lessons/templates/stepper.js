// A recorded run, forwards and back: source, variables, call stack, output and the tree of calls.

const MOST_CALLS_DRAWN = 200;
const CONNECT_FOUR = /'((?:[.XO]{7}\/){5}[.XO]{7})'/g;

// A state of Connect Four is shown as its board.
const withBoards = (text) => text.replace(CONNECT_FOUR, (_, rows) => `\n${rows.replaceAll("/", "\n")}\n`).trimEnd();

// Gives each step its call, and each call the steps at which it starts and ends.
function callsOf(steps, verdicts) {
  const top = { text: "the program", label: "program", start: 0, end: Infinity, inner: [] };
  let call = top;
  let drawn = 0;
  steps.forEach((step, number) => {
    step.globals ??= steps[number - 1]?.globals ?? [];
    if (step.event === "call") {
      const values = step.variables.filter(([name]) => name !== "self").map(([, value]) => value);
      const telling = values.filter((value) => !/^(<|[A-Z][a-z]+([A-Z][a-z]+)*$)/.test(value) || /^(True|False|None)$/.test(value));
      const text = `${step.function}(${values.join(", ")})`;
      const label = `${step.function}(${telling.join(", ")})`;
      const [isRight, expected] = verdicts[number] ?? [];
      call = { text, label, isRight, expected, start: number, end: Infinity, inner: [], outer: call };
      if (drawn++ < MOST_CALLS_DRAWN) call.outer.inner.push(call);
    }
    step.call = call;
    if (["return", "raise"].includes(step.event) && call !== top) {
      Object.assign(call, { end: number, value: step.value });
      call = call.outer;
    }
  });
  return top.inner.length === 1 ? top.inner[0] : top;
}

function sayStep(step) {
  const call = step.call.text.replace(CONNECT_FOUR, "board");
  if (step.event === "call") return `${call} is called.`;
  if (step.event === "line") return `Line ${step.line} ${step.is_resumed ? "goes on" : "is next"}.`;
  const verdict = { true: " That is right.", false: ` Expected: ${step.call.expected}.` }[step.call.isRight] ?? "";
  return `${call} ${step.event === "raise" ? "raises" : "returns"} ${step.value}.${verdict}`;
}

// A long text goes on in a further line, after a comma if it can.
function wrapped(text) {
  return withBoards(text).match(/\S.{0,31}(,(?= )|$)|\S.{0,31}/g) ?? [];
}

function callNode(call, number, current, firstWrong) {
  const isDone = call.end <= number;
  const verdict = { true: " ✓", false: " ✗" }[call.isRight] ?? "";
  const result = call.value === undefined ? [""] : wrapped(`→ ${call.value}${verdict}`);
  if (call.start === firstWrong) result.push("first wrong call");
  const state = call.start > number ? "future" : call === current ? "current" : isDone ? "returned" : "open";
  return {
    lines: [...wrapped(call.label), ...result.map((line) => (isDone ? line : ""))],
    room: Math.max(...result.map((line) => line.length)),
    kind: state + ((isDone && { true: " done", false: " wrong" }[call.isRight]) || ""),
    children: call.inner.map((each) => callNode(each, number, current, firstWrong)),
  };
}

function table(headings, rows) {
  const line = (tag) => (cells) => element("tr", cells.map((cell) => element(tag, String(cell))));
  return element("table", [element("thead", line("th")(headings)), element("tbody", rows.map(line("td")))]);
}

function dryRun(steps, sources, rest) {
  const rows = steps.map((step, number) => [
    number + 1,
    step.call.text,
    step.event === "line" ? `${step.line}${step.is_resumed ? ", the rest" : ""}: ${sources[step.file].split("\n")[step.line - 1]?.trim()}` : sayStep(step),
    [...step.variables, ...step.globals].map((pair) => pair.join(" = ")).join(", "),
    steps[number + 1]?.printed ?? rest,
  ]);
  const [, body] = pane("Dry run", "dry-run");
  body.append(table(["Step", "In", "What happens", "Variables before it", "Prints"], rows));
  return element("details", [element("summary", "The whole dry run, as a table"), body]);
}

// Gives a way to mark the suspect line, for when that is found later.
function stepper(holder, trace) {
  const { sources, steps, rest, ending, verdicts, firstWrong } = trace;
  let [suspect, now] = [trace.suspect, 0];
  const root = callsOf(steps, verdicts);
  const titles = { source: "Source", variables: "Variables", globals: "Globals", stack: "Call stack", printed: "Output so far", calls: "Calls" };
  const [boxes, panes] = [{}, {}];
  for (const [name, title] of Object.entries(titles)) [boxes[name], panes[name]] = pane(title, name);
  const status = element("p", [], { className: "status", role: "status" });

  function show(number) {
    const step = steps[(now = number)];
    const file = (step ?? steps.at(-1))?.file ?? Object.keys(sources)[0];
    const lines = sources[file].trimEnd().split("\n").map((line, n) =>
      element("span", `${line}\n`, { className: n + 1 === step?.line ? "current" : "" }));
    if (file === suspect?.[0]) lines[suspect[1] - 1]?.classList.add("suspected");
    boxes.source.firstChild.textContent = `Source: ${file}`;
    panes.source.replaceChildren(element("pre", lines, { className: "numbered" }));
    status.textContent = step ? sayStep(step) : ending;
    const before = new Map(steps[number - 1]?.globals);
    const line = (pair, isNew) => element("div", withBoards(pair.join(" = ")), { className: isNew ? "changed" : "" });
    panes.variables.replaceChildren(...(step?.variables ?? []).map((pair) => line(pair)));
    panes.globals.replaceChildren(...((step ?? steps.at(-1))?.globals ?? []).map((pair) => line(pair, number && before.get(pair[0]) !== pair[1])));
    panes.stack.replaceChildren();
    for (let call = step?.call; call?.outer; call = call.outer) panes.stack.append(element("div", call.text.replace(CONNECT_FOUR, "board")));
    panes.printed.textContent = steps.slice(0, number + 1).map((each) => each.printed).join("") + (step ? "" : rest);
    panes.printed.scrollTop = panes.printed.scrollHeight;
    panes.calls.replaceChildren(drawTree(callNode(root, number, step?.call, firstWrong), "The calls so far, with what each gave back"));
    for (const name of ["source", "calls"]) reveal(panes[name], panes[name].querySelector(".current"));
  }

  const { bar, reset } = controls(show);
  if (firstWrong !== null) {
    const onclick = () => reset(steps.length + 1, steps[firstWrong].call.end);
    bar.append(element("button", "First wrong call", { type: "button", onclick }));
  }
  const has = (name) => steps.some((step) => step[name].length);
  const facts = [has("variables") && boxes.variables, has("globals") && boxes.globals, root.outer || root.inner.length ? boxes.stack : null, boxes.printed];
  holder.replaceChildren(
    element("div", [bar, status], { className: "steering" }),
    boxes.source,
    element("div", facts.filter(Boolean), { className: "facts" }),
    ...(root.outer || root.inner.length ? [boxes.calls] : []),
    dryRun(steps, sources, rest),
  );
  reset(steps.length + 1, 0);
  return (place) => ((suspect = place), show(now));
}

for (const each of document.querySelectorAll(".stepper > script")) stepper(each.parentNode, JSON.parse(each.textContent));
