"""Converts the header of a file of format 1 to format 2.

Format 1 named Python classes, and left the weights' layout to the feature sets of its release. Both
are written out here, and must not change when today's classes or feature sets do.
"""

from typing import Any

_KINDS = {
    "Atom": "atom",
    "Bins": "bins",
    "CliqueMachine": "clique-machine",
    "Cliques": "cliques",
    "Column": "column",
    "CrfSettings": "crf-settings",
    "DiscretizeSettings": "discretize-settings",
    "Entries": "seen-entries",
    "Expansion": "kernel-expansion",
    "FeatureSettings": "feature-settings",
    "Features": "features",
    "FirstStage": "first-stage",
    "Grid": "grid",
    "History": "history",
    "ImageReading": "image-view",
    "KernelFunction": "kernel",
    "KernelMachines": "kernel-machines",
    "KernelWeights": "kernel-weights",
    "Labeller": "labeller",
    "Lexicon": "lexicon",
    "LinearMachines": "linear-machines",
    "Model": "model",
    "NumberEncoder": "number-attributes",
    "Part": "part",
    "Parts": "parts",
    "Patterns": "label-patterns",
    "Preparation": "preparation",
    "Projection": "projection",
    "ReadOptions": "reading",
    "Scaling": "scaling",
    "Scores": "scores",
    "Sequences": "sequences",
    "Settings": "settings",
    "Shard": "shard",
    "SparseRows": "sparse-rows",
    "Step": "template-keys",
    "SvmSettings": "svm-settings",
    "Template": "template",
    "TextEncoder": "text-attributes",
    "Weights": "weights",
}
# Each set's blocks in the order of their weights, as source:scope, and :step where that is not 0.
_CHAIN = "input:label constant:label constant:pair"
_SETS = {
    "none": "",
    "transitions": "constant:label constant:pair",
    "chain": _CHAIN,
    "two-stage": "scores:label text:label constant:label constant:pair",
    "hoefel-12": "input:label input:pair",
    "hoefel-134": _CHAIN,
    "hoefel-345": "constant:label constant:pair scores:label",
    "hoefel-56": "scores:label scores:pair",
    "hoefel-1256": "input:label input:pair scores:label scores:pair",
    "keerthi-1": "input:label constant:label",
    "keerthi-2": _CHAIN,
    "keerthi-3": "input:pair:-1",
    "keerthi-4": "input:pair",
    "keerthi-5": f"{_CHAIN} input:pair:-1 input:pair "
    "constant:first constant:last input:first input:last",
}
_WIDEST = 50


def upgraded(value: Any) -> Any:
    """Return a value of a format 1 header, and all that it holds, in format 2."""
    if isinstance(value, list):
        return [upgraded(entry) if isinstance(entry, dict | list) else entry for entry in value]
    if not isinstance(value, dict) or "array" in value:
        return value
    if "entries" in value:
        return {"entries": {key: upgraded(entry) for key, entry in value["entries"].items()}}
    fields = {name: upgraded(entry) for name, entry in value["fields"].items()}
    if value["class"] == "Features":
        settings = fields["settings"]["fields"]
        rare = 3 if settings["set"].startswith("hoefel") else 1
        fields |= {"layout": _layout(fields), "min_count": settings["min_count"] or rare}
    return {"kind": _KINDS[value["class"]], "fields": fields}


def _layout(features: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the blocks of weights that release 0.1 derived from these features' settings."""
    settings, bins = features["settings"]["fields"], features["bins"]
    windows = {
        "numbers": settings["window"],
        "scores": bins["fields"]["settings"]["fields"]["window"] if bins else 0,
    }
    if max(windows.values()) > _WIDEST:
        raise ValueError("the window is too wide")
    blocks = [("pair text", "pair", 0)]
    for block in _SETS[settings["set"]].split():
        named, scope, step = f"{block}:0".split(":")[:3]
        for source in ("numbers", "text") if named == "input" else (named,):
            window = windows.get(source, 0) if scope == "label" else 0
            blocks += [(source, scope, int(step) + k) for k in range(-window, window + 1)]
    return [
        {"kind": "block", "fields": {"source": source, "scope": scope, "step": step}}
        for source, scope, step in blocks
        if settings["order"] > 0 or scope != "pair"
    ]
