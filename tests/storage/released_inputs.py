"""Turn the inputs that are kept as JSON beside a released model into what `predict` takes."""

import numpy as np
import pandas as pd
from estimators.miniatures import as_dicts
from scipy import sparse

FORMS = {
    "arrays": lambda X: X,
    "tokens": lambda X: X,
    "json": lambda X: X,
    "dicts": as_dicts,
    "sparse": lambda X: [sparse.csr_array(np.pad(x, ((0, 0), (0, 300)))) for x in X],
    "frames": lambda X: [pd.DataFrame(columns) for columns in X],
    "pairs": lambda X: [(tokens, np.array(vectors)) for tokens, vectors in X],
}
