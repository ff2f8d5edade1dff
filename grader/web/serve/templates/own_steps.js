// Steps through the student's own code, on a failing input or on a call of theirs.

function stepsOfOwnCode(section) {
  const [form, outcome, holder] = ["form", ".outcome", ".stepper"].map((each) => section.querySelector(each));
  let report = null; // The latest grading.
  let shown = null;
  let latest = 0;

  // Where it has a column of its own, the lesson beside it stays where it is.
  function bringIntoView() {
    const column = section.parentNode;
    if (getComputedStyle(column).position === "sticky") column.scrollTop = section.offsetTop;
    else section.scrollIntoView();
  }

  function mark() {
    if (!shown) return;
    const isSame = shown.grading === report?.number;
    const [file, line] = (isSame && report.suspect) || [];
    shown.markSuspect([shown.files[file], line]);
    const suspect = line ? `\nLine ${line} is the suspect line, and is underlined.` : "";
    outcome.textContent = isSame ? shown.ending + suspect : "Your file has been graded again since. To see it as it is now, step through it again.";
  }

  async function follow(call) {
    const [own, grading] = [++latest, report?.number];
    [form.elements.call.value, shown, holder.hidden] = [call, null, true];
    outcome.textContent = "Running your code…";
    bringIntoView();
    try {
      const { trace, files } = await ask("steps", { call });
      if (own !== latest) return;
      holder.hidden = false;
      shown = { markSuspect: stepper(holder, trace), files, grading: grading ?? report?.number, ending: trace.ending };
      mark();
      bringIntoView();
      [...holder.querySelectorAll("button")].find((each) => each.textContent === "Next").focus({ preventScroll: true });
    } catch (error) {
      if (own === latest) outcome.textContent = error.message;
    }
  }

  form.onsubmit = (event) => (event.preventDefault(), follow(form.elements.call.value));
  return { follow, noteGrading: (now) => ((report = now), mark()) };
}
