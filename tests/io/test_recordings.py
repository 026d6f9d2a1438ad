"""Recordings are written by their formats' libraries, and their spectra are checked by SciPy."""

import gzip
from datetime import time
from pathlib import Path

import edfio
import numpy as np
import pytest
import soundfile
import wfdb
from scipy.signal import welch

from svmcrf.data.sequences import UNKNOWN
from svmcrf.errors import InputError
from svmcrf.io.paths import with_companions
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read
from svmcrf.io.recordings import frames
from svmcrf.io.summary import describe
from svmcrf.tagging.files import options_for_model

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

CALLS = "0.103\t0.2\tlow\n0.3\t0.4\thigh\n"
NOISE = np.random.default_rng(0).normal(size=12_000)


def calls(rate):
    """Half a second of two tones that swell and fade, which any rate from 8 kHz can hold."""
    t = np.arange(rate // 2) / rate
    swell = [np.exp(-(((t - middle) / 0.03) ** 2)) for middle in (0.15, 0.35)]
    return 0.4 * (swell[0] * np.sin(2 * np.pi * 500 * t) + swell[1] * np.sin(2 * np.pi * 2500 * t))


@pytest.fixture
def sound(write):
    soundfile.write("a.wav", calls(8000), 8000)
    return read(["a.wav"], ReadOptions(intervals=write("a.txt", CALLS), background="-"))


def again(reading, path, **flags):
    return read([path], options_for_model(reading, flags))[0]


def write_edf(path, unit="uV", scale=1.0, annotations=None):
    """Two minutes of noise at 100 Hz, and of a ramp at 1 Hz."""
    file, signal = (edfio.Bdf, edfio.BdfSignal) if "bdf" in path else (edfio.Edf, edfio.EdfSignal)
    signals = [
        signal(NOISE * scale, 100, label="EEG Fpz", physical_dimension=unit),
        signal(np.arange(120.0), 1, label="Temp"),
    ]
    file(signals, annotations=annotations).write(path)
    return path


@pytest.fixture
def night(write):
    stages = write("stages.txt", "0\t60\tW\n60\t90\tN1\n90\t120\tN2\n")
    return read([write_edf("n.edf")], ReadOptions(intervals=stages))


@pytest.fixture
def beats(write):
    """A record of 100 samples at 50 Hz, with three waves. The last has no onset."""
    leads = np.column_stack([np.arange(100), -np.arange(100)])
    scales = {"fmt": ["16"] * 2, "adc_gain": [10, 10], "baseline": [0, 0]}
    wfdb.wrsamp("r", 50, ["mV"] * 2, ["i", "ii"], d_signal=leads, **scales)
    wfdb.wrann("r", "ii", np.array([10, 12, 19, 30, 35, 39, 60, 69]), [*"(p)(N)t)"])


def test_a_frame_has_the_label_at_its_middle_and_the_spectrum_around_it(sound):
    data, reading = sound
    assert data.time_step == 0.01  # a round number within an eighth of 97 ms
    assert data.truth.strings() == [*"-" * 10, *["low"] * 10, *"-" * 10, *["high"] * 10, *"-" * 10]
    centres = np.array(reading.framing.channels[0].centres)
    assert centres[data.numbers[[15, 35]].argmax(axis=1)] == pytest.approx([500, 2500], rel=0.04)
    power = 10 ** (data.numbers[:25].max(axis=1) / 10)
    assert np.average(np.arange(25) + 0.5, weights=power) == pytest.approx(15, abs=0.01)
    assert "frames of 10 ms, with 48 log-mel bands" in "".join(describe(data, reading))


def test_copies_of_a_sound_give_the_same_frames(sound, write, monkeypatch):
    data, reading = sound
    samples = soundfile.read("a.wav")[0]
    soundfile.write("b.flac", samples, 8000)
    soundfile.write("C.WAV", np.column_stack([2 * samples, 0 * samples]), 8000, "FLOAT")
    soundfile.write("d.wav", np.column_stack([0 * samples, samples]), 8000, "PCM_24")
    whole = Path("a.wav").read_bytes()
    streamed = write("e", whole[:4] + b"\xff" * 4 + whole[8:40] + b"\xff" * 4 + whole[44:])
    monkeypatch.setattr(frames, "BLOCK_SAMPLES", 300)
    for path in ("b.flac", "C.WAV", streamed, write("f.wav.gz", gzip.compress(whole))):
        np.testing.assert_allclose(again(reading, path).numbers, data.numbers, atol=1e-4)
    second = again(reading, "d.wav", channel=("2",))
    np.testing.assert_allclose(second.numbers, data.numbers, atol=1e-4)


@pytest.mark.parametrize("rate", [16_000, 44_100])
def test_another_rate_is_resampled_whatever_the_blocks(sound, monkeypatch, rate):
    data, reading = sound
    soundfile.write("b.wav", calls(rate), rate)
    whole, loud = again(reading, "b.wav").numbers, data.numbers > -70
    assert loud.sum() > 50
    np.testing.assert_allclose(whole[loud], data.numbers[loud], atol=0.1)
    monkeypatch.setattr(frames, "BLOCK_SAMPLES", 2000)
    np.testing.assert_allclose(again(reading, "b.wav").numbers[loud], whole[loud], atol=0.01)


def test_a_lower_rate_draws_a_warning_and_a_moment_is_one_frame(sound):
    soundfile.write("b.wav", calls(4000), 4000)
    with pytest.warns(UserWarning, match="bands above 2000 Hz are empty"):
        again(sound[1], "b.wav")
    soundfile.write("c.wav", [0.5], 8000)
    assert np.isfinite(again(sound[1], "c.wav").numbers).all(axis=1).tolist() == [True]


def test_only_the_training_labels_choose_the_step(sound, write):
    Path("labels").mkdir()
    write("labels/a.txt", CALLS), write("labels/test.txt", "0\t0.01\tclick\n")
    assert read(["."], ReadOptions(intervals="labels"))[0].time_step == 0.01
    assert read(["a.wav"], ReadOptions(intervals="labels", step=0.0031))[0].items == 161


def test_epochs_have_each_channels_mean_and_welchs_spectrum(night):
    data, reading = night
    assert (data.time_step, data.truth.strings()) == (30, ["W", "W", "N1", "N2"])
    assert 1000 / reading.rate == pytest.approx(30_000, abs=1e-10)  # outputs show nine decimals
    ramp = data.numbers[:, data.number_names.index("Temp mean")]
    assert ramp == pytest.approx([14.5, 44.5, 74.5, 104.5], abs=0.01)
    edges = reading.framing.channels[0].edges
    frequencies, density = welch(NOISE[3000:6000], 100, nperseg=400, nfft=512)
    for band in range(8, len(edges) - 2):
        weights = np.interp(frequencies, edges[band : band + 3], [0, 1, 0])
        expected = 10 * np.log10(np.average(density, weights=weights))
        assert data.numbers[1, 1 + band] == pytest.approx(expected, abs=0.3)


@pytest.mark.parametrize(
    ("start", "done", "expected"),
    [(time(0, 0, 30), r"moved by \+30 s", "-WN-"), (time(16), "counted from the", "WN--")],
)
def test_a_hypnogram_counts_from_its_own_start(night, start, done, expected):
    stages = [edfio.EdfAnnotation(0, 30, "W"), edfio.EdfAnnotation(30, 30, "N")]
    edfio.Edf([], starttime=start, annotations=stages).write("late.edf")
    with pytest.warns(UserWarning, match=rf"late\.edf: its header starts at .* {done}"):
        data = again(night[1], "n.edf", intervals="late.edf", background="-")
    assert "".join(data.labels.strings()) == expected


def test_an_unlabelled_interval_may_reach_past_the_end(night, write):
    stages = write("long.txt", "0\t90\tW\n90\t900\t?\n900\t990\t?\n")
    data = again(night[1], "n.edf", intervals=stages, unlabelled="?")
    assert data.labels.strings() == [*"WWW", UNKNOWN]


def test_bdf_and_other_units_give_the_same_frames(night, monkeypatch):
    data, reading = night
    monkeypatch.setattr(frames, "BLOCK_SAMPLES", 3000)
    other = again(reading, write_edf("n.bdf", "mV", 1e-3))
    np.testing.assert_allclose(other.numbers[:, :20], data.numbers[:, :20], atol=0.01)
    with pytest.warns(UserWarning, match="is in 'kPa' and the model's in 'uV'"):
        again(reading, write_edf("p.edf", "kPa"))


def test_brief_labels_keep_samples_at_the_highest_rate(write):
    write_edf("n.edf", annotations=[edfio.EdfAnnotation(100.25, 0.5, "spindle")])
    data, _ = read(["n.edf"], ReadOptions(intervals="*.edf"))
    assert data.number_names == ("EEG Fpz", "Temp")
    np.testing.assert_allclose(data.numbers[:, 0], NOISE, atol=1e-3)
    np.testing.assert_allclose(data.numbers[1500:9000, 1], np.arange(15, 90, 0.01), atol=0.1)
    assert np.flatnonzero(data.truth.known()).tolist() == [*range(10_025, 10_075)]


@pytest.mark.parametrize("path", ["r.hea", "r.dat", "r", "."])
def test_wfdb_waves_include_both_ends(beats, path):
    options = ReadOptions(intervals="*.ii", channel=("II",), background="-", ends="unlabelled")
    data, _ = read([path], options)
    assert data.numbers[:, 0] == pytest.approx(-np.arange(100) / 10)
    expected = "?" * 10 + "p" * 10 + "-" * 10 + "N" * 10 + "?" * 20 + "t" * 10 + "?" * 30
    assert "".join(data.truth.strings()).replace(UNKNOWN, "?") == expected


def test_wfdb_rhythms_last_until_the_next_and_may_lie_in_another_folder(beats):
    Path("marks").mkdir()
    notes = ["(N", "", "(AFIB"]
    wfdb.wrann("r", "atr", np.array([1, 9, 41]), [*"+N+"], aux_note=notes, write_dir="marks")
    data, _ = read(["r.hea"], ReadOptions(intervals="marks"))
    assert data.truth.strings() == [UNKNOWN] + ["N"] * 40 + ["AFIB"] * 59
    assert with_companions(["r.hea"]) == ["r.hea", "r.dat"]
    wfdb.wrann("r", "qrs", np.array([5, 9]), [*"NN"])
    with pytest.raises(InputError, match="marks only instants"):
        read(["r.hea"], ReadOptions(intervals="r.qrs"))


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "n.edf", "n.bdf", "r.dat", "r.ii"])
@pytest.mark.parametrize("kept", [0.01, 0.7])
def test_a_file_that_is_cut_short_is_refused(sound, beats, write, name, kept):
    soundfile.write("a.flac", calls(8000), 8000), write_edf("n.edf"), write_edf("n.bdf")
    content = Path(name).read_bytes()
    write(name, content[: max(int(len(content) * kept), 7)])
    path, intervals = ("r.hea", "r.ii") if name.startswith("r") else (name, "a.txt")
    with pytest.raises(InputError, match=rf"^{name[0]}\.\w+: cannot be read as "):
        read([path], ReadOptions(intervals=intervals))


