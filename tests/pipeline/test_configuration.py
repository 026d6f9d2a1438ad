"""Parameters, keys and studies, with no job run."""

import json
import re
from pathlib import Path

import pytest
from pipeline.miniature import DATA, LABEL_COLUMN, readings, write_readings

from svmcrf.errors import InputError
from svmcrf.pipeline.configuration import configure
from svmcrf.pipeline.dvc import add_sections
from svmcrf.pipeline.keys import Jobs
from svmcrf.pipeline.location import Folders, project_root
from svmcrf.pipeline.main_run import MainRun
from svmcrf.pipeline.methods import labels
from svmcrf.pipeline.parameters import read_parameters, read_yaml
from svmcrf.pipeline.sources import tagged_names
from svmcrf.pipeline.store import STAGES
from svmcrf.pipeline.studies import load_study, study_names

pytestmark = pytest.mark.usefixtures("here")
MINE = {"data.path": DATA, "data.label": LABEL_COLUMN}


def configured(changes):
    return configure(read_parameters({}) | changes, Folders())


def jobs(changes):
    plan = Jobs(Folders())
    return plan.upstream([plan.evaluate(configured(changes))])


def new_stages(before, after):
    old = {job.key for job in jobs(before)}
    return sorted({job.stage for job in jobs(after) if job.key not in old}, key=STAGES.index)


def study(text):
    Path("workflow/studies/mine.yaml").write_text(text)
    return load_study("mine", read_parameters({}) | {"crf.sigma": 3}, Folders())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"svm.kernel": "quartic"}, "svm.kernel: 'quartic' is not allowed; use one of linear,"),
        ({"svm.C": -1}, "svm.C: -1 is not allowed; use a number above 0"),
        ({"spilt.seed": 1}, "Did you mean split.seed?"),
        ({"split.folds": [10]}, "folds from 0 to 9"),
        ({"split.folds": []}, "folds from 0 to 9"),
        ({"split.count": 1}, "at least 2 folds"),
        ({"split.seed": {"select": [1, 2]}}, "split.seed: cannot be selected"),
        ({"data.name": "orc"}, "use a file, or one of ocr, cora"),
        ({"data.path": "data/*.csv"}, "no file matches 'data/*.csv'"),
        ({"data.test": "params.yaml"}, "name the training files"),
        ({"data.path": "params.yaml", "data.test": "*.yaml"}, "is a training file too"),
        ({"features.template": "none.txt"}, "features.template: "),
        ({"crf.backend": "crfsuite"}, "cannot express hoefel-56"),
        (
            {"crf.backend": "crfsuite", "features.set": {"select": ["chain", "hoefel-12"]}},
            "cannot express hoefel-12",
        ),
    ],
)
def test_bad_values_are_named(changes, message):
    with pytest.raises(InputError, match=re.escape(message)):
        configured(changes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("svm:\n  C: 1\n  C: 2\n", "duplicate key"),
        ("svm: [\n", "not valid YAML"),
        ("svm: cubic\n", "svm: a section must hold keys"),
        ("- svm\n", "key: value"),
    ],
)
def test_a_malformed_file_is_named(text, message):
    Path("params.yaml").write_text(text)
    with pytest.raises(InputError, match=f"(?s)^params.yaml: .*{message}"):
        read_parameters({})


@pytest.mark.parametrize(
    ("changes", "stages"),
    [
        ({"split.protocol": "large"}, STAGES[1:]),
        ({"svm.kernel": "cubic"}, STAGES[2:]),
        ({"svm.cross_fit": 5}, STAGES[3:]),
        ({"discretize.width": 2}, STAGES[4:]),
        ({"features.set": "hoefel-345"}, STAGES[5:]),
        ({"crf.sigma": 2}, STAGES[6:]),
        ({"split.folds": [3]}, STAGES[7:]),
        ({"svm.jobs": 5, "data.source": "original"}, ()),
        ({"crf.sigma": "1e0", "svm.image": [16, 8], "split.count": 10}, ()),
        ({"crf.sigma": {"select": [1]}}, ()),
        ({"svm.C": 250, "discretize.width": 1, "features.min_count": 3, "crf.clique": 4}, ()),
    ],
)
def test_a_parameter_changes_the_keys_from_its_stage_on(changes, stages):
    assert new_stages({}, changes) == list(stages)


