// Shows a new random practice question each time that the student asks for one.

function setUpDrill(section) {
  const holder = section.querySelector(".asked");
  const nextButton = section.querySelector("p > button");
  let questionCount = 0;
  nextButton.onclick = async () => {
    try {
      const { html } = await askServer("drill", { number: questionCount++ });
      holder.innerHTML = html; // The server's template has escaped all text in it.
      quiz(holder, () => {}); // Answers to practice questions are not saved.
      holder.querySelector("input").focus();
      nextButton.textContent = "Another question";
    } catch (error) {
      holder.textContent = error.message;
    }
  };
}
