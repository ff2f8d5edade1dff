// On a page that is a file, answers are kept in the browser, and handed in as a download.

for (const section of document.querySelectorAll("#questions")) {
  const place = `plygrade ${location.pathname}`;
  const remembering = (action) => {
    try {
      action();
    } catch {
      // A browser may refuse to store anything for a local file. The page works without.
    }
  };
  // They are read anew for each change, so that another tab's are not lost.
  const kept = () => new Map(JSON.parse(localStorage.getItem(place)));
  const keep = (id, answer) => remembering(() => localStorage.setItem(place, JSON.stringify([...kept().set(id, answer)])));
  const { ids, read, show } = quiz(section, keep);
  const showKept = () => remembering(() => kept().forEach((answer, id) => show(id, answer)));
  for (const event of ["pageshow", "storage", "focus"]) addEventListener(event, showKept);
  showKept();

  section.querySelector(".save").onclick = () => {
    const answers = ids.map((id) => ({ id, answer: read(id) })).filter((each) => each.answer.length);
    const saved = new Date().toISOString().replace("Z", "+00:00");
    const text = JSON.stringify({ format: 1, exercise: section.dataset.exercise, saved, answers }, null, 2);
    const href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
    element("a", [], { href, download: "my-answers.yaml" }).click();
  };
}