def test_baselines_can_be_switched_off_and_the_tolerance_reaches_the_jobs(here):
    def planned(values):
        run = MainRun({"preset": "hoefel-elkan"} | values, Jobs(Folders()), Folders(), "test")
        return [job for job in run.jobs if job.kind == "evaluate"]

    assert len(planned({})) == 3
    (job,) = planned({"evaluate.baselines": False, "evaluate.tolerance": 2})
    assert job.values["tolerance"] == 2


def test_a_stage_alone_ignores_the_other():
    crf, svm = {"features.set": "hoefel-134"}, {"features.set": "none"}
    assert new_stages(crf, crf | {"svm.C": {"select": [1, 2]}, "discretize.width": 2}) == []
    assert new_stages(svm, svm | {"crf.sigma": {"select": [1, 2]}, "discretize.width": 2}) == []


def test_methods_share_the_first_stages_choice():
    selected = {"svm.C": {"select": [1, 2]}}
    assert new_stages(selected, selected | {"features.set": "none"}) == list(STAGES[5:])


def test_a_templates_text_is_in_the_key():
    changes = {"data.name": "ewt", "features.template": "template.txt"}
    Path("template.txt").write_text("U0:%x[0,0]\n")
    before = jobs(changes)
    Path("template.txt").write_text("U0:%x[1,0]\n")
    assert [job.stage for job in jobs(changes) if job not in before] == list(STAGES[5:])


def test_auto_suits_other_data_and_a_written_value_runs():
    write_readings(Path(DATA), readings(sequences=4))
    mine = configured(MINE)
    assert (mine.split.protocol, mine.folds) == ("k-fold", (0, 1, 2, 3))
    assert mine.values["features.set"] != "hoefel-56" and mine.values["svm.kernel"] != "quadratic"
    assert mine == configured({"data.name": DATA, "data.label": LABEL_COLUMN})
    told = configured(MINE | {"svm.kernel": "quadratic", "features.set": "hoefel-345"})
    assert labels(told)["method"] == "svm-quadratic+crf"
    assert not told.data_defaults.keys() & {"svm.kernel", "features.set"}


@pytest.mark.parametrize("spelling", ["./{}", "data/../{}", "linked/{}", "hard.csv", "ROOT/{}"])
def test_a_training_file_is_no_test_file_under_any_name(spelling):
    write_readings(Path(DATA), readings(sequences=4))
    Path("linked").symlink_to(".")
    Path("hard.csv").hardlink_to(DATA)
    with pytest.raises(InputError, match="is a training file too"):
        configured(MINE | {"data.test": spelling.format(DATA).replace("ROOT", str(Path.cwd()))})


def test_copies_across_folds_draw_a_warning():
    write_readings(Path(DATA), readings(sequences=4))
    write_readings(Path("data/copy.csv"), readings(sequences=2))
    assert not configured(MINE).survey.warnings
    (tested,) = configured(MINE | {"data.test": "data/copy.csv"}).survey.warnings
    assert tested.startswith("data.test: 2 of 2 test sequences are duplicates")
    (folded,) = configured(MINE | {"data.path": [DATA, "data/copy.csv"]}).survey.warnings
    assert folded.startswith("2 of 6 sequences are duplicates") and "data/copy.csv" in folded


def test_groups_and_test_files_decide_the_folds():
    for name in ("ann-1", "ann-2", "bo-1", "cy-1"):
        write_readings(Path(f"data/{name}.csv"), readings(sequences=3))
    grouped = MINE | {"data.path": "data/*.csv", "data.group_pattern": "[a-z]+"}
    assert configured(grouped).folds == (0, 1, 2)
    given = configured(MINE | {"data.path": "data/ann-*.csv", "data.test": ["data/bo-1.csv"]})
    assert (given.split.protocol, given.folds) == ("given", (0,))


