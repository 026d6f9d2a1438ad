"""The job that tags one file of `data.predict`, as `svmcrf tag` does."""

from contextlib import chdir

from svmcrf.io.readers.options import ReadOptions
from svmcrf.model.model import Model
from svmcrf.pipeline.checksums import require_unchanged
from svmcrf.pipeline.jobs.task import Task
from svmcrf.pipeline.process import recorded_warnings, warning_line
from svmcrf.storage.atomic import replacing, write_text
from svmcrf.tagging.files import options_for_model, tag_files
from svmcrf.tagging.segment_files import write_segments, write_summary
from svmcrf.tagging.segmenting import SegmentFormat, predict_segments


def run(task: Task) -> None:
    model, path = task.load("model", Model), task.values["path"]
    with (
        chdir(task.values["base"]),
        recorded_warnings() as warnings,
        replacing(task.folder / "tagged.txt") as temporary,
        temporary.open("w", encoding="utf-8", errors="backslashreplace", newline="") as output,
    ):
        options = options_for_model(model.reading, {}) if model.reading else ReadOptions()
        if (form := task.values["as"]) in ("rows", "confidence"):
            tag_files(model, [path], options, output, form == "confidence", task.threads)
        elif form == "summary":
            write_summary(model, [path], options, output, task.threads)
        else:
            to: SegmentFormat = "csv" if form == "segments" else form
            batches = predict_segments(model, [path], options, to, task.threads)
            write_segments(batches, output, to, options.background)
        require_unchanged(task.values["files"])
    lines = [warning_line(text if path in text else f"{path}: {text}") for text in warnings]
    write_text(task.folder / "warnings.txt", "".join(f"{line}\n" for line in lines))
