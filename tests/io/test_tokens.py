import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcrf.errors import InputError
from svmcrf.io.readers.conll_cells import ConllCells
from svmcrf.io.readers.options import ReadOptions
from svmcrf.io.readers.read import read

CONLL = '# SYM O\n10\u00a0000 CD NA\na\u2028b\u3000c NN 007\n\n" `` null\n\nlabel NN 1001\n\n'
CONLLU = (
    "# text = Don't go\n"
    "1-2\tDon't\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tDo\tdo\tAUX\tVB\t_\t3\taux\t_\t_\n"
    "2\tn't\tnot\tPART\tRB\t_\t3\tadvmod\t_\t_\n"
    "2.1\tyou\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "3\t#\t#\tSYM\tNN\t_\t0\troot\t_\t_\n"
    "\n"
    "1\tNew York\t_\tPROPN\tNNP\t_\t0\troot\t_\t_"
)
VARIANTS = {
    "clean": CONLL,
    "no blank line at the end": CONLL.rstrip("\n"),
    "windows": "\ufeff" + CONLL.replace("\n", "\r\n"),
    "tabs": CONLL.replace(" ", "\t"),
    "aligned": CONLL.replace(" ", "  \t "),
    "trailing spaces": CONLL.replace("\n", " \n"),
    "tabs and trailing spaces": CONLL.replace(" ", "\t").replace("\n", " \n"),
    "more blank lines": "\n" + CONLL.replace("\n\n", "\n\n\n"),
    "document marks": "-DOCSTART- -X- O\n\n" + CONLL.replace("\n\n", "\n\n-DOCSTART- -X- O\n\n"),
    "bare document marks": "-DOCSTART-\n" + CONLL.replace("\n\n", "\n-DOCSTART- -X- O\n"),
    "comments": "# sent_id = 1\n# text = a b\n" + CONLL,
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_conll_variants_read_alike(write, variant):
    data, resolved = read([write("t.txt", VARIANTS[variant])], ReadOptions())
    assert data.offsets.tolist() == [0, 3, 4, 5]
    assert data.text["0"].strings() == ["#", "10\u00a0000", "a\u2028b\u3000c", '"', "label"]
    assert data.text["1"].strings() == ["SYM", "CD", "NN", "``", "NN"]
    assert data.labels.strings() == ["O", "NA", "007", "null", "1001"]
    assert resolved.tokens


def test_tokens_between_tabs_may_hold_spaces(write):
    data, _ = read([write("t.conll", "in\tO\nNew York\tLOC\n")], ReadOptions())
    assert data.text["0"].strings() == ["in", "New York"]


def test_label_and_ignored_columns_go_by_number(write):
    data, resolved = read([write("t.txt", "a b c d\n")], ReadOptions(label="1", ignore=("-1",)))
    assert (list(data.text), data.labels.strings()) == (["0", "2"], ["b"])
    later, _ = read([write("u.txt", "a c d\n")], resolved)
    assert (later.text["2"].strings(), later.labels) == (["c"], None)
    with pytest.raises(InputError, match=r"v\.txt, line 2: has 5 columns where the training"):
        read([write("v.txt", "\na b c d e\n")], resolved)


def test_a_table_is_not_taken_for_unlabelled_tokens(write):
    _, resolved = read([write("t.txt", "a X\n")], ReadOptions())
    with pytest.raises(InputError, match="is a table where conll is expected"):
        read([write("u.csv", "word,label\na,X\n")], resolved)


@pytest.mark.parametrize("name", ["t.conllu", "t.conll"])
def test_conllu_keeps_only_words(write, name):
    data, resolved = read([write(name, CONLLU)], ReadOptions())
    assert resolved.tokens
    assert data.offsets.tolist() == [0, 3, 4]
    assert data.text["FORM"].strings() == ["Do", "n't", "#", "New York"]
    assert data.labels.strings() == ["AUX", "PART", "SYM", "PROPN"]
    assert read([name], ReadOptions(label="xpos"))[0].labels.strings() == ["VB", "RB", "NN", "NNP"]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("t.txt", CONLL.replace(" CD", ""), {}, "line 2: has 2 columns where most lines have 3"),
        ("t.txt", "My corpus\n" + CONLL, {}, "line 1: has 2 columns"),
        ("t.txt", "a\nb\n", {}, "line 1: has no column besides the label"),
        ("t.txt", "\n\n", {}, "holds no tokens"),
        ("t.txt", CONLL, {"label": "3"}, "has no column '3'"),
        ("t.txt", CONLL, {"sequence": "0"}, "the sequence option does not apply to conll"),
        ("t.conllu", CONLLU.replace("\tRB", ""), {}, "line 4: has 9 filled columns"),
        ("t.conllu", CONLLU.replace("PART", "_"), {}, "line 4: UPOS is missing"),
        ("t.conllu", CONLLU.replace("\n2\t", "\n\n2\t"), {}, "line 5: has the ID '2' where 1"),
        ("t.conllu", CONLLU, {"label": "FORM"}, "CoNLL-U has LEMMA"),
        ("t.conllu", "# nothing\n", {}, "holds no items"),
    ],
)
def test_faults_are_named(write, name, content, options, message):
    with pytest.raises(InputError, match=message):
        read([write(name, content)], ReadOptions(**options))


def test_lines_are_counted_across_blocks(write, small_pieces):
    with pytest.raises(InputError, match="line 301: has 1 column where"):
        read([write("t.txt", "a X\nb Y\n\n" * 100 + "c\n")], ReadOptions())


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.lists(st.text("ab\u00e9\U0001f600", min_size=1, max_size=10), max_size=3)))
def test_words_agree_with_split(lines):
    words = ConllCells("".join(" ".join(line) + "\n" for line in lines), " ")
    column = words.column(0, 1)
    assert words.counts.tolist() == list(map(len, lines))
    assert column.strings() == [word for line in lines for word in line]
    assert len(set(column.values)) == len(column.values)


@pytest.mark.parametrize(
    "comment",
    [
        "# id: 7\n# text-en: # is it\n",
        "# id 7c\tdomain=en\n",
        "#\thttp://a.b\t[2009]\n",
        "#begin\n",
    ],
)
@pytest.mark.parametrize("line", ["{}\t{}\n", "{} _ _ {}\n"])
def test_comments_go_and_hash_tokens_stay(write, comment, line):
    sentences = [["#", "is", "it"], ["#win", "#", "now"]] * 2
    content = "".join(
        comment + "".join(line.format(word, "O") for word in words) + "\n" for words in sentences
    )
    data, reading = read([write("t.conll", content)], ReadOptions())
    assert data.split(data.text["0"].strings()) == sentences
    assert reading.skipped == (("comment lines", 4 * comment.count("\n")),)


def test_empty_cells_between_tabs(write):
    content = "a\tX\nb\t\nc\t\n \tY\n\n#\t\nsequence\t\n"
    data, _ = read([write("t.tsv", content)], ReadOptions())
    assert data.text["0"].strings() == ["a", "b", "c", "", "#", "sequence"]
    assert data.labels.known().tolist() == [True, False, False, True, False, False]


def test_conllu_under_another_name_with_a_time_in_its_text(write):
    content = "# 10:30 11:45 is late\n1\t10:30\t10:30\tNUM\tCD\t_\t0\troot\t_\t_\n"
    assert read([write("t.txt", content)], ReadOptions())[1].format == "conllu"