def test_damage_that_the_size_does_not_show_is_refused(sound, beats, write):
    soundfile.write("a.flac", NOISE / 10, 8000)
    content = Path("a.flac").read_bytes()
    with pytest.raises(InputError, match="cannot be read as sound"):
        again(sound[1], write("a.flac", content[:5000] + bytes(50) + content[5050:]))
    Path("r.dat").unlink()
    with pytest.raises(InputError, match=r"needs the file r\.dat"):
        read(["r.hea"], ReadOptions(intervals="r.ii"))


def test_edf_with_a_gap_in_time_is_refused(night, write):
    content = Path(write_edf("d.edf", annotations=[])).read_bytes().replace(b"EDF+C", b"EDF+D")
    assert again(night[1], write("d.edf", content)).items == 4
    with pytest.raises(InputError, match="has gaps in time"):
        again(night[1], write("d.edf", content.replace(b"+119\x14", b"+500\x14")))


@pytest.mark.parametrize(
    ("paths", "options", "message"),
    [
        (["a.wav"], {"intervals": None}, "give them to --intervals"),
        (["a.wav"], {"intervals": "a.wav"}, "is a recording; give --intervals only"),
        (["a.wav"], {"rate": 8000}, "a recording has its own"),
        (["a.wav"], {"step": 1e-5}, "shorter than a sample"),
        (["a.wav"], {"channel": ("2",)}, "no channel '2' among 'mono', '1'"),
        (["a.wav", "a.txt"], {}, "a.txt: is no recording"),
        (["a.wav", "n.edf"], {}, "n.edf: is edf where audio is expected"),
        (["t.csv", "a.wav"], {}, "a.wav: is a recording where csv is expected"),
        (["t.csv"], {"step": 1}, "the step option is for recordings"),
    ],
)
def test_mistakes_are_named(sound, write, paths, options, message):
    write("t.csv", "x,label\n1,a\n2,b\n"), write_edf("n.edf")
    with pytest.raises(InputError, match=message):
        read(paths, ReadOptions(**{"intervals": "a.txt"} | options))


@pytest.mark.parametrize("flags", [{"step": 0.02}, {"rate": 8000}, {"channel": ("1", "2")}])
def test_flags_cannot_change_what_a_models_items_are(sound, flags):
    with pytest.raises(InputError, match=f"--{next(iter(flags))}: "):
        options_for_model(sound[1], flags)
