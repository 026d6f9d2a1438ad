"""What the automatic search is given, and how it respects the settings that the user wrote."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from svmcrf.config.schema import MODEL_KEYS
from svmcrf.data.sequences import Sequences
from svmcrf.errors import InputError
from svmcrf.model.order import Run
from svmcrf.settings.compatible import ALWAYS_MET, check_compatible
from svmcrf.settings.sections import Settings, section_of

FIRST_STAGE = "svm"  # among the written keys: there must be one


@dataclass(frozen=True)
class SearchContext:
    """The training data, and which settings the search may change.

    `run.settings` holds the values that the user wrote, whose keys are `written`, and the defaults
    for all the others.
    """

    run: Run
    data: Sequences
    written: Collection[str]

    @property
    def effort(self) -> str:
        return self.run.settings.choose.effort

    def is_free(self, key: str) -> bool:
        """Whether the user has left this key to the search."""
        return key not in self.written

    def free(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return those of `values` whose keys the user has left to the search."""
        return {key: value for key, value in values.items() if self.is_free(key)}

    def settings(self, values: Mapping[str, Any]) -> Settings:
        """Return a candidate's settings: its values, overridden by those that the user wrote."""
        return self.run.settings.updated(self.free(values))

    def admits(self, values: Mapping[str, Any], defining: Collection[str] = ()) -> bool:
        """Whether a candidate can run, and would ignore none of the user's settings.

        It must also agree with the user on its `defining` keys. On others, the user's value wins.
        """
        settings, given = self.settings(values), self.run.settings.values()
        try:
            check_compatible(settings)
        except InputError:
            return False
        agrees = all(self.is_free(key) or given[key] == values[key] for key in defining)
        return agrees and not self.unread(settings)

    def unread(self, settings: Settings) -> list[str]:
        """Return the keys that the user wrote and that have no effect under `settings`."""
        return [
            key
            for key in self.written
            if key not in ALWAYS_MET
            and section_of(key) != "choose"
            and not (
                MODEL_KEYS[key].is_read(settings) if key in MODEL_KEYS else settings.reads_scores
            )
        ]
