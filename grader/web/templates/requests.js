// Requests to the local server. The page defines `say(text, isBad)`.

const NOT_RUNNING = "The command that serves this page is not running. Start it again, and open its new address.";

async function ask(path, body) {
  const how = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const answer = await fetch(path, how).catch(() => null);
  if (!answer || answer.status === 403) throw new Error(NOT_RUNNING);
  if (!answer.ok) throw Object.assign(new Error(await answer.text()), { status: answer.status });
  return answer.json();
}

// Tasks that take turns never overtake one another, so a save comes before the next reading.
let turns = Promise.resolve();
const inTurn = (task) => (turns = turns.then(task).catch((error) => say(error.message, true)));
