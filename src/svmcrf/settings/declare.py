"""The means to declare a setting. Each is declared once, as a field of a dataclass."""

import math
from collections.abc import Callable, Iterable
from dataclasses import Field, dataclass, field, fields
from typing import Annotated, Any, ClassVar, Literal, Self

from annotated_types import Ge, Gt, Le

from svmcrf.errors import InputError, require

Positive = Annotated[float, Gt(0)]
NonNegative = Annotated[float, Ge(0)]
Count = Annotated[int, Ge(1)]
Seed = Annotated[int, Ge(0), Le(2**32 - 1)]
Window = Annotated[int, Ge(0), Le(50)]
Kernel = Literal["linear", "quadratic", "cubic", "rbf"]


@dataclass(frozen=True)
class About:
    """The documentation of a setting, and the conditions under which it applies."""

    summary: str  # its comment in `params.yaml`, and its flag's help
    more: str = ""  # what the reference page adds
    argument: str | None = None  # the estimators' argument, for the few that have one
    when: Callable[[Any], object] | None = None  # whether the model of some `Settings` reads it
    follows: Callable[[Any], Any] | None = None  # what None stands for, given the `Settings`


def setting(default: Any, summary: str, more: str = "", **about: Any) -> Any:
    """Declare a dataclass field as a setting. The other arguments are those of `About`.

    `default` is what `auto` gives where neither a preset nor the data gives another value.
    """
    return field(default=default, metadata={"about": About(summary, more, **about)})


class Part:
    """A component of a model with settings of its own, such as a scorer or a view.

    A subclass is a dataclass whose fields are its settings. They form the section of `params.yaml`
    that has its `name`. In Python an instance carries their values, and scikit-learn can clone and
    tune it.
    """

    name: ClassVar[str]

    def __init_subclass__(cls, name: str = "") -> None:
        if name:
            cls.name = name

    @classmethod
    def of(cls, settings: Any) -> Self:
        """Return an instance with the values that `settings` holds for this section."""
        return cls(**settings.section(cls.name))

    @classmethod
    def is_used(cls, settings: Any) -> bool:
        """Whether the model that `settings` describes has this component."""
        raise NotImplementedError

    @classmethod
    def implied(cls) -> dict[str, Any]:
        """Return the dotted values that turn this component on, if a user sets one of its keys."""
        return {}

    def written(self) -> dict[str, Any]:
        """Return this instance's values by dotted key, with those that turn it on."""
        own = {f"{self.name}.{name}": value for name, value in self.get_params(False).items()}
        return self.implied() | own

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in declared(self)}

    def set_params(self, **values: Any) -> Self:
        for name, value in values.items():
            require(name in self.get_params(), f"{type(self).__name__} has no argument {name!r}")
            object.__setattr__(self, name, value)  # the dataclass may be frozen
        return self


def declared(section: Any) -> list[Field]:
    """Return the fields of a dataclass that are settings."""
    return [each for each in fields(section) if "about" in each.metadata]


def numbers_by_label(key: str, entries: Iterable[str], unit: str, example: str) -> dict[str, float]:
    """Parse a setting's entries of the form LABEL=NUMBER. The other arguments word the error."""
    numbers = {}
    for entry in entries:
        label, equals, number = entry.rpartition("=")
        try:
            numbers[label] = float(number)
            require(equals and 0 <= numbers[label] < math.inf, "")
        except ValueError:
            raise InputError(
                f"{key}: {entry!r} is not allowed; write LABEL={unit}, as {example}"
            ) from None
    return numbers
