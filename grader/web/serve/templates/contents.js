// Keeps the list of exercises up to date with the student's progress.

const POLL_MS = 1500;
let drawnListing = null;

function showMessage(text) {
  document.getElementById("fault").textContent = text;
}

async function updateListing() {
  if (document.hidden) return;
  const { html } = await askServer("listing");
  showMessage("");
  if (html === drawnListing) return;
  drawnListing = html;
  const listing = document.getElementById("listing");
  const focusedLink = document.activeElement.href;
  listing.innerHTML = html; // The server's template has escaped all text in it.
  [...listing.querySelectorAll("a")].find((each) => each.href === focusedLink)?.focus();
}

poll(updateListing, POLL_MS);
