"""The CRF's loss: the negative log-likelihood, summed over sequences."""

from svmcrf.arrays import Floats, Ints
from svmcrf.chain.inference import marginalise, visit_path
from svmcrf.compiled import kernel
from svmcrf.features.design import Design
from svmcrf.features.potentials import add_features, potentials


@kernel
def add_gradients(
    design: Design,
    y: Ints,
    w: Floats,
    sequences: Ints,
    target: Floats,
    factor: float,
    negligible: float,
) -> float:
    """Add `factor` times each sequence's gradient at `w` to `target`, and return their loss.

        loss     = log Z - score(y)
        gradient = features expected under the marginals - features of y

    With `w` itself as the target and minus a rate as the factor, this is stochastic gradient.
    """
    loss = 0.0
    for s in sequences:
        truth = y[design.offsets[s] : design.offsets[s + 1]]
        node, edge, pattern = potentials(design, w, s)
        loss -= visit_path(node, edge, pattern, design.chain, truth, 0.0)
        loss += marginalise(node, edge, pattern, design.chain)
        visit_path(node, edge, pattern, design.chain, truth, -1.0)
        add_features(design, target, s, (node, edge, pattern), factor, negligible)
    return loss
