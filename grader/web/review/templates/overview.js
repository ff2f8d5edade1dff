// What can be edited on the class page itself: the policy, and the items of the rubric.

const editors = () => [...document.querySelectorAll("#rubric :is(input, textarea), #policy-text")];
const hasUnsavedText = () => editors().some((each) => each.value !== each.defaultValue);

// Save a row of the rubric's table, or remove its item.
async function saveItem(line, isRemoved) {
  const old = JSON.parse(line.dataset.row);
  const inputs = [...line.querySelectorAll("input, textarea")];
  const typed = Object.fromEntries(inputs.map((input) => [input.name, input.value]));
  const change = await sendChange(RUBRIC, old, isRemoved ? null : { ...old, ...typed });
  line.dataset.row = JSON.stringify(change.row);
  for (const input of inputs) input.defaultValue = typed[input.name];
  noteSaved([change]);
}

for (const line of document.querySelectorAll("#rubric [data-row]")) {
  line.onchange = () => enqueue(() => saveItem(line, false));
  line.onkeydown = (event) => {
    if (!["Enter", "Escape"].includes(event.key) || event.shiftKey || event.target.matches("button")) return;
    if (event.key === "Escape") event.target.value = event.target.defaultValue;
    event.preventDefault();
    event.target.blur();
  };
  line.querySelector(".delete")?.addEventListener("click", () => enqueue(() => saveItem(line, true)));
}

byId("save-policy")?.addEventListener("click", () => enqueue(async () => {
  const editor = byId("policy-text");
  await askServer("policy", { digest: editor.dataset.digest, text: editor.value });
  editor.defaultValue = editor.value;
  location.reload();
}));
