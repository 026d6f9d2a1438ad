"""From sound files and their labels to segments in seconds, by command and in Python."""

import base64
import io
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from matplotlib.image import imread

from svmcrf import InputError, Tagger, TwoStage, load, read_recordings, sequence_scorer
from svmcrf.cli import main
from svmcrf.data import stretches
from svmcrf.io.recordings import reader

CALLS = [(0.2, 0.4, "low"), (0.6, 0.8, "high"), (1.2, 1.4, "low"), (1.6, 1.8, "high")]
PITCHES = {"low": 400, "high": 2500}


def write_song(path, rate=8000, seed=0, repeats=1):
    t = np.arange(2 * rate * repeats) / rate
    sound = np.random.default_rng(seed).normal(0, 0.01 * np.sqrt(rate / 8000), len(t))
    for start, end, label in CALLS:
        sound += 0.3 * np.sin(2 * np.pi * PITCHES[label] * t) * (start <= t % 2) * (t % 2 < end)
    soundfile.write(path, sound, rate)
    Path(path).with_suffix(".txt").write_text("".join("{}\t{}\t{}\n".format(*c) for c in CALLS))
    return path


@pytest.fixture(scope="module")
def songs(tmp_path_factory):
    """A folder of songs and their labels. Beside it are a model, and a song at another rate."""
    folder = tmp_path_factory.mktemp("sound") / "songs"
    folder.mkdir()
    for seed in range(4):
        write_song(folder / f"{seed}.wav", seed=seed)
    write_song(folder.with_name("new.flac"), 22_050, 9)
    flags = ["--intervals", str(folder), "--background", "quiet", "--effort", "fast", "-q"]
    assert main(["train", str(folder), "-o", str(folder.with_name("model")), *flags]) == 0
    return folder


def are_the_calls(segments):
    events = [(float(start), float(end), name) for start, end, name in segments if name != "quiet"]
    near = [(pytest.approx(s, abs=0.021), pytest.approx(e, abs=0.021), n) for s, e, n in CALLS]
    return events == near


def test_a_song_at_another_rate_is_tagged_in_seconds(svmcrf, songs):
    arguments = songs.with_name("model"), songs.with_name("new.flac")
    done = svmcrf("tag", *arguments, "--segments", "--to", "audacity")
    assert are_the_calls(line.split("\t") for line in done.out.splitlines()) and not done.err
    rows = svmcrf("tag", *arguments, songs / "0.wav").out.splitlines()
    assert (len(rows), rows[0]) == (201, "sequence,start,end,prediction")
    assert (rows[16], rows[-1]) == ("new,0.3,0.32,low", "0,1.98,2,quiet")
    assert svmcrf("tag", *arguments, "--lag", "200").out.splitlines() == rows[:101]


def test_the_report_has_a_spectrogram_with_low_bands_at_the_bottom(svmcrf, songs):
    arguments = *map(songs.with_name, ("model", "new.flac")), "--intervals"
    done = svmcrf("evaluate", *arguments, songs.with_name("new.txt"), "--json", "--report", "r")
    assert json.loads(done.out)["accuracy"] > 0.9
    (encoded,) = re.findall(r'"data:image/png;base64,([^"]+)"', Path("r").read_text("utf-8"))
    darkest = imread(io.BytesIO(base64.b64decode(encoded)))[..., 0].argmin(axis=0)
    assert len(darkest) == 100 and darkest[15] > 30 > 15 > darkest[35]


def test_the_report_draws_the_background_in_pale_grey(svmcrf, songs):
    model, song = songs.with_name("model"), songs / "0.wav"
    svmcrf("evaluate", model, song, "--intervals", songs, "--report", "r")
    fills = re.findall(r'fill="(#\w+)"><title>(\w+)', Path("r").read_text("utf-8"))
    assert set(fills) == {("#eef0f3", "quiet"), ("#77aadd", "high"), ("#ee8866", "low")}


def test_the_report_places_a_doubtful_label_in_seconds(svmcrf, songs):
    write_song("a.wav")
    Path("a.txt").write_text(Path("a.txt").read_text().replace("1.4\tlow", "1.4\thigh"))
    svmcrf("evaluate", songs.with_name("model"), "a.wav", "--intervals", "a.txt", "--report", "r")
    doubts = Path("r").read_text("utf-8").partition("Which labels may be wrong?")[2]
    assert "<th>seconds</th>" in doubts and ">1.2 to 1.4<" in doubts


def test_stretches_of_a_long_recording_give_the_answers_of_the_whole(svmcrf, songs, monkeypatch):
    arguments = "tag", songs.with_name("model"), write_song("long.wav", repeats=50), "--confidence"
    whole = svmcrf(*arguments).out
    monkeypatch.setattr(stretches, "STRETCH", 1)
    monkeypatch.setattr(stretches, "_MARGIN", 64)
    monkeypatch.setattr(reader, "_ROWS_AT_ONCE", 777)
    cuts = []
    cut = stretches.Sequences.stretch
    monkeypatch.setattr(stretches.Sequences, "stretch", lambda *a: cuts.append(a) or cut(*a))
    assert svmcrf(*arguments).out == whole and len(cuts) > 2


