"""`svmcrf tag --lag N`: write each row with its prediction while later rows still arrive."""

import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import TextIO

from svmcrf.cli.reading import load_model, read_options
from svmcrf.errors import require
from svmcrf.io.readers.options import TEXT_FORMATS
from svmcrf.io.readers.pieces import Piece, SourceLines, join, join_source_lines
from svmcrf.io.readers.read import arrivals
from svmcrf.model.live import MAX_LAG, Answers, Live
from svmcrf.tagging.files import warn_of_unknown_values


def run(arguments: Namespace) -> None:
    require(not arguments.segments, "--lag writes rows, and --segments whole runs; give one")
    require(0 <= arguments.lag <= MAX_LAG, f"--lag: use a whole number from 0 to {MAX_LAG:,}")
    model = load_model(arguments.model)
    options = read_options(arguments, model.reading)
    require(
        options.format not in TEXT_FORMATS,
        "--lag follows rows of a table or of CoNLL; leave it out for raw text",
    )
    tagger = _Tagger(Live(model, arguments.lag, arguments.confidence), sys.stdout)
    checked = False
    for piece in arrivals(arguments.data, options):
        if not checked and len(piece.data):
            checked = True
            warn_of_unknown_values(model, piece.data)
        tagger.take(piece)
    tagger.finish()


class _Tagger:
    """Passes arriving rows to a `Live` model, and writes each line once it has its label."""

    def __init__(self, live: Live, output: TextIO) -> None:
        self._live, self._output = live, output
        self._pieces: list[Piece] = []  # held back until an answer is due, to be joined at once
        self._items = 0  # in those pieces
        self._echo: SourceLines | None = None  # the lines that wait for their answers

    def take(self, piece: Piece) -> None:
        if len(piece.data) and not piece.continues:
            self.finish()
        self._pieces.append(piece)
        self._items += piece.data.items
        if piece.closed:
            self.finish()
        elif self._items > self._live.room or len(piece.data) > 1:
            self._hand_over()

    def finish(self) -> None:
        self._hand_over()
        self._write(self._live.finish())
        if self._echo and self._echo.lines:  # blank lines and comments
            print(*self._echo.lines, sep="\n", file=self._output, flush=True)
            self._echo = None

    def _hand_over(self) -> None:
        if not self._pieces:
            return
        first = next((piece for piece in self._pieces if len(piece.data)), None)
        whole = join([replace(p, continues=False) if p is first else p for p in self._pieces])
        self._pieces, self._items = [], 0
        self._echo = join_source_lines([echo for echo in (self._echo, whole.source_lines) if echo])
        for place, (start, end) in enumerate(pairwise(whole.data.offsets.tolist())):
            if place:
                self._write(self._live.finish())
            self._write(self._live.push(whole.data.stretch(start, end)))

    def _write(self, answers: Iterable[Answers]) -> None:
        for labels, confidence in answers:
            assert self._echo
            done, self._echo = self._echo.cut(len(labels))
            self._output.write(done.tagged(labels, confidence))
        self._output.flush()
