"""Makes the global generators of `random` and NumPy act as if test and submission shared them.

After `random.seed(5)`, the next call gets the generator's state, and the test's next draw goes on
from where the student's code has left it. But if the test draws first, the numbers may be its
secret. Then the host gets only a seed that is made from the state.

A shared host that repeats the judge's tests uses this too, so that each test draws the same inputs.
"""

import contextlib
import hashlib
import random
from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from importlib import import_module
from typing import Any, Literal, Protocol

_WORDS = 624
"""The size of a Mersenne Twister's state. It is worked over anew after as many draws."""
_MOST_ROUNDS = 20_000


class Link(Protocol):
    """The judge's end of the channel to a host."""

    host: Any

    def ask(self, operation: str, *operands: Any) -> Any: ...
    def request(self, operation: str, operands: Sequence[Any]) -> Any: ...


class Randomness:
    def __init__(self, seed: int, with_numpy: bool) -> None:
        """It wraps the libraries' functions, so it must be made before the suite is imported."""
        self._seed = seed
        self._generators = [_Generator("random", random.Random)]
        if with_numpy:
            kind = import_module("numpy.random").RandomState
            self._generators.append(_Generator("numpy.random", kind))
        self.begin("import")
        for generator in self._generators:
            generator.seeds_last = True

    def after_import(self) -> None:
        self._at_import = [generator.state() for generator in self._generators]
        for generator in self._generators:
            generator.seeds_last = False

    def resume(self) -> None:
        """Python seeds `random` anew in every fork."""
        for generator, state in zip(self._generators, self._at_import, strict=True):
            generator.set_state(state)

    def begin(self, label: str) -> None:
        for generator in self._generators:
            generator.start_over(_digest((self._seed, label)))

    @contextlib.contextmanager
    def seeding(self, lasts: bool) -> Iterator[None]:
        """A seed that a class or module sets up holds for its tests. We then set none of ours."""
        for generator in self._generators:
            generator.seeds_last = lasts
        try:
            yield
        finally:
            for generator in self._generators:
                generator.seeds_last = False

    def hand_over(self, link: Link) -> None:
        for generator in self._generators:
            generator.hand_over(link)


class _Generator:
    def __init__(self, name: str, kind: type) -> None:
        self.seeds_last = False
        self._name, module = name, import_module(name)
        getter, setter = (
            ("getstate", "setstate") if name == "random" else ("get_state", "set_state")
        )
        self._get, self.set_state = getattr(module, getter), getattr(module, setter)
        self._seed = module.seed
        self._has_lasting_seed = False
        self._due: Literal["state", "digest", None] = None
        """What the host is to get before the next request."""
        self._holder: Link | None = None
        """The link to a host that has been given the state, and so may be given it again."""
        self._may_be_behind = False
        notices = {"seed": self._on_seed, setter: self._on_seed, getter: self._on_look}
        for each in dir(kind):
            if each[0] != "_" and callable(function := getattr(module, each, None)):
                setattr(module, each, _noticed(function, notices.get(each, self._on_draw)))

    def state(self) -> tuple[Any, ...]:
        name, words, *rest = self._get()
        return name, words if type(words) is tuple else tuple(words.tolist()), *rest

    def start_over(self, seed: int) -> None:
        if not self._has_lasting_seed:
            self._seed(seed)
            self._due, self._holder, self._may_be_behind = None, None, False

    def hand_over(self, link: Link) -> None:
        due, self._due = self._due, None
        if due:
            link.request(
                "arrange", (self._name, self.state() if due == "state" else _digest(self.state()))
            )
            self._holder = link if due == "state" else None
        self._may_be_behind = self._holder is link

    def _on_seed(self) -> None:
        self._due, self._holder, self._may_be_behind = "state", None, False
        self._has_lasting_seed = self._has_lasting_seed or self.seeds_last

    def _on_look(self) -> None:
        """The test may want to see whether a call changes the state."""
        self._catch_up()
        self._due = self._due or "state"

    def _on_draw(self) -> None:
        self._catch_up()
        self._due = "state" if self._holder else self._due and "digest"

    def _catch_up(self) -> None:
        """Take over what the student's code has drawn. It cannot choose the test's numbers."""
        if not (self._may_be_behind and self._holder and self._holder.host.alive):
            return
        theirs, ours = self._holder.ask("random-state", self._name), self.state()
        self._may_be_behind = False
        with contextlib.suppress(TypeError, ValueError, LookupError, OverflowError):
            if theirs is None or _follows(ours, theirs):
                self.set_state(theirs or ours)
                return
        self._seed(_digest(ours))
        self._holder = None


def _noticed(function: Callable[..., Any], notice: Callable[[], None]) -> Callable[..., Any]:
    @wraps(function)
    def noticed(*args: Any, **kwargs: Any) -> Any:
        notice()
        return function(*args, **kwargs)

    return noticed


def _follows(ours: tuple[Any, ...], theirs: Any) -> bool:
    """Whether drawing numbers leads from one state to the other."""
    words, position = theirs[1][:_WORDS], (*theirs[1], theirs[2])[_WORDS]
    twister = random.Random()
    twister.setstate((3, (*ours[1][:_WORDS], _WORDS), None))
    for _ in range(_MOST_ROUNDS if 0 <= position <= _WORDS else 0):
        if twister.getstate()[1][:_WORDS] == words:
            return True
        twister.getrandbits(32 * _WORDS)
    return False


def _digest(value: object) -> int:
    """A seed that tells nothing of what it was made from."""
    return int.from_bytes(hashlib.sha256(ascii(value).encode()).digest()[:4], "big")