@pytest.mark.parametrize(
    ("changes", "method"),
    [
        ({"svm.model": "logistic", "features.set": "none"}, "lr"),
        ({"svm.kernel": "cubic", "features.set": "none"}, "svm-cubic"),
        ({"svm.kernel": "cubic"}, "svm-cubic+crf"),
        ({"svm.kernel": {"select": ["rbf", "cubic"]}, "crf.learner": "ssvm"}, "svm+ssvm"),
        ({"features.set": "keerthi-2", "crf.learner": "m3n", "crf.kernel": "cubic"}, "m3n-cubic"),
        ({"features.set": "keerthi-2", "crf.learner": "cgm"}, "cgm-2"),
    ],
)
def test_method_names(changes, method):
    assert labels(configured(changes))["method"] == method


@pytest.mark.parametrize(
    ("changes", "figures"),
    [
        ({}, [0.8825, 0.8257, 0.7945]),
        ({"preset": "hoefel-elkan", "split.protocol": "large"}, [0.9500, 0.9003, 0.8562]),
        ({"svm.kernel": "cubic"}, [0.8685, 0.8204, 0.7945]),
        ({"crf.sigma": 3}, [None, 0.8257, None]),
    ],
)
def test_the_report_has_the_papers_figure_for_each_of_its_methods(changes, figures):
    run = MainRun(read_parameters({}) | changes, Jobs(Folders()), Folders(), "params.yaml")
    (report,) = (job for job in run.jobs if job.kind == "report")
    shown = [published.get("accuracy_per_char") for _, published in report.values["runs"].values()]
    assert shown == figures


def test_a_study_expands_matrices_and_nested_runs():
    plan = study("""
        base: {split.protocol: large}
        runs:
          - matrix:
              first: [{svm.model: logistic}, {svm.kernel: cubic}]
              features.set: [none, hoefel-345]
          - features.set: hoefel-134
            runs: [{published: {accuracy_per_char: 0.8}}, {crf.sigma: 2, method: loose}]
        comparisons: [[{features: hoefel-345}, {method: crf, features: hoefel-134}]]
    """)
    methods = [run.labels["method"] for run in plan.runs]
    assert methods == ["lr", "lr+crf", "svm-cubic", "svm-cubic+crf", "crf", "loose"]
    assert {run.labels["protocol"] for run in plan.runs} == {"large"}
    assert plan.comparisons == [(plan.runs[1], plan.runs[4]), (plan.runs[3], plan.runs[4])]
    assert plan.runs[4].published == {"accuracy_per_char": 0.8}


@pytest.mark.parametrize(("under", "sigma"), [("defaults", 1), ("params.yaml", 3)])
def test_a_study_builds_on_params_yaml_only_if_it_says_so(under, sigma):
    (run,) = study(f"{{builds_on: {under}, runs: [{{}}]}}").runs
    assert run.configuration.values["crf.sigma"] == sigma


@pytest.mark.parametrize(
    ("text", "chooses"),
    [("", False), ("builds_on: params.yaml,", True), ("base: {choose.effort: fast},", True)],
)
def test_a_study_on_the_defaults_follows_fixed_rules_unless_it_asks(text, chooses):
    write_readings(Path(DATA), readings(sequences=200))
    Path("workflow/studies/mine.yaml").write_text(f"{{{text} runs: [{json.dumps(MINE)}]}}")
    (run,) = load_study("mine", read_parameters({}), Folders()).runs
    assert run.configuration.plan.searches == chooses


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("run: []", "run: "),
        ("title: Empty", "has no runs"),
        ("runs: [{kernel: cubic}]", "kernel: unknown key in a run"),
        ("runs: [{svm.C: 0}]", "svm.C: 0 is not allowed"),
        ("runs: [{matrix: {svm.C: 1}}]", "matrix.svm.C: "),
        ("runs: [{published: {acuracy: 1}}]", "published.acuracy"),
        ("runs: [{svm.C: 1}, {svm.C: 2}]", "two different runs"),
        ("{runs: [{}], comparisons: [[{method: a}, {method: b}]]}", "no two runs match"),
        ("include: [mine]", "includes itself"),
        ("include: [absent]", "absent.yaml: cannot be read"),
    ],
)
def test_a_bad_study_is_named(text, message):
    with pytest.raises(InputError, match=f"^workflow/studies/mine.yaml: .*{re.escape(message)}"):
        study(text)


