// A game against the student's program. The server knows the rules, and the page only the moves.

function playAgainstProgram(section) {
  const [choice, status, position, thinking] = ["select", ".status", ".position", ".thinking"].map((each) => section.querySelector(each));
  const canStep = !document.getElementById("steps").hidden;
  let match = null;

  function stepButton(call, text) {
    const button = element("button", text, { type: "button" });
    button.dataset.call = call;
    return call && canStep ? [button] : [];
  }

  function drawThinking({ move, call, values, whose }, view) {
    const row = ([each, value, asked]) =>
      element("tr", [moveName(view, each), value, stepButton(asked, "Step through")].map((cell) => element("td", cell)), { className: each === move ? "chosen" : "" });
    const head = element("thead", element("tr", ["Its moves", `Your code's value, for ${whose}`, "How"].map((text) => element("th", text))));
    const scores = values.length ? [element("table", [head, element("tbody", values.map(row))])] : [];
    thinking.replaceChildren(...scores, element("p", stepButton(call, "Step through its choice")));
  }

  async function advance(own, said = "") {
    const asked = { game: own.game, moves: own.moves };
    const view = await ask("position", asked);
    if (own !== match) return;
    own.you ??= own.youStart ? view.toMove : -view.toMove;
    const isYours = view.moves.length && view.toMove === own.you;
    const hadFocus = position.contains(document.activeElement);
    position.replaceChildren(drawBoard(view, own.moves.at(-1), isYours ? (move) => makeMove(own, move) : null));
    if (hadFocus) (position.querySelector("button:enabled") ?? position).focus({ preventScroll: true });
    const mark = view.rule ?? `You are ${own.you > 0 ? "X" : "O"}.`;
    const end = !view.winner ? "A draw." : view.winner === own.you ? "You win." : "Your program wins.";
    status.textContent = `${said}${!view.moves.length ? end : isYours ? `Your move. ${mark}` : "Your program is thinking…"}`;
    if (isYours || !view.moves.length) return;
    const reply = await ask("reply", asked);
    if (own !== match) return;
    if (reply.forfeit) {
      status.textContent = `${reply.forfeit}. Your program forfeits.`;
      return thinking.replaceChildren(element("p", reply.message, { className: "bad" }), element("p", stepButton(reply.call, "Step through that call")));
    }
    drawThinking(reply, view);
    own.moves.push(reply.move);
    await advance(own, `Your program: ${moveName(view, reply.move).toLowerCase()}. `);
  }

  const goOn = (own) => advance(own).catch((error) => own === match && (status.textContent = error.message));

  function makeMove(own, move) {
    status.textContent = "";
    position.focus({ preventScroll: true });
    for (const each of position.querySelectorAll("button")) each.disabled = true;
    own.moves.push(move);
    goOn(own);
  }

  function start(youStart) {
    status.textContent = "";
    thinking.replaceChildren();
    goOn((match = { game: choice.selectedIndex, moves: [], youStart }));
  }

  for (const each of section.querySelectorAll("[data-first]")) each.onclick = () => start(each.dataset.first === "you");
  choice.onchange = () => start(true);
  start(true);
}
