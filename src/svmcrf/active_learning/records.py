"""Pick records of text from a pool's files, and write them as `svmcrf tag` does."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from svmcrf.active_learning.choosers import Query, RecordChooser
from svmcrf.active_learning.pool import Pool
from svmcrf.active_learning.uncertainty import uncertainty, uncertainty_of_documents
from svmcrf.data.documents import Document
from svmcrf.errors import require
from svmcrf.io.readers.read import stream
from svmcrf.io.readers.texts import Documents
from svmcrf.model.documents import find_spans, json_line
from svmcrf.model.model import Model
from svmcrf.tagging.files import warn_of_unknown_values


def suggest_records(
    model: Model, paths: Sequence[str], pool: Pool, budget: int, threads: int = 1
) -> tuple[list[Query], str]:
    """Return the chosen records, and their text with the model's labels."""
    chooser, heading = RecordChooser(budget), None
    done = 0  # the records of earlier batches
    for data, source_lines, is_unlabelled in pool.batches(stream(paths, pool.options)):
        heading = heading or source_lines.heading
        if not is_unlabelled.any():
            continue
        if not done:
            warn_of_unknown_values(model, replace(data, labels=None))
        if isinstance(source_lines, Documents):
            documents = [each for each in source_lines.documents if not each.annotated]
            for each in chooser.offer(done, uncertainty_of_documents(model, documents, threads)):
                each.content = documents[each.sequence - done]
            done += len(documents)
            continue
        found = uncertainty(model, data, threads)
        for each in chooser.offer(done, found, is_unlabelled):
            start, end = data.offsets[each.sequence - done :][:2].tolist()
            labels = found.predicted.take(np.arange(start, end))  # a copy, so the batch can go
            each.content = source_lines.of_sequence(start, end), labels
        done += len(data)
    chosen = chooser.chosen()
    require(chosen, f"no unlabelled record fits in {budget:,} tokens; raise --budget")
    contents = [each.content for each in chosen]
    if isinstance(contents[0], Document):
        return chosen, "".join(map(json_line, contents, find_spans(model, contents, threads)))
    options, texts = pool.options, list[str]()
    for lines, labels in contents:
        texts.append(replace(lines, heading=None if texts else heading).tagged(labels))
    needs_blank_rows = options.table and options.blank_rows == "end" and not options.sequence
    return chosen, ("\n" if needs_blank_rows else "").join(texts)
