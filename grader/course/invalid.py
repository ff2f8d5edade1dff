"""How a part of the YAML model objects to its values."""


class Invalid(Exception):
    """A value of the right type that makes no sense. The reader adds the file and line."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key