def test_a_studys_name_must_suit_a_target():
    Path("workflow/studies/svm.yaml").touch()
    with pytest.raises(InputError, match="rename it"):
        study_names()


def test_other_workflows_keys_are_left_alone_and_slips_are_not():
    config = {"samples": ["a"], "train": {"seed": 1}, "splat": {"size": 1}, "crf": {"sigma": 2}}
    assert configure(read_parameters(config), Folders()) == configured({"crf.sigma": 2})
    with pytest.raises(InputError, match=r"Did you mean svm\.kernel"):
        configure(read_parameters({"svn": {"kernel": "cubic"}}), Folders())


def test_a_modules_config_that_names_its_data_stands_alone():
    Path("params.yaml").write_text("crf: {sigma: 2}")
    data = {"data": {"name": "cora"}}
    assert read_parameters(data) == {"data.name": "cora"}
    assert read_parameters(data | {"params_file": "params.yaml"})["crf.sigma"] == 2
    assert read_parameters({"svm": {"C": "null"}}) == {"crf.sigma": 2, "svm.C": None}


def test_only_a_temporary_copy_uses_the_store_under_dvc_root(here, monkeypatch):
    monkeypatch.setenv("DVC_ROOT", str(here.folder.parent))
    assert Folders().store == Path("results/store")
    copy = here.folder.parent / ".dvc/tmp/exps/tmp1"
    for name in (".dvc", "project"):
        (copy / name).mkdir(parents=True)
    monkeypatch.chdir(copy / "project")
    assert project_root().resolve() == here.folder.resolve()


def test_a_temporary_copy_finds_outside_data_and_has_the_same_keys(here, monkeypatch):
    write_readings(here / "../outside.csv", readings(sequences=4))
    changes = MINE | {"data.path": "../outside.csv"}
    keys, copy = [job.key for job in jobs(changes)], here / ".dvc/tmp/exps/tmp1"
    (copy / ".dvc").mkdir(parents=True)
    (copy / "params.yaml").touch()
    monkeypatch.setenv("DVC_ROOT", str(here.folder))
    monkeypatch.chdir(copy)
    assert [job.key for job in jobs(changes)] == keys


def test_dvc_is_given_the_sections_that_it_lists(monkeypatch):
    text = "# Mine\ndata: {name: cora}\ncrf:\n  sigma: 2"
    Path("params.yaml").write_text(text)
    before = configured({})
    add_sections()
    assert Path("params.yaml").read_text() == text, "only DVC needs them"
    monkeypatch.setenv("DVC_ROOT", ".")
    add_sections()
    stages, file = read_yaml(Path("dvc.yaml"))["stages"], read_yaml(Path("params.yaml"))
    assert all(name in file for stage in STAGES[1:-1] for name in stages[stage].get("params", []))
    assert Path("params.yaml").read_text().startswith(text) and configured({}) == before


def test_tagged_files_keep_their_names_apart():
    assert list(tagged_names(("new/a.csv", "new/b.csv.gz"))) == ["a.csv", "b.csv"]
    assert list(tagged_names(("new/1/a.csv", "new/2/a.csv"))) == ["1/a.csv", "2/a.csv"]
    with pytest.raises(InputError, match="clash"):
        tagged_names(("a.csv", "a.csv.gz"))


def test_a_study_refuses_a_weight_for_an_unknown_label_even_after_its_survey_is_damaged():
    write_readings(Path(DATA), readings(sequences=4))
    configured(MINE)
    (outline,) = Path("results/store/surveys").glob("*.npz")
    outline.write_bytes(b"damaged")
    with pytest.raises(InputError, match="no item has the labels"):
        study(json.dumps({"runs": [MINE | {"weights.classes": {"typo": 10}}]}))
