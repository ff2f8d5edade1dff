"""Makes the global random generators act as if the test and the submission shared them.

This covers `random` and `numpy.random`. After a test calls `random.seed(5)`, the judge sends the
generator's state to the host with the next call. The test's next draw then continues from where the
student's code stopped. But if the test draws numbers before that call, they may be secret inputs.
In that case the host gets only a seed that is a hash of the state.

When the judge's tests are run a second time in a shared host, that host uses this module too, so
that each test draws the same inputs in both places.
"""

import contextlib
import hashlib
import random
from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from importlib import import_module
from typing import Any, Literal, Protocol

_STATE_WORDS = 624
"""The number of words in a Mersenne Twister's state. They are refilled after that many draws."""
_MAX_REFILLS = 20_000


class HostChannel(Protocol):
    """The parts of the judge's connection to a host that are needed to share random state."""

    host: Any

    def ask(self, operation: str, *operands: Any) -> Any: ...
    def request(self, operation: str, operands: Sequence[Any]) -> Any: ...


class Randomness:
    """Seeds the global random generators for each test, and passes their state on to a host."""

    def __init__(self, seed: int, with_numpy: bool) -> None:
        """Wrap the functions of `random`, and perhaps `numpy.random`, to see how tests use them.

        Call this before the suite is imported.
        """
        self._seed = seed
        self._generators = [_Generator("random", random.Random)]
        if with_numpy:
            generator_class = import_module("numpy.random").RandomState
            self._generators.append(_Generator("numpy.random", generator_class))
        self.seed_for("import")
        for generator in self._generators:
            generator.keeps_new_seeds = True

    def after_import(self) -> None:
        """Save the state that the random generators have once the suite has been imported."""
        self._at_import = [generator.state() for generator in self._generators]
        for generator in self._generators:
            generator.keeps_new_seeds = False

    def resume(self) -> None:
        """Put the random generators back in the state they had after the suite was imported.

        This is needed after a fork, because Python reseeds `random` in the child.
        """
        for generator, state in zip(self._generators, self._at_import, strict=True):
            generator.set_state(state)

    def seed_for(self, label: str) -> None:
        """Seed the random generators from this object's seed and a label, such as a test's id."""
        for generator in self._generators:
            generator.reseed(_hash_to_seed((self._seed, label)))

    @contextlib.contextmanager
    def keeping_seeds(self, should_keep: bool) -> Iterator[None]:
        """If `should_keep`, let a random seed that is set inside this block outlast the test.

        A seed that a class or module sets up applies to all of its tests, so that generator is then
        no longer reseeded before each test.
        """
        for generator in self._generators:
            generator.keeps_new_seeds = should_keep
        try:
            yield
        finally:
            for generator in self._generators:
                generator.keeps_new_seeds = False

    def send_to_host(self, link: HostChannel) -> None:
        """Update the host's random generators from the test's, before the student's code runs."""
        for generator in self._generators:
            generator.send_to_host(link)


class _Generator:
    """The global generator of `random` or `numpy.random`. It watches how the tests use it."""

    def __init__(self, name: str, generator_class: type) -> None:
        self.keeps_new_seeds = False
        self._name = name
        module = import_module(name)
        getter = "getstate" if name == "random" else "get_state"
        setter = "setstate" if name == "random" else "set_state"
        self._get_state = getattr(module, getter)
        self.set_state = getattr(module, setter)
        self._seed = module.seed
        self._has_kept_seed = False
        self._to_send: Literal["state", "digest", None] = None
        """What to send to the host before the next call: the whole state, a hash of it, or
        nothing.
        """
        self._synced_link: HostChannel | None = None
        """The link to a host that already knows the state, and so may be sent it again."""
        self._may_be_behind = False
        """Whether the student's code may have drawn numbers that this process has not caught up
        with.
        """
        hooks = {"seed": self._on_seed, setter: self._on_seed, getter: self._on_get_state}
        for each in dir(generator_class):
            if each[0] != "_" and callable(function := getattr(module, each, None)):
                setattr(module, each, _with_hook(function, hooks.get(each, self._on_draw)))

    def state(self) -> tuple[Any, ...]:
        name, words, *rest = self._get_state()
        if type(words) is not tuple:  # NumPy uses an array.
            words = tuple(words.tolist())
        return name, words, *rest

    def reseed(self, seed: int) -> None:
        if not self._has_kept_seed:
            self._seed(seed)
            self._to_send = None
            self._synced_link = None
            self._may_be_behind = False

    def send_to_host(self, link: HostChannel) -> None:
        to_send, self._to_send = self._to_send, None
        if to_send == "state":
            link.request("arrange", (self._name, self.state()))
            self._synced_link = link
        elif to_send == "digest":
            link.request("arrange", (self._name, _hash_to_seed(self.state())))
            self._synced_link = None
        self._may_be_behind = self._synced_link is link

    def _on_seed(self) -> None:
        self._to_send = "state"
        self._synced_link = None
        self._may_be_behind = False
        self._has_kept_seed = self._has_kept_seed or self.keeps_new_seeds

    def _on_get_state(self) -> None:
        """Have the generator's state sent to the host, now that a test is reading it.

        The test may be checking whether a call of the student's code changes that state.
        """
        self._catch_up()
        self._to_send = self._to_send or "state"

    def _on_draw(self) -> None:
        self._catch_up()
        if self._synced_link:
            self._to_send = "state"
        elif self._to_send:  # The test draws before the host has the state, so this may be secret.
            self._to_send = "digest"

    def _catch_up(self) -> None:
        """Advance this generator past the numbers that the student's code has drawn.

        The host's state is accepted only if it follows from ours. Otherwise a submission could
        choose the test's numbers.
        """
        if not (self._may_be_behind and self._synced_link and self._synced_link.host.alive):
            return
        theirs = self._synced_link.ask("random-state", self._name)
        ours = self.state()
        self._may_be_behind = False
        with contextlib.suppress(TypeError, ValueError, LookupError, OverflowError):
            if theirs is None or _is_reachable(ours, theirs):
                self.set_state(theirs or ours)
                return
        self._seed(_hash_to_seed(ours))
        self._synced_link = None


def _with_hook(function: Callable[..., Any], on_call: Callable[[], None]) -> Callable[..., Any]:
    """Wrap a function so that `on_call` runs before each call of it."""

    @wraps(function)
    def hooked(*args: Any, **kwargs: Any) -> Any:
        on_call()
        return function(*args, **kwargs)

    return hooked


def _is_reachable(ours: tuple[Any, ...], theirs: Any) -> bool:
    """Return whether drawing random numbers takes a generator from state `ours` to `theirs`."""
    words = theirs[1][:_STATE_WORDS]
    # `random` stores the position as one more word, and NumPy stores it as the next field.
    position = (*theirs[1], theirs[2])[_STATE_WORDS]
    if not 0 <= position <= _STATE_WORDS:
        return False
    twister = random.Random()
    twister.setstate((3, (*ours[1][:_STATE_WORDS], _STATE_WORDS), None))
    for _ in range(_MAX_REFILLS):
        if twister.getstate()[1][:_STATE_WORDS] == words:
            return True
        twister.getrandbits(32 * _STATE_WORDS)
    return False


def _hash_to_seed(value: object) -> int:
    """Return a seed that depends on the value, but reveals nothing about it."""
    return int.from_bytes(hashlib.sha256(ascii(value).encode()).digest()[:4], "big")
