"""Converts a `params.yaml` of release 0.1, which is recognised by its key `data.keep`.

That file lists the paper's value for every key. On data other than the paper's, such a value
counted as unset unless `data.keep` named its key.
"""

from collections.abc import Mapping
from typing import Any

from svmcrf.config.checking import check_values
from svmcrf.config.schema import KEYS
from svmcrf.errors import require

KEEP = "data.keep"
UPGRADE = (
    "params.yaml has data.keep, so the paper's values in it count as unset on other data. "
    "To upgrade, remove data.keep and write auto for each value that you want chosen."
)
# The values in release 0.1's file that differed from what an unset key gave on a user's data.
_SHIPPED = {
    "split.protocol": "small",
    "split.test_size": 0.2,
    "svm.kernel": "quadratic",
    "svm.scheme": "one-against-one",
    "svm.scale": False,
    "svm.changes": 0,
    "discretize.rule": "ceiling",
    "discretize.pool": False,
    "features.set": "hoefel-56",
    "features.text": "categories",
    "features.scale": False,
}
# Release 0.1 had no search and no rules for spans. These values turn both off.
FIXED_RULES = {"choose.effort": "none", "choose.metric": "average_loss", "spans.scheme": False}


def upgraded(file: Mapping[str, Any]) -> dict[str, Any]:
    """Return dotted values that mean today what the file's meant in release 0.1.

    A later file's are returned unchanged. For `ocr`, the keys that this drops get the same values
    back from its preset.
    """
    if KEEP not in file:
        return dict(file)
    keep = file[KEEP] or []
    require(isinstance(keep, list), f"{KEEP}: write a list of keys, such as [svm.kernel]")
    for key in keep:
        require(str(key) in KEYS, f"{KEEP}: {key!r} is no key; write keys such as svm.kernel")
    values = {key: value for key, value in file.items() if key != KEEP}
    given, _ = check_values(values, KEYS)
    unset = {key for key, value in _SHIPPED.items() if given.get(key) == value} - {*keep}
    values = {key: value for key, value in values.items() if key not in unset}
    values = FIXED_RULES | values
    chain = "chain" if "features.set" in unset else str(given.get("features.set"))
    nulls = {"svm.landmarks": 0, "features.min_count": 3 if chain.startswith("hoefel") else 1}
    return values | {
        key: nulls.get(key, KEYS[key].default)
        for key in keep
        if key not in given and values.get(key) is None
    }
