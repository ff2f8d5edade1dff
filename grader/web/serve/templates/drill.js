// New questions for practice, for as long as the student likes.

function drill(section) {
  const [holder, next] = [section.querySelector(".asked"), section.querySelector("p > button")];
  let number = 0;
  next.onclick = async () => {
    try {
      holder.innerHTML = (await ask("drill", { number: number++ })).html; // From a template, which has escaped it.
      quiz(holder, () => {});
      holder.querySelector("input").focus();
      next.textContent = "Another question";
    } catch (error) {
      holder.textContent = error.message;
    }
  };
}
