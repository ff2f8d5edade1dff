"""Generates programs that are written very differently from their reference, and a suite for them.

Each function of the task has right and wrong versions, called styles. They change, copy, annotate,
subclass, compare and inspect their arguments. The reference uses the first style, which only reads.
"""

from textwrap import dedent

HEAD = "import copy, dataclasses, functools, heapq\n"
STYLES = {
    "backwards": (
        [
            "return backwards(x.next) + [x.value] if x else []",
            """
            before = None
            while x:
                x.next, before, x = before, x, x.next
            found = []
            while before:
                found.append(before.value)
                before.next, x, before = x, before, before.next
            return found
            """,
            """
            turned = None
            while x:
                turned, x = type(x)(x.value, turned), x.next
            data, found = turned and dataclasses.asdict(turned), []
            while data:
                found, data = [*found, data["value"]], data["next"]
            return found
            """,
            """
            x, found = copy.deepcopy(x), []
            while x:
                found.insert(0, vars(x).pop("value"))
                x = x.__dict__["next"]
            return found
            """,
            """
            class Values(list):
                def push(self, value): self.insert(0, value)
            found = Values()
            while x:
                found.push(x.value)
                x = x.next
            return found
            """,
        ],
        [
            """
            found = []
            while x:
                found.insert(0, x.value)
                x.next, x = None, x.next
            return found
            """,
            """
            found = []
            while x and not hasattr(x, "_seen"):
                x._seen = True
                found.insert(0, x.value)
                x = x.next
            return found
            """,
        ],
    ),
    "reach": (
        [
            """
            found = [x]
            for town in found:
                found += [each for each in town.roads if all(each is not e for e in found)]
            return len({town.name for town in found})
            """,
            """
            def visit(town):
                if getattr(town, "_visited", False):
                    return []
                town._visited = True
                return [town] + [each for road in town.roads for each in visit(road)]
            towns = visit(x)
            for town in towns:
                del town._visited
            return len(towns)
            """,
            """
            def visit(town):
                roads, town.roads = town.roads, None
                return 0 if roads is None else 1 + sum(map(visit, roads))
            return visit(copy.deepcopy([x, x.roads])[0])
            """,
            """
            seen, todo = set(), [x]
            while todo:
                seen.add(town := todo.pop())
                ends = [e for e in getattr(town, "roads") if isinstance(e, type(x))]
                todo += [e for e in ends if e not in seen]
            return len(seen)
            """,
        ],
        [
            """
            if vars(x).setdefault("visited", False):
                return 0
            x.visited = True
            return 1 + sum(map(reach, x.roads))
            """,
            """
            found = {x}
            while x.roads:
                found.add(x.roads.pop())
            return len(found)
            """,
        ],
    ),
    "raised": (
        [
            "return [(card.rank + 1, card.suit.name) for card in sorted(x, key=lambda c: c.rank)]",
            """
            heap = [dataclasses.replace(card, rank=card.rank + 1) for card in x]
            heapq.heapify(heap)
            return [(c.rank, c.suit.name) for c in (heapq.heappop(heap) for _ in x)]
            """,
            """
            @functools.total_ordering
            class Wrapped:
                def __init__(self, card): self.card = copy.copy(card)
                def __lt__(self, other): return self.card != other.card and self.card < other.card
            rows = [dataclasses.astuple(each.card) for each in sorted(map(Wrapped, x))]
            return [(rank + 1, type(suit)(suit.value).name) for rank, suit in rows]
            """,
            """
            names = [field.name for card in x[:1] for field in dataclasses.fields(card)]
            rows = sorted([getattr(card, name) for name in names] for card in x)
            return [(rank + 1, repr(suit).split(".")[1].split(":")[0]) for rank, suit in rows]
            """,
        ],
        [
            """
            for card in x:
                card.rank += 1
            return [(card.rank, card.suit.name) for card in sorted(x)]
            """,
            "return [(card.rank + 1, card.suit.name) for card in sorted(set(x))]",
            """
            x.sort()
            return [(card.rank + 1, card.suit.name) for card in x]
            """,
        ],
    ),
}
MONEY = (
    [
        """
        class Money:
            def __init__(self, cents): self.cents = cents
            def __add__(self, other): return Money(self.cents + other.cents)
            def __eq__(self, other): return isinstance(other, Money) and self.cents == other.cents
            def __lt__(self, other): return self.cents < other.cents
        """,
        """
        @dataclasses.dataclass(order=True, frozen=True)
        class Money:
            cents: int
            def __add__(self, b): return dataclasses.replace(self, cents=self.cents + b.cents)
            def __sub__(self, other): return Money(self.cents - other.cents)
        """,
        """
        class Money:
            __slots__ = ("cents",)
            def __init__(self, cents): self.cents = cents
            def __add__(self, other): return type(self)(self.cents + other.cents)
            def __eq__(self, other): return self.cents == getattr(other, "cents", None)
            def __gt__(self, other): return self.cents > other.cents
        """,
    ],
    [
        """
        @dataclasses.dataclass(order=True)
        class Money:
            cents: int
            def __add__(self, other): return Money(self.cents + other.cents)
            def __mul__(self, other): return Money(self.cents * other.cents)
        """,
        """
        class Money:
            def __init__(self, cents): self.cents = cents
            def __add__(self, other):
                self.cents += other.cents
                return self
            def __eq__(self, other): return self.cents == other.cents
            def __lt__(self, other): return self.cents < other.cents
        """,
    ],
)
OWN_MAIN = """
def main():
    print(sorted([2, 1]), eval("1"))
"""
SUITE = """\
import dataclasses, enum, random
import pytest
from solution import Money, backwards, raised, reach

@dataclasses.dataclass
class Link:
    value: object
    next: "Link | None" = None
class Town:
    def __init__(self, name, parent=None):
        self.name, self.parent, self.roads = name, parent, []
class Suit(enum.IntEnum):
    CLUBS = 1
    HEARTS = 2
@dataclasses.dataclass(order=True)
class Card:
    rank: int
    suit: Suit

def ring():
    towns = [Town(f"{WORD} {n}") for n in range(4)]
    for town, other in zip(towns, towns[1:] + towns[:1]):
        town.roads.append(other)
        other.parent = town
    return towns

@pytest.mark.hint(WORDS)
def test_backwards():
    assert backwards(Link(WORD, Link(2, Link(WORD)))) == [WORD, 2, WORD], WORDS
def test_the_list_is_left_whole():
    head = Link(1, Link(2))
    backwards(head)
    assert head == Link(1, Link(2)), WORDS
def test_the_list_is_not_marked():
    backwards(head := Link(WORD))
    assert list(vars(head)) == ["value", "next"]
@pytest.mark.hint(WORDS)
def test_a_ring():
    assert reach(ring()[0].parent) == 4, WORDS
def test_a_ring_twice():
    towns = ring()
    assert [reach(towns[0]), reach(towns[2])] == [4, 4]
def test_cards():
    ranks = random.Random(WORD).sample(range(50), 6)
    found = raised([Card(rank, Suit.HEARTS) for rank in ranks])
    assert found == [(rank + 1, "HEARTS") for rank in sorted(ranks)], WORDS
def test_the_cards_are_left_alone():
    cards = [Card(5, Suit.CLUBS), Card(2, Suit.HEARTS)]
    raised(cards)
    assert cards == [Card(5, Suit.CLUBS), Card(2, Suit.HEARTS)]
def test_a_sum():
    one = Money(1)
    assert one + Money(2) == Money(3) and one == Money(1) < Money(2), WORDS
def test_no_product():
    with pytest.raises(TypeError):
        Money(2) * Money(3)
def test_no_money():
    assert Money(1) != None
"""
_WORDS = "main solution.py StopIteration argv environ error .. open Money sorted warnings __lt__"


def program(random=None, is_right=True):
    """Return a random program, or the reference if `random` is None.

    A wrong program has at least one wrong style.
    """
    parts = [*STYLES.values(), MONEY]
    wrong_part = None if is_right else random.randrange(len(parts))
    chosen = []
    for number, (right, wrong) in enumerate(parts):
        if number == wrong_part:
            styles = wrong
        elif is_right:
            styles = right[1:]
        else:
            styles = right + wrong
        chosen.append(dedent(random.choice(styles) if random else right[0]).strip())
    functions = (
        f"def {name}(x):\n    " + body.replace("\n", "\n    ")
        for name, body in zip(STYLES, chosen, strict=False)
    )
    return "\n".join([HEAD, *functions, chosen[-1], OWN_MAIN])


def suite(random):
    """Return the suite, with hints, messages and data made of words that also look like code."""
    words = _WORDS.split()
    text = SUITE.replace("WORDS", repr(" ".join(random.sample(words, 6))))
    return text.replace("\n@dataclasses", f"\nWORD = {random.choice(words)!r}\n@dataclasses", 1)
