// The list of exercises follows the student's progress.

const say = (text) => (document.getElementById("fault").textContent = text);
let drawn = null;

async function follow() {
  if (document.hidden) return;
  const { html } = await ask("listing");
  const [listing, focused] = [document.getElementById("listing"), document.activeElement.href];
  say("");
  if (html === drawn) return;
  listing.innerHTML = drawn = html; // The server's template has escaped all text in it.
  [...listing.querySelectorAll("a")].find((each) => each.href === focused)?.focus();
}

(function poll() {
  setTimeout(() => inTurn(follow).then(poll), 1500);
})();
