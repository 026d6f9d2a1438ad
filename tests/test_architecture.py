"""docs/reference/architecture.md: imports run one way, and a scorer is one file and one line."""

import ast
import graphlib
import json
import re
import sys

import numpy as np
from pipeline.miniature import DATA, LABEL_COLUMN, REPOSITORY, Project, readings, write_readings

from svmcrf.pipeline.code import PACKAGE
from svmcrf.pipeline.project import create_project

IN_PYTHON = """
import json
import numpy as np
import svmcrf
from svmcrf.scorers.nearest import Nearest

with open("sequences.json") as file:
    X, y = json.load(file)
X = [np.array(each) for each in X]
model = svmcrf.TwoStage(first_stage=Nearest(power=1), features="none", scale=False)
model.fit(X, y).save("python.model")
found = map(svmcrf.load, ["python.model", "command.model", "results/model.npz"])
print(json.dumps([[each.first_stage.power, [list(s) for s in each.predict(X)]] for each in found]))
"""


def module_level_imports():
    """By module. What a function imports, or only a type checker, does not count."""
    paths = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path
        for path in PACKAGE.rglob("*.py")
    }
    paths = {name.removesuffix(".__init__"): path for name, path in paths.items()}
    graph = {name: set() for name in paths}
    for name, path in paths.items():
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.Import):
                graph[name] |= {each.name for each in node.names}
            elif isinstance(node, ast.ImportFrom):
                members = (f"{node.module}.{each.name}" for each in node.names)
                graph[name] |= {each if each in paths else node.module for each in members}
    return {name: imported & paths.keys() for name, imported in graph.items()}


def test_imports_have_no_cycles():
    """Modules within a package, too. `lint-imports` checks the order of the packages."""
    graph = module_level_imports()
    assert "svmcrf.scorers.trees" in graph["svmcrf.scorers.registry"]
    graphlib.TopologicalSorter(graph).prepare()


def nearest_mean(rows, power):
    labels, numbers = np.array([row[1] for row in rows]), np.array([row[2:] for row in rows])
    names = np.unique(labels)
    means = np.array([numbers[labels == name].mean(axis=0) for name in names])
    return names[(abs(numbers[:, None] - means) ** power).sum(axis=2).argmin(axis=1)].tolist()


def test_the_recipe_for_a_scorer_works_from_all_three_fronts(tmp_path):
    page = (REPOSITORY / "docs/reference/architecture.md").read_text("utf-8")
    source, excerpt = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    project, rows = Project(tmp_path / "project"), readings()
    package = project.use_a_copy_of_the_source(tmp_path / "site")
    (package / "scorers/nearest.py").write_text(source)
    registry = package / "scorers/registry.py"
    added = excerpt.partition("    ...\n")[0]  # the import, the table's first line and the entry
    table = re.search(r"^SCORERS.*\n", added, re.MULTILINE)[0]
    assert table in registry.read_text()
    registry.write_text(registry.read_text().replace(table, added))

    create_project(project.folder)
    write_readings(project / DATA, rows)
    settings = {"svm.model": "nearest", "svm.scale": False, "features.set": "none"}
    project.set(settings | {"data.path": DATA, "data.label": LABEL_COLUMN, "split.folds": [0]})
    project.snakemake("--config", "nearest={power: 1}")

    flags = [f"--set={key}={value}" for key, value in (settings | {"nearest.power": 1}).items()]
    project.run("svmcrf", "train", DATA, "--label", LABEL_COLUMN, "-o", "command.model", *flags)

    sequences = [[row for row in rows if row[0] == number] for number in range(rows[-1][0] + 1)]
    X, y = ([[row[part] for row in each] for each in sequences] for part in (slice(2, None), 1))
    (project / "sequences.json").write_text(json.dumps([X, [list(map(str, each)) for each in y]]))
    loaded = json.loads(project.run(sys.executable, "-c", IN_PYTHON))

    assert nearest_mean(rows, 1) != nearest_mean(rows, 2), "the setting matters"
    found = [(power, [label for each in labels for label in each]) for power, labels in loaded]
    assert found == [(1, nearest_mean(rows, 1))] * 3
