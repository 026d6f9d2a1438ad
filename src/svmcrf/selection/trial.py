"""What a search is given, and how it keeps to what the user wrote."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from svmcrf.data.sequences import Sequences
from svmcrf.errors import InputError
from svmcrf.model.order import Run
from svmcrf.settings.compatible import check_compatible
from svmcrf.settings.schema import MODEL_KEYS
from svmcrf.settings.sections import Settings, section_of
from svmcrf.settings.unread import ALWAYS_MET

FIRST_STAGE = "svm"  # among the written keys: there must be one


@dataclass(frozen=True)
class SearchContext:
    """`run.settings` has the written values, and what the fixed rules give for the others."""

    run: Run
    data: Sequences
    written: Collection[str]

    @property
    def effort(self) -> str:
        return self.run.settings.choose.effort

    def is_free(self, key: str) -> bool:
        return key not in self.written

    def free(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Those of `values` that nothing written overrides."""
        return {key: value for key, value in values.items() if self.is_free(key)}

    def settings(self, values: Mapping[str, Any]) -> Settings:
        return self.run.settings.updated(self.free(values))

    def admits(self, values: Mapping[str, Any], defining: Collection[str] = ()) -> bool:
        """Whether the candidate can run, and reads every written value.

        It must also agree with what is written for its `defining` keys; the others give way.
        """
        settings, given = self.settings(values), self.run.settings.values()
        try:
            check_compatible(settings)
        except InputError:
            return False
        agrees = all(self.is_free(key) or given[key] == values[key] for key in defining)
        return agrees and not self.unread(settings)

    def unread(self, settings: Settings) -> list[str]:
        return [
            key
            for key in self.written
            if key not in ALWAYS_MET
            and section_of(key) != "choose"
            and not (
                MODEL_KEYS[key].is_read(settings) if key in MODEL_KEYS else settings.reads_scores
            )
        ]
