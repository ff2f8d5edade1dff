"""Generates small programs and suites from a seed, for `test_differential.py`.

In the program, `«right¦wrong¦...»` is a choice between versions. A test is a random sequence of the
steps of one topic. A step that starts with `?` is an observation: its value must be the same as for
the right program.
"""

import re
from random import Random

PROGRAM = """\
import collections, copy, dataclasses, enum, random, threading
import given
from concurrent.futures import ThreadPoolExecutor

def _add(x, item):
    if isinstance(x, dict):
        x[len(x) + 0.5] = item
    elif isinstance(x, set):
        x.add(len(x) + 5000)
    elif not isinstance(x, tuple):
        x.append(item)

def same(x): return «x¦x¦copy.copy(x)»
def copied(x): return «copy.copy(x)¦x¦copy.deepcopy(x)»
def twice(x): return «[x, x]¦[x, copy.copy(x)]¦[copy.copy(x)] * 2»
def inner(x):
    items = x.values() if isinstance(x, dict) else x
    found = next((each for each in items if isinstance(each, (list, dict, set))), x)
    return «found¦found¦copy.copy(found)»
def grow(x): _add(«x¦copy.copy(x)¦inner(x)», 7)
def shrink(x):
    if x and not isinstance(x, tuple):
        x.popitem() if isinstance(x, dict) else x.discard(0) if isinstance(x, set) else x.pop()
    «pass¦pass¦grow(x)»
def turn(x):
    if isinstance(x, (list, collections.deque)):
        «x.reverse()¦x = list(reversed(x))»
def link(x, y):
    if type(x) in (list, dict) and type(y) in (list, dict):
        _add(x, «y¦copy.copy(y)»)
def around(x, callback):
    «grow(x)¦pass»
    callback(«x¦x¦copy.copy(x)»)
    return len(x)
def grow_and_fail(x):
    «grow(x)¦pass»
    raise «Full¦Full¦KeyError»("full", len(x))

class Full(Exception):
    pass

class Box:
    def __init__(self, items): self.items = «items¦copy.copy(items)»
    def grow(self): grow(self.items)
    def size(self): return len(self.items)
    def sizes(self):
        while True:
            yield len(self.items)
            «self.grow()¦pass»

KEPT = []
LAST = []
count = 0
def keep(x):
    global LAST
    LAST = «x¦copy.copy(x)»
def last(): return LAST
def grow_last(): grow(LAST)
def tick():
    global count
    count += «1¦1¦2»
    KEPT.append(count)
    return count
def remembers(n, seen=[]):
    seen = «seen¦[]»
    seen.append(n)
    return seen

class Suit(enum.Enum):
    CLUBS = «1¦1¦0»
    HEARTS = 2
    SPADES = «3¦3¦2»
class Rank(enum.IntEnum):
    LOW = 1
    HIGH = «2¦2¦3»
@dataclasses.dataclass(«order=True¦order=True¦eq=False»)
class Card:
    rank: int
    tags: list = dataclasses.field(«default_factory=list¦default_factory=list, compare=False»)
    «¦¦worn: bool = False»
Pair = collections.namedtuple("Pair", «"left right"¦"right left"»)
def card(n, tags): return Card(«n¦n¦-n», «tags¦list(tags)»)
def suit(n): return list(Suit)[«n¦n + 1» % 2]
def pair(x, y): return Pair(x, y)

def unique(items): return «list(set(items))¦sorted(set(items))¦list(dict.fromkeys(items))»
def as_set(items): return set(«items¦items¦items[1:]»)
def in_order(items): return «list(items)¦sorted(items)»

def roll(n): return [random.«randint(1, 6)¦randrange(1, 6)» for _ in range(n)]
def mix(x): «random.shuffle(x)¦random.sample(x, len(x))»
def draw(generator): return «generator¦random.Random(1)».random()

def in_threads(x, callback):
    threads = [threading.Thread(target=lambda n=n: x.append(callback(n))) for n in range(«3¦2»)]
    for thread in threads:
        thread.start()
        thread.join()
def pooled(numbers):
    with ThreadPoolExecutor(3) as pool:
        return list(pool.map(«abs¦int», numbers))

def moved(point, n): return «given.Point(point.x + n, point.trail)¦given.Point(n, [*point.trail])»
def walk(point):
    point.trail.append(point.x)
    point.x += «1¦given.STRIDE»
"""
GIVEN = """\
import dataclasses
STRIDE = 2
@dataclasses.dataclass
class Point:
    x: int
    trail: list
"""
SUITE = """\
import collections, dataclasses, importlib, random, threading, zlib
import pytest
import given
import solution
from solution import *

def poke(x):
    if isinstance(x, dict):
        x[-len(x)] = 1
    elif isinstance(x, set):
        x.add(len(x) + 9000)
    elif not isinstance(x, tuple):
        x.append(1)

def in_a_thread(function, *args):
    results = []
    thread = threading.Thread(target=lambda: results.append(function(*args)))
    thread.start()
    thread.join()
    return results

def fails(function, *args):
    with pytest.raises(Full) as caught:
        function(*args)
    return caught.value.args

def are_one(x, y):
    # Two equal tuples may be one object or two, and Python leaves that open.
    return x is y and not isinstance(x, tuple)

def seen(value):
    return zlib.crc32(repr(value).encode())

SHARED = [[0], {"n": [1]}]
"""
_START = "a = CONTAINER; b = CONTAINER; c = [a, b]"
_LOOK = ["? X", "? are_one(X, Y)", "? a, b, c"]
_ALIASES = ["X = same(Y)", "X = copied(Y)", "X = twice(Y)", "X = inner(Y)", "link(X, Y)"]
_CHANGES = ["grow(X)", "shrink(X)", "turn(X)", "poke(X)", "? around(X, poke)"]
TOPICS = {
    "aliasing": (_START, [*_ALIASES, "grow(X)", "poke(X)", "X = [(Y, [Y])]", *_LOOK]),
    "changes in place": (_START, [*_CHANGES, "? fails(grow_and_fail, X)", "X = CONTAINER", *_LOOK]),
    "kept containers": (
        f"{_START}; box = Box(a); sizes = box.sizes()",
        "box = Box(X); box.grow(); X = box.items; box.items = X; ? box.size(); ? next(sizes); "
        "poke(X); grow(X); poke(box.items); ? are_one(box.items, X); ? a, b, c",
    ),
    "dataclasses and enums": (
        "a = [1]; b = []; c = [2, 3]; one = card(N, a); two = Card(N)",
        "one = card(N, X); poke(X); poke(one.tags); two.rank = N; ? one == two; ? one < two; "
        "? one; ? dataclasses.asdict(one); ? dataclasses.astuple(two); ? one.tags is X; "
        "? [each.name for each in dataclasses.fields(one)]; ? dataclasses.is_dataclass(two); "
        "two = dataclasses.replace(one, rank=N); ? suit(N) is Suit.HEARTS; ? suit(N).name; "
        "? Suit(2) in list(Suit); ? [each.value for each in Suit]; ? Rank.HIGH + N; "
        "? isinstance(one, Card), isinstance(suit(N), Suit); ? pair(X, N).left; "
        "? pair(N, X)._asdict(); ? {suit(N): 1}.get(Suit.CLUBS); ? sorted([one, two, one])",
    ),
    "order of sets": (
        "words = WORDS",
        "words = WORDS; ? unique(words); ? unique(words) == list(set(words)); "
        "? as_set(words) == set(words); ? list(as_set(words)); ? in_order(set(words)); "
        "? in_order(frozenset(words)); ? in_order(dict.fromkeys(words))",
    ),
    "randomness": (
        "random.seed(N); a = list(range(9)); own = random.Random(N); roll(0)",
        "? roll(N); mix(a); ? a; ? random.random(); ? draw(own); ? own.random(); "
        "random.seed(N), roll(1); ? random.sample(a, 3); ? random.getstate()",
    ),
    "threads": (
        _START,
        "? in_a_thread(same, X); in_a_thread(grow, X); in_a_thread(poke, X); ? pooled([N, -N]); "
        "in_threads(c, lambda n: n + N); ? in_a_thread(tick); ? a, b, c",
    ),
    "module state": (
        _START,
        "? tick(); ? solution.count; ? count; ? KEPT; ? solution.KEPT; poke(KEPT); keep(X); "
        "grow_last(); X = last(); poke(X); ? solution.LAST; ? remembers(N); grow(SHARED); "
        "keep(SHARED); poke(SHARED); ? SHARED; ? a, b, c",
    ),
    "imports": (
        "a = [0]; point = given.Point(N, a)",
        "point = moved(point, N); walk(point); ? point; ? point.trail is a; poke(a); "
        "? isinstance(moved(point, 1), given.Point); ? point == moved(point, 0); "
        "? importlib.import_module('solution').tick(); ? __import__('solution').count; "
        "? hasattr(solution, 'absent'), 'roll' in dir(solution); ? solution.tick.__name__",
    ),
}
_CONTAINERS = [
    *("list(range(SIZE))", "dict.fromkeys(range(SIZE), 0)", "set(range(SIZE))"),
    *("[[n] for n in range(SIZE)]", "[[]] * SIZE", "{n: {n} for n in range(SIZE)}"),
    *("collections.deque(range(SIZE))", "collections.deque(range(SIZE), 20)", "bytearray(SIZE)"),
    *("collections.Counter(range(SIZE))", "collections.defaultdict(list, n=[SIZE])"),
    *("collections.OrderedDict.fromkeys(range(SIZE))", "([SIZE], 'text', {1: 2.5})"),
]
_SIZES = (0, 1, 2, 3, 16, 17, 100, 101, 1000, 1001, 2500)
_ITEMS = ("f'{n}-{N}'", "n * n * (N + 9) % 977", "(n, N)")
_WORDS = [f"[{item} for n in range(COUNT)]" for item in _ITEMS]


