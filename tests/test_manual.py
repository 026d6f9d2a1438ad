"""The manual's links lead somewhere, and what it takes from the source is up to date."""

import ast
import re
import tomllib
from pathlib import Path

import pytest
from ruamel.yaml import YAML

import svmcrf
from scripts import write_reference

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
FOLDERS = ("*.md", "config/*.md", "data/*.md", "docs/**/*.md", "results/studies/*/*.md")
PAGES = sorted(page for pattern in FOLDERS for page in ROOT.glob(pattern))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def links(page):
    """Yield the file and the anchor of each link within the repository."""
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """Return the anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    return [
        f"{path.name}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]


def test_every_link_leads_to_a_file_and_a_heading():
    broken = {str(page.relative_to(ROOT)): broken_links(page) for page in PAGES}
    assert not {page: targets for page, targets in broken.items() if targets}


def test_the_link_check_finds_missing_files_and_headings(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `b`, c\n[1](#a-b-c) [2](page.md#d) [3](gone.md)\n```\n# d\n```\n")
    assert broken_links(page) == ["page.md#d", "gone.md#"]


def test_the_index_lists_every_page():
    index = DOCS / "README.md"
    listed = {path for path, _ in links(index)} | {index}
    assert not set(DOCS.rglob("*.md")) - listed


def test_the_pages_that_the_code_mentions_exist():
    patterns = ("src/**/*.py", "benchmarks/**/*.py", "scripts/*.py", "params.yaml")
    text = "\n".join(path.read_text("utf-8") for each in patterns for path in ROOT.glob(each))
    mentioned = set(re.findall(r"docs/[\w/-]+\.(?:md|svg|png)", text))
    assert mentioned and not {path for path in mentioned if not (ROOT / path).exists()}


@pytest.mark.parametrize("page", write_reference.PAGES)
def test_the_generated_reference_is_up_to_date(page):
    stored = (write_reference.REFERENCE / page).read_text("utf-8")
    assert stored == write_reference.current_text(page), "run python scripts/write_reference.py"


def test_the_api_reference_has_every_public_name():
    assert {name.lower() for name in svmcrf.__all__} <= anchors(DOCS / "reference/python-api.md")


def test_the_warnings_are_quoted_as_the_source_words_them():
    strings = "\n".join(
        node.value
        for path in (ROOT / "src").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    first_cells = re.findall(r"^\| (`.*?`) \|", prose(DOCS / "warnings.md"), re.MULTILINE)
    quotes = re.findall(r"`(.*?)`", " ".join(first_cells))
    pieces = [piece.strip() for quote in quotes for piece in quote.split("...")]
    assert pieces and not [piece for piece in pieces if piece not in strings]


def test_the_citation_names_this_release():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    citation = YAML(typ="safe").load(ROOT / "CITATION.cff")
    assert (citation["version"], citation["license"]) == (project["version"], project["license"])