def test_a_model_that_centres_uses_the_mean_of_a_whole_long_recording(songs, monkeypatch):
    model = TwoStage(model="logistic", centre=True)
    model.fit(*read_recordings(songs, songs, background="quiet"))
    (song,), _ = read_recordings(songs / "0.wav", like=model)
    louder = np.vstack([song.values + decibels for decibels in range(30)])
    X = [replace(song, values=louder)]
    whole = model.predict_segments(X)
    monkeypatch.setattr(stretches, "STRETCH", 1)
    monkeypatch.setattr(stretches, "_MARGIN", 64)
    assert model.predict_segments(X) == whole


def test_mistakes_with_unlabelled_recordings_get_the_right_remedy(svmcrf, songs):
    assert "give them to --intervals" in svmcrf("evaluate", songs.with_name("model"), songs).err
    Path("empty.wav").touch()
    assert "empty.wav: is empty" in svmcrf("tag", songs.with_name("model"), "empty.wav").err
    with pytest.raises(InputError, match="or like=model"):
        read_recordings(songs)
    with pytest.raises(InputError, match="open the model first"):
        read_recordings(songs, like=songs.with_name("model"))


def test_a_dead_microphone_draws_one_warning_that_names_the_file(svmcrf, songs):
    soundfile.write("dead.wav", np.zeros(16_000), 8000)
    result = svmcrf("tag", songs.with_name("model"), songs / "0.wav", "dead.wav", "--summary")
    (warning,) = result.err.splitlines()
    assert "dead.wav: the channel 'mono' is unlike the training data in 48 of its 48" in warning


def test_a_tolerance_between_two_steps_is_shown_rounded_down(svmcrf, songs):
    arguments = "evaluate", songs.with_name("model"), songs, "--intervals", songs, "--tolerance"
    assert "(within 0.035 seconds, rounded down to 1 item)" in svmcrf(*arguments, 0.035).out
    assert "(within 0.06 seconds)" in svmcrf(*arguments, 0.06).out


def test_python_fits_a_model_that_the_command_line_can_use(svmcrf, songs):
    X, y = read_recordings(songs / "*.wav", songs, background="quiet")
    assert (X[1].name, np.shape(X[1]), y[1][9:11]) == ("1", (100, 48), ["quiet", "low"])
    model, path = TwoStage().fit(X, y), songs.with_name("new.flac")
    model.save("m")
    for like in (model, Tagger.load("m")):
        new, no_labels = read_recordings([path], like=like)
        assert are_the_calls(each[1:4] for each in like.predict_segments(new)[0]) and not no_labels
    rows = svmcrf("tag", "m", path, "--segments").out.splitlines()[1:]
    assert are_the_calls(row.split(",")[1:4] for row in rows)
    with pytest.raises(InputError, match="like=model"):
        model.predict(read_recordings(path, path.with_suffix(".txt"))[0])


def test_suggested_stretches_of_sound_are_the_only_labelled_frames(svmcrf, songs):
    flags = ["--budget", 100, "--stretch", 25, "--to", "audacity", "-o", "next"]
    assert not svmcrf("suggest", songs.with_name("model"), songs, *flags).status
    result = svmcrf("evaluate", songs.with_name("model"), songs, "--intervals", "next", "--json")
    measured = json.loads(result.out)
    assert measured["items"] - measured["unlabelled_items"] == 100 and measured["accuracy"] == 1


def test_other_recordings_in_the_folder_of_labels_are_not_taken_for_label_files(svmcrf, songs):
    Path("both").mkdir()
    write_song("both/a.wav")
    write_song("both/a.loud.wav")
    Path("both/a.loud.txt").unlink()
    result = svmcrf("evaluate", songs.with_name("model"), "both/a.wav", "--intervals", "both")
    assert (result.status, result.err) == (0, "")


def test_reading_options_in_python_are_checked_and_converted(songs):
    X, y = read_recordings(songs, songs, channel=1, background=0, step="0.04")
    assert (X[0].shape[0], y[0][0]) == (50, "0")
    for name, value in {"ends": "open", "step": "short", "channel": [None]}.items():
        with pytest.raises(InputError, match=f"{name}: .* is not allowed"):
            read_recordings(songs, songs, **{name: value})


def test_python_measures_recordings_by_their_own_rate_and_background(songs):
    model = load(songs.with_name("model"))
    X, y = read_recordings(songs, songs, like=model)
    for labels in y:
        labels[50] = "low"  # a fifth call, which is not in the sound
    assert model.evaluate(X, y)["edit_error"] == pytest.approx(1 / 5)
    assert model.explain(X[:2], y[:2], metric="edit_error")["value"] == pytest.approx(1 / 5)
    assert sequence_scorer("edit_error")(model, X, y) == pytest.approx(-1 / 5)
    with pytest.raises(InputError, match="rate: a recording has its own"):
        model.predict_summary(X, rate=8000)
    for name, value in {
        "rate": 8000,
        "background": "qiuet",
        "tolerance": "x",
        "span_mode": "x",
    }.items():
        with pytest.raises(InputError, match=f"{name}: "):
            model.evaluate(X, y, **{name: value})


def test_a_suggestion_indexes_recordings_and_nan_is_not_taken_for_a_label(songs):
    model = load(songs.with_name("model"))
    X, _ = read_recordings(songs, like=model)
    ((sequence, start, end, _),) = model.suggest(X, budget=5, stretch=5)
    assert X[sequence][start:end].shape == (5, 48)
    with pytest.raises(InputError, match="write None"):
        model.suggest(X, np.full((4, 100), np.nan), budget=5)
