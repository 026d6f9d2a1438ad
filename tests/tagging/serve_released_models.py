"""Check that `Tagger` gives the released models' answers, using only a serving environment.

Where the large libraries are installed, it also checks that none of them is imported.
"""

import json
import sys
from pathlib import Path

import numpy as np

from svmcrf import Tagger

LARGE = {"sklearn", "scipy", "pandas", "pyarrow", "lightgbm", "snakemake", "dvc", "pydantic"}
FORMS = {"arrays": lambda X: list(map(np.array, X)), "tokens": list, "json": list}

count = 0
for path in sorted(Path(__file__).parents[1].glob("storage/version*/*.json")):
    expected = json.loads(path.read_text("utf-8"))
    form = FORMS.get(expected.get("form", "arrays"))
    for model in (path.with_suffix(".model"), path.with_suffix(".crfsuite")):
        if form and model.exists():
            tagger = Tagger.load(model)
            assert tagger.predict(form(expected["X"])) == expected["labels"], model
            if "marginals" in expected:
                found = np.vstack(tagger.predict_marginals(form(expected["X"])))
                assert np.allclose(found, np.vstack(expected["marginals"]), atol=1e-4), model
            if "spans" in expected:
                found = [
                    [list(span[:3]) for span in each] for each in tagger.tag(expected["texts"])
                ]
                assert found == [[span[:3] for span in each] for each in expected["spans"]], model
            assert not LARGE & sys.modules.keys(), (model, LARGE & sys.modules.keys())
            count += 1
print(json.dumps({"models": count}))
