"""Pick records of text from a pool's files, and write them as `svmcrf tag` does."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from svmcrf.arrays import Bools, offsets_of
from svmcrf.data.documents import Document
from svmcrf.errors import require
from svmcrf.io.readers.read import stream
from svmcrf.io.readers.texts import Documents
from svmcrf.model.active_learning import Assessment, Candidate, RecordChooser, assess
from svmcrf.model.documents import as_model_reads, find_spans, json_line
from svmcrf.model.model import Model
from svmcrf.tagging.files import warn_of_unknown_values
from svmcrf.tagging.pool import Pool


def suggest_records(
    model: Model, paths: Sequence[str], pool: Pool, budget: int, threads: int = 1
) -> tuple[list[Candidate], str]:
    """Return the chosen records, and their text with the model's labels."""
    chooser, done, heading = RecordChooser(budget), 0, None
    for data, source_lines, is_open in pool.batches(stream(paths, pool.options)):
        heading = heading or source_lines.heading
        if not is_open.any():
            continue
        if not done:
            warn_of_unknown_values(model, replace(data, labels=None))
        if isinstance(source_lines, Documents):
            documents = [each for each in source_lines.documents if not each.annotated]
            for each in chooser.offer(done, *assess_documents(model, documents, threads)):
                each.content = documents[each.sequence - done]
            done += len(documents)
            continue
        found = assess(model, data, threads)
        for each in chooser.offer(done, found, is_open):
            start, end = data.offsets[each.sequence - done :][:2].tolist()
            labels = found.predicted.take(np.arange(start, end))  # a copy, so the batch can go
            each.content = source_lines.of_sequence(start, end), labels
        done += len(data)
    chosen = chooser.chosen()
    require(chosen, f"no unlabelled record fits in {budget:,} tokens; raise --budget")
    if isinstance(chosen[0].content, Document):
        documents = [each.content for each in chosen]
        return chosen, "".join(map(json_line, documents, find_spans(model, documents, threads)))
    options, texts = pool.options, list[str]()
    for lines, labels in (each.content for each in chosen):
        texts.append(replace(lines, heading=None if texts else heading).tagged(labels))
    needs_blank_rows = options.table and options.blank_rows == "end" and not options.sequence
    return chosen, ("\n" if needs_blank_rows else "").join(texts)


def assess_documents(
    model: Model, documents: Sequence[Document], threads: int
) -> tuple[Assessment, Bools]:
    """Assess each document as one record, though the model may read it a line at a time."""
    data, parts = as_model_reads(model, documents)
    lengths = np.bincount([at for at, _ in parts], data.lengths, len(documents)).astype(np.int64)
    found = assess(model, data, threads)._replace(offsets=offsets_of(lengths))
    return found, np.ones(data.items, bool)
