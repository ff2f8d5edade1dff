// A lesson's questions. A verdict is always about the answer that is on screen.

// `keep` is told of each change. Gives a way to read the answers, and one to show others.
function quiz(section, keep) {
  const forms = new Map([...section.querySelectorAll("form")].map((form) => [form.dataset.id, form]));
  const fieldsOf = (form) => [...form.querySelectorAll("[name=answer]")];
  const onScreen = (form) => {
    const parts = new FormData(form).getAll("answer").map((part) => part.replaceAll("\r\n", "\n"));
    return parts.some((part) => part.trim()) ? parts : [];
  };

  function tell(form, className = "", textContent = "", explains = false) {
    Object.assign(form.querySelector("output"), { className, textContent });
    form.querySelector(".why").hidden = !explains;
    form.querySelector(".give-up").hidden = className !== "bad" || explains;
  }

  function judge(form, givesUp = false) {
    const [answer, { kind, ask }] = [onScreen(form), form.dataset];
    const accepted = JSON.parse(form.querySelector("script").textContent);
    if (!answer.length || !answer.every(Boolean)) return tell(form);
    if (!accepted) return tell(form, "", "Noted. Your teacher marks this one.");
    const fits = (key, n) => saysTheSame(kind, ask, answer[kind === "match" ? n : 0], key);
    if (kind === "match" ? accepted.every(fits) : accepted.some(fits)) return tell(form, "good", "Right.", true);
    if (!givesUp) return tell(form, "bad", "Not quite. Try again.");
    const terms = [...form.querySelectorAll("label span")].map((term, n) => `${term.textContent}: ${accepted[n]}`);
    const right = kind === "match" ? terms.join("\n") : accepted[0];
    tell(form, "bad", `The answer is:${right.includes("\n") ? "\n" : " "}${right}`, true);
    form.querySelector("button").focus();
  }

  for (const [id, form] of forms) {
    form.oninput = () => (tell(form), keep(id, onScreen(form)));
    form.onsubmit = (event) => (event.preventDefault(), judge(form));
    form.querySelector(".give-up").onclick = () => judge(form, true);
  }

  function show(id, answer) {
    const form = forms.get(id);
    // A saved answer has lost its last space or line break, which may have just been typed.
    const trimmed = (parts) => JSON.stringify(parts.map((part) => part.trim()));
    if (!form || trimmed(answer) === trimmed(onScreen(form))) return;
    fieldsOf(form).forEach((field, n) => {
      if (field.type === "radio") field.checked = field.value === answer[0];
      else field.value = answer[n] ?? "";
    });
    judge(form);
  }

  return { ids: [...forms.keys()], read: (id) => onScreen(forms.get(id)), show };
}
