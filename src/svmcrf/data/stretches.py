"""Cut a long sequence into overlapping stretches, which take far less memory to label."""

from collections.abc import Iterator

from svmcrf.data.sequences import Sequences

STRETCH = 1 << 16  # items that are answered together
# Items on each side, besides those that the inputs depend on. Within far fewer, a chain's best path
# and its marginals stop depending on where it was cut.
_MARGIN = 1 << 11


def overlapping_stretches(sequence: Sequences, context: int) -> Iterator[tuple[Sequences, slice]]:
    """Yield stretches of one sequence, each with the slice of its items that it answers for.

    `context` is how many items on either side an item's inputs depend on. Every stretch starts at
    a multiple of `_MARGIN`, so a scorer with a stride sees the same positions as in the whole.
    """
    margin = _MARGIN * (2 + context // _MARGIN)
    size = max(STRETCH, 8 * margin)
    firsts = range(0, max(sequence.items - size // 2, 1), size)  # a short rest joins the last
    for first, end in zip(firsts, [*firsts[1:], sequence.items], strict=True):
        start = max(first - margin, 0)
        stretch = sequence.stretch(start, min(end + margin, sequence.items))
        yield stretch, slice(first - start, end - start)
