"""The exceptions with which a check fails."""


class Failure(AssertionError):
    """Raised by a check that the program does not pass."""

    def __init__(self, rationale: object, help: str | None = None) -> None:
        super().__init__(f"{rationale} ({help})" if help else rationale)
        self.payload = {"rationale": rationale, "help": help}


class Mismatch(Failure):
    """Raised if the program gives another value than the expected one."""

    def __init__(self, expected: object, actual: object, help: str | None = None) -> None:
        super().__init__(f"expected {expected!r}, but got {actual!r}", help)


class Missing(Failure):
    """Raised if something is not in the program's output."""

    def __init__(self, missing_item: object, collection: object, help: str | None = None) -> None:
        super().__init__(f"{missing_item!r} is not in {collection!r}", help)
