"""The questions that a student is asked about a suspect line.

Each edit that can fix a program has a topic, which is the sort of bug that it fixes, and each topic
has a question. A question leads the student to the bug, and never reveals the edit.
"""

from typing import Literal

EditTopic = Literal[
    "comparison", "condition", "none", "arithmetic", "sign", "count", "range", "start", "limit",
    "constant", "table", "name", "undefined", "choice", "argument", "shape", "key", "result",
    "unreturned", "unused", "direction", "update", "needless", "flow", "placement", "order",
    "base-case", "missing-step", "memory", "scope", "shared",
]  # fmt: skip

QUESTIONS: dict[EditTopic, str] = {
    "comparison": "Try this comparison with a smaller, an equal and a larger value. "
    "Does it give the result that you want in all three cases?",
    "condition": "Say in words when this condition should be true. "
    "Can you find a case where your words and the code disagree?",
    "none": "Which values can reach this condition? "
    "Is it true or false for each of them, such as 0, None or an empty list?",
    "arithmetic": "Work this line out by hand for a small input. Is that the value that you need?",
    "sign": "From whose side is this value seen here, and from whose side is it used?",
    "count": "What are the first and the last value that this expression has? "
    "Are both what you intended?",
    "range": "For a small input, list the values that this line goes through. "
    "Is one missing, or is there one too many?",
    "start": "What happens if no later value replaces this one, or if all of them are compared "
    "with it? Is it a safe value to start from?",
    "limit": "Where does this number come from? Could an input need a larger one?",
    "constant": "What does the fixed value on this line stand for? Is it right in every case?",
    "table": "Check these entries one by one against the rules. Is one wrong, or is one missing?",
    "name": "What does each name on this line hold at this moment? Is each the one that you mean?",
    "undefined": "Where does each name on this line get its value from?",
    "choice": "What does the function or method that is called here do, exactly? "
    "Is that what this step needs?",
    "argument": "Which arguments does the call on this line need? "
    "Compare them with the ones that it gets.",
    "shape": "What kind of value is each part of this line: one item, a part of one, or a "
    "collection? Is that the kind that is needed here?",
    "key": "Can two calls that need different answers use the same key here?",
    "result": "What should the caller get back in this case? Is that what it gets?",
    "unreturned": "When the function ends here, what does its caller get back?",
    "unused": "What is different after this line has run? Where does its result go?",
    "direction": "Which variable is this line meant to change? Which one does it change?",
    "update": "What did this variable hold before this line? What should happen to that old value?",
    "needless": "What does this line do to the answer? Is it right for every input that gets here?",
    "flow": "Which line runs next after this one? Is any work then skipped, or done too often?",
    "placement": "How often does this line run, and when? How often should it?",
    "order": "What must have happened before this line runs? Has it happened by then?",
    "base-case": "What is the smallest or last input that can get here, such as an empty one or a "
    "finished game? What happens to it?",
    "missing-step": "Follow the variables by hand through two rounds of the loop. "
    "Is each one up to date here?",
    "memory": "Which values are left over here from an earlier call? "
    "Are they still right for this call?",
    "shared": "Do the recursive calls run this line too? "
    "After they return, which call's value does the variable hold?",
    "scope": "Is the variable that this line changes the same one that the rest of the file sees?",
}
