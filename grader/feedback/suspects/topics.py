"""The topics of edits, and the question that a student is asked for each.

An edit's topic is the sort of bug that it fixes. A question leads the student to the bug, and never
reveals the edit. `questions.py` fills in the student's own words, such as `{variable}`. It uses
the first of a topic's questions for which the line has them all.
"""

from typing import Literal

EditTopic = Literal[
    "comparison", "identity", "condition", "each-side", "none", "type-test", "arithmetic",
    "grouping", "sign", "negation", "turn", "side", "count", "range", "start", "limit", "constant",
    "comma", "name", "undefined", "unset", "choice", "uncalled", "brackets", "argument", "sorting",
    "pair", "shape", "position", "copy", "set-order", "key", "result", "unreturned", "printed",
    "unused", "in-place", "direction", "update", "needless", "flow", "cut-off", "placement",
    "order", "base-case", "missing-step", "undo", "endless", "memory", "default",
    "class-attribute", "scope", "shared", "global", "flag", "moved", "overwritten", "edge",
    "window", "raise", "empty-squares", "in-range", "negative-index", "skipped-step",
    "double-equals", "text-or-number", "constructor", "self", "attribute", "braces", "next-round",
    "side-order", "table",
]  # fmt: skip

QUESTIONS: dict[EditTopic, tuple[str, ...]] = {
    "comparison": (
        "Try `{code}` with a smaller, an equal and a larger `{left}`. "
        "Does it give the result that you want in all three cases?",
        "What exactly does `{code}` test? Is it true in just the cases that you mean?",
    ),
    "identity": (
        "`is` asks whether two things are the very same object, and equal values need not be. "
        "Is that what `{code}` should ask?",
    ),
    "condition": (
        "Say in words when `{condition}` should be true. "
        "Can you find a case where your words and the code disagree?",
        "Which case does `{code}` pick, and when? Is that right for every input?",
    ),
    "each-side": (
        "Python tests each side of `or` and `and` by itself. "
        "What does each side of `{code}` mean when it stands alone?",
    ),
    "none": (
        "Which values can `{tested}` have here? For each of them, is `{code}` true or false?",
    ),
    "type-test": (
        "Which types of value can reach this line? Does `{code}` sort each of them correctly?",
    ),
    "arithmetic": (
        "Work out `{code}` by hand for a small input. Is that the value that you need, "
        "with everything taken into account?",
    ),
    "empty-squares": ("Is `{code}` also true for squares that are all empty? What happens then?",),
    "in-range": (
        "Is `{code}` reached for a move or an index that is too large? What happens then?",
    ),
    "negative-index": (
        "Can an index in `{code}` be below 0? What does Python do with such an index?",
    ),
    "skipped-step": (
        "If `{code}` leaves the loop early, which later lines of this round are skipped? "
        "Does the caller rely on one of them?",
    ),
    "grouping": (
        "In which order does Python do the operations in `{code}`? Is that what you mean?",
    ),
    "sign": (
        "For which player is it good if `{code}` is high? "
        "Does the code that uses this value assume the same?",
    ),
    "negation": (
        "What does it mean, in words, if `{code}` is true? Is that what you are looking for here?",
    ),
    "turn": (
        "What does `{code}` say here, in words? What must the code that gets it be told, "
        "once this move is made?",
    ),
    "side": ("Whose turn can it be at this line? Is `{code}` right for both players?",),
    "side-order": ("Whose turn can it be at this line? Do both players want the same order?",),
    "count": (
        "Work out `{code}` for a small input. Is it exactly what is needed here, or one off?",
    ),
    "range": (
        "For a small input, list what `{series}` goes through. "
        "Is something missing, extra or out of order?",
    ),
    "start": (
        "`{variable}` is set to `{code}` here. "
        "Is that a safe value to start from, whatever the later values are?",
        "Is `{code}` a safe value to start from, whatever the later values are?",
    ),
    "limit": ("What is `{code}` meant to be a limit of? Can an input go beyond it?",),
    "constant": ("What does `{code}` stand for in `{around}`? Is it right in every case?",),
    "table": (
        "Check the entries of `{table}` one by one against the rules. "
        "Is one wrong, or is one missing?",
    ),
    "comma": ("What stands between `{code}` and the brackets that follow it?",),
    "name": ("What does `{code}` hold in `{around}`? Is that the value that is needed there?",),
    "undefined": ("Where does `{code}` get its value from? Is it spelled the same way there?",),
    "unset": ("Which value does `{code}` have when this line first runs? Where is that set?",),
    "choice": (
        "What does `{called}` do, exactly? Is that what this step needs?",
        "What does `{code}` give, exactly? Is that what this step needs?",
    ),
    "uncalled": ("`{code}` is a function, and this line names it. Does the line ever call it?",),
    "brackets": (
        "Round brackets call a function, and square brackets pick an item. "
        "Which of the two does `{code}` need?",
    ),
    "argument": (
        "Which arguments does `{called}` need here, and in which order? "
        "Compare them one by one with those that it gets.",
        "Which part of `{code}` belongs where? Compare it with the code that uses it.",
    ),
    "sorting": (
        "By what does `{called}` compare the items here, and which comes first? "
        "Is that the order that you need?",
    ),
    "pair": ("Which comes first in `{code}`, and which does the code that uses it expect first?",),
    "shape": (
        "What kind of value is `{code}`: one item, a part of one, or a collection? "
        "Is that the kind that is needed here?",
    ),
    "position": (
        "An item and its position in a list are two things. Which is `{subject}`, "
        "and which is needed here?",
    ),
    "copy": (
        "Is `{code}` a new collection, all the way down, or does it share items with another? "
        "What happens to the other one when you change it?",
    ),
    "set-order": ("In which order does a set keep its items? Which order does `{code}` need?",),
    "key": ("Can two calls that need different answers both use the key `{code}`?",),
    "result": (
        "In which situation does `{function}` reach this line? What should its caller get back "
        "then, and what does it get?",
    ),
    "unreturned": ("When `{function}` ends after this line, what does its caller get back?",),
    "printed": ("`print` only shows a value. What does the caller of `{function}` get back?",),
    "unused": ("What is different after `{code}` has run? Where does its result go?",),
    "in-place": (
        "`{method}` changes the collection that it is called on. What does the call itself give "
        "back, and what does this line do with that?",
    ),
    "double-equals": ("`{code}` asks a question. Does it change anything?",),
    "text-or-number": ("What type of value does `{code}` give? What type is needed later?",),
    "constructor": ("Does Python call `{function}` when an object is made? Look at its name.",),
    "self": ("What does Python pass to `{function}` first, before the arguments that you wrote?",),
    "attribute": ("Is `{code}` a variable of this call alone, or does it belong to the object?",),
    "braces": ("Does Python fill in the braces of `{code}`, or keep them as they are?",),
    "next-round": (
        "This line changes `{variable}`. What is in it when the next round of `{loop}` starts, "
        "and after the loop?",
    ),
    "direction": ("Which variable is `{code}` meant to change? Which one does it change?",),
    "update": (
        "What did `{variable}` hold before this line? What should happen to that old value?",
    ),
    "needless": (
        "What does `{code}` do to the answer? Is it right for every input that gets here?",
    ),
    "flow": ("Which line runs next after `{code}`? Which line should?",),
    "cut-off": (
        "Once `{code}` has run, can the rest of `{loop}` still change the result? "
        "Compare this loop with your other one.",
    ),
    "placement": (
        "Look at the indentation. How often does `{code}` run, and when? How often should it?",
    ),
    "order": (
        "Which steps must come before `{code}`, and which after it? Is that the order here?",
    ),
    "base-case": (
        "What is the smallest or last input that `{function}` can get, such as an empty one or a "
        "finished game? What happens to it?",
    ),
    "missing-step": (
        "Follow the variables of `{code}` by hand through two rounds of the loop. "
        "Is each one up to date here?",
    ),
    "undo": (
        "What did this round of `{loop}` change before this line? "
        "Should the next round still see that change?",
    ),
    "endless": ("What has to change for `{loop}` to end? Does every round change it?",),
    "memory": (
        "`{code}` is set here once, and lasts from one call to the next. "
        "Is what an earlier call left in it still right for a later one?",
    ),
    "flag": (
        "What is `{code}` when the second round of this loop starts? "
        "Does it then say something about that round, or about an earlier one?",
    ),
    "moved": (
        "The loop above changes `{code}`. Does this line need its value from before the loop, "
        "or from after it?",
    ),
    "overwritten": ("What did `{code}` hold before this line? Is that value still needed?",),
    "edge": (
        "`{code}` checks one edge. How small can `{left}` get, "
        "and what does Python do with such an index?",
    ),
    "window": (
        "This call gets `{code}` as a bound. What do you already know from the moves that were "
        "searched before it?",
    ),
    "raise": ("This line makes an exception. Does anything here make it happen?",),
    "global": (
        "After `{code}`, all calls of `{function}` share these variables. "
        "What do they hold when a recursive call returns?",
    ),
    "default": (
        "Python makes the default `{code}` once, and all calls of `{function}` share it. "
        "Is what an earlier call left in it still right for this call?",
    ),
    "class-attribute": (
        "All objects of this class share one `{variable}`. "
        "Is what one of them leaves in it right for the next?",
    ),
    "shared": (
        "Do the recursive calls set `{variable}` too? "
        "After they return, which call's value does it hold?",
    ),
    "scope": ("Is the `{code}` that this line changes the one that the rest of the file sees?",),
}
FALLBACK = "Work through `{code}` by hand for a small input. Does it do what you mean?"