def program(random=None):
    """Return the right program, or, if `random` is given, a program with some wrong choices."""

    def choose(match):
        right, *others = match[1].split("¦")
        return random.choice(others) if random and random.random() < 0.3 else right

    return re.sub("«(.*?)»", choose, PROGRAM)


def suite(random, observe, tests_per_topic=5):
    """Return the source of a suite. `observe(expression)` returns the statement for an
    observation.
    """
    lines = [SUITE]
    for topic, (start, steps) in TOPICS.items():
        steps = steps.split("; ") if isinstance(steps, str) else steps
        looks = [step for step in steps if step[0] == "?"]
        for number in range(tests_per_topic):
            lines.append(f"def test_{topic.replace(' ', '_')}_{number}():")
            for step in (start, *random.choices(steps, k=8), *random.choices(looks, k=2)):
                code = _filled(step.removeprefix("? "), random)
                lines.append(f"    {observe(f'seen(({code}))') if step[0] == '?' else code}")
    return "\n".join(lines) + "\n"


def _filled(step, random: Random):
    """Return a step with a random value in place of each upper-case placeholder."""
    makers = {
        "CONTAINER": lambda: _filled(random.choice(_CONTAINERS), random),
        "SIZE": lambda: random.choice(_SIZES),
        "WORDS": lambda: _filled(random.choice(_WORDS), random),
        "COUNT": lambda: random.choice((0, 2, 3, 4, 5, 7, 12, 19, 40, 150, 500)),
        "N": lambda: random.randrange(9),
        "X": lambda: random.choice("abc"),
        "Y": lambda: random.choice("abc"),
    }
    return re.sub(rf"\b({'|'.join(makers)})\b", lambda match: str(makers[match[1]]()), step)
