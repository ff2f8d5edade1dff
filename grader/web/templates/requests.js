// Sends requests to the local server. Each page must define `showMessage(text, isError)`.

const NOT_RUNNING = "The command that serves this page is not running. Start it again, and open its new address.";

// Send a GET request, or a POST request if there is a `body`, and return the parsed JSON response.
// On failure, throw an Error whose message can be shown to the user.
async function askServer(path, body) {
  const options = body ? { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) } : {};
  const response = await fetch(path, options).catch(() => null);
  // After a restart the token is different, so the server answers 403.
  if (!response || response.status === 403) throw new Error(NOT_RUNNING);
  if (!response.ok) throw Object.assign(new Error(await response.text()), { status: response.status });
  return response.json();
}

let lastQueuedTask = Promise.resolve();

// Run a task after all earlier ones have ended, and show its error if it fails.
// This keeps requests in order, so a save reaches the server before the next read.
function enqueue(task) {
  lastQueuedTask = lastQueuedTask.then(task).catch((error) => showMessage(error.message, true));
  return lastQueuedTask;
}

// Run a task again and again for as long as the page is open, with a pause before each run.
function poll(task, pauseMs) {
  setTimeout(() => enqueue(task).then(() => poll(task, pauseMs)), pauseMs);
}
