"""The errors that a user can cause."""


class PiraguaError(Exception):
    """Base of every error that comes from a user's files, inputs or definitions."""


class InferError(PiraguaError):
    """An op was given operands or attributes that it does not accept."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint
        self.context: list[str] = []

    def __str__(self) -> str:
        hint = [f"hint: {self.hint}"] if self.hint else []
        return "\n  ".join([self.args[0], *self.context, *hint])


class DefinitionError(PiraguaError):
    """An operator's YAML entry or rules are wrong."""


class FormatError(PiraguaError):
    """A file is missing, damaged, or holds something that Piragua cannot read or write."""


class InputError(PiraguaError):
    """A model was called with inputs of the wrong name, rank, size or kind."""
