// Lists the rubric's items and earlier comments under the forms, and gives one when it is chosen.

const MAX_CHOICES_SHOWN = 60;
const MAX_COMMENTS_SHOWN = 6;
const CHOICES_WITH_KEYS = 9;

let highlighted = -1; // The choice that the arrow keys have reached in the list, if any.

const itemOf = (form) => shownItem.rubric.find((item) => item.row.item === form.item_row.item);
const signed = (points) => (Number(points) > 0 ? `+${Number(points)}` : points.replace("-", "−"));

// Return the form in which the student or group has this item, if they do.
function formGiving(item) {
  const isTheirs = (form) => Boolean(form.is_for_group) === Boolean(shownItem.members);
  return shownForms.find((form) => form.row && form.item_row?.item === item.row.item && isTheirs(form));
}

// Save a row that gives an item. `cells` say to whom, and at which line.
async function giveItem(name, cells) {
  await saveAllForms();
  await writeRow({ file: ADJUSTMENTS, row: null }, { ...cells, criterion: "", points: "", comment: "", item: name });
  await showItem({ keepsFiles: true });
}

// Give an item, or take it away again. In a new remark, what was typed served only to find the item.
function chooseItem(item) {
  const typedIn = formWithFocus();
  const form = typedIn?.kind === "new" ? typedIn : blankRemark();
  if (form === typedIn) {
    const [points, comment] = form.inputs;
    const hasOwnPoints = points.value.trim() && Number(points.value.replace(",", ".")) !== Number(item.points);
    if (hasOwnPoints) { // Those are kept, so this becomes another item with the same words.
      comment.value = item.comment;
      if (item.criterion) inputOf(form, "criterion").value = item.criterion;
      return comment.focus();
    }
    points.value = comment.value = "";
  }
  const given = formGiving(item);
  if (given && !form.at) return removeRow(given);
  const cells = { ...form.values, ...typedValues(form) };
  act(async () => {
    await giveItem(item.name, cells);
    if (form.at) moveCursorTo(lineElement(form.at));
  });
}

// Copy an earlier comment into its criterion's form, or into a new remark. Points that were typed are kept.
function reuseComment([criterion, points, text]) {
  const typedIn = formWithFocus();
  const isIts = (form) => form.kind === "criterion" && form.values.criterion === criterion;
  const fits = typedIn && (criterion ? isIts(typedIn) : typedIn.kind === "new");
  const form = fits ? typedIn : ((criterion && shownForms.find(isIts)) || blankRemark());
  if (!fits && searchWords().length) inputOf(typedIn, "comment").value = typedIn.values.comment;
  form.inputs[0].value ||= points;
  form.inputs[1].value = text;
  form.inputs[1].focus();
  form.element.onchange();
}

// Return the words that have been typed into the comment that has the focus, which narrow the list.
function searchWords() {
  const form = formWithFocus();
  const typed = ["new", "criterion"].includes(form?.kind) ? inputOf(form, "comment").value.trim() : "";
  return typed && typed !== form.values.comment ? plain(typed).split(/\s+/) : [];
}

// Return the items and the earlier comments to list. A criterion's own comment finds only earlier comments.
function choices() {
  const words = searchWords();
  const hasWords = (text) => words.every((word) => plain(text).includes(word));
  const isUsable = ([criterion]) => !criterion || shownItem.criteria.includes(criterion);
  const comments = shownItem.reuse.filter((each) => isUsable(each) && hasWords(each[2])).slice(0, MAX_COMMENTS_SHOWN);
  if (formWithFocus()?.kind === "criterion" && words.length) return [comments.length ? [] : shownItem.rubric, comments];
  return [shownItem.rubric.filter((item) => hasWords(item.comment)), comments];
}

function drawChoice(index, amount, text, note, onclick) {
  const parts = [
    element("kbd", index < CHOICES_WITH_KEYS ? String(index + 1) : ""),
    amount.trim() && element("b", amount.trim()),
    element("span", text, { className: "text" }),
    element("span", note, { className: "place" }),
  ];
  // The focus stays in the form, because that says where the choice goes.
  return element("button", parts, { onclick, onmousedown: (event) => event.preventDefault(), tabIndex: -1 });
}

function highlightChoice(index) {
  const buttons = byId("reuse").querySelectorAll("button");
  highlighted = Math.min(index, buttons.length - 1);
  buttons.forEach((button, number) => button.classList.toggle("highlighted", number === highlighted));
  buttons[highlighted]?.scrollIntoView({ block: "nearest" });
}

// Return what a key does in a new remark, if that is anything special.
// The arrows go through the list. Points that are typed as the comment, or the other way round, are moved.
function keyInNewRemark(form, key) {
  const [points, comment] = form.inputs;
  const target = document.activeElement;
  if (target === points && !points.value && /^\p{L}$/u.test(key)) {
    return () => {
      comment.focus();
      document.execCommand("insertText", false, key);
    };
  }
  if (target !== comment) return null;
  if (key === "Tab" && !points.value && isNumber(comment.value)) {
    return () => {
      [points.value, comment.value] = [comment.value, ""];
      drawChoices();
    };
  }
  if (key === "Enter" && highlighted >= 0) return () => byId("reuse").querySelector(".highlighted").click();
  const step = !comment.value.includes("\n") && { ArrowDown: 1, ArrowUp: -1 }[key];
  return step && (() => highlightChoice(Math.max(highlighted + step, -1)));
}

function drawChoices() {
  const [items, comments] = choices();
  highlighted = -1;
  byId("search-hint").hidden = !(items.length && searchWords().length && formWithFocus().kind === "new");
  const buttons = items.slice(0, MAX_CHOICES_SHOWN).map((item, index) => {
    const amount = `${item.criterion} ${signed(item.points)}`;
    const button = drawChoice(index, amount, item.comment || item.name, `${item.uses}×`, () => chooseItem(item));
    return Object.assign(button, { ariaPressed: Boolean(formGiving(item)) });
  });
  for (const each of comments)
    buttons.push(drawChoice(buttons.length, `${each[0]} ${each[1]}`, each[2], "earlier comment", () => reuseComment(each)));
  byId("reuse").replaceChildren(...buttons.map((button) => element("li", button)));
}
