// Checks the answers that the page has a key for, and keeps all of them in this browser.

// The same as `folded` in grader/course/questions.py.
const folded = (text) =>
  text.normalize("NFKC").toLowerCase().replaceAll("−", "-").replace(/["‘’“”]/g, "'").replace(/\s+/g, "").replace(/\.$/, "");

function quiz(section) {
  const { exercise, keys } = JSON.parse(section.querySelector("script").textContent);
  const place = `plygrade ${location.pathname}`;
  const answers = new Map();
  const remembering = (action) => {
    try {
      action();
    } catch {
      // A browser may refuse to store anything for a local file. The page works without.
    }
  };
  remembering(() => JSON.parse(localStorage.getItem(place)).forEach((pair) => answers.set(...pair)));

  function verdict(form, answer) {
    if (!Object.hasOwn(keys, form.dataset.id)) return ["", "Noted. Your teacher marks this one."];
    const accepted = keys[form.dataset.id];
    const isMatch = form.dataset.kind === "match";
    const isRight = isMatch
      ? accepted.every((part, n) => folded(part) === folded(answer[n]))
      : accepted.map(folded).includes(folded(answer[0]));
    if (isRight) return ["good", "Right."];
    const terms = [...form.querySelectorAll("label span")].map((term, n) => `${term.textContent}: ${accepted[n]}`);
    const right = isMatch ? terms.join("\n") : accepted[0];
    return ["bad", `Not quite. The answer is:${right.includes("\n") ? "\n" : " "}${right}`];
  }

  for (const form of section.querySelectorAll("form")) {
    const fields = [...form.querySelectorAll("[name=answer]")];
    (answers.get(form.dataset.id) ?? []).forEach((part, n) => {
      if (form.dataset.kind === "choice") form.elements.answer.value = part;
      else if (fields[n]) fields[n].value = part;
    });
    form.onsubmit = (event) => {
      event.preventDefault();
      const answer = new FormData(form).getAll("answer");
      answers.set(form.dataset.id, answer);
      remembering(() => localStorage.setItem(place, JSON.stringify([...answers])));
      const [className, textContent] = verdict(form, answer);
      Object.assign(form.querySelector("output"), { className, textContent });
      form.querySelector(".why").hidden = false;
    };
  }

  section.querySelector(".save").onclick = () => {
    const saved = { format: 1, exercise, answers: [...answers].map(([id, answer]) => ({ id, answer })) };
    const href = URL.createObjectURL(new Blob([JSON.stringify(saved, null, 2)], { type: "application/yaml" }));
    element("a", [], { href, download: "my-answers.yaml" }).click();
  };
}

document.querySelectorAll("#questions").forEach(quiz);
