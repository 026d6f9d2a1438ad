"""Words that hint at a field of a bibliographic reference."""

from svmcrf.features.tokens import core, kind, remembered

_CUE_WORDS = {
    "month": """january february march april may june july august september october november
        december jan feb mar apr jun jul aug sep sept oct nov dec
        spring summer fall autumn winter""",
    "editor": "editor editors ed eds edited",
    "meeting": """proceedings proc conference conf symposium symp workshop congress colloquium
        meeting annual international intl int national joint european advances""",
    "ordinal": """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
        thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""",
    "journal": """journal transactions trans letters lett review rev magazine annals ann bulletin
        communications comm commun acta quarterly notices surveys newsletter cacm jacm""",
    "society": "acm ieee siam aaai ijcai ifip usenix sigplan sigmod sigcomm sigart sigops spie",
    "publisher": """press publishers publisher publishing publications verlag springer
        springer-verlag wiley sons elsevier kluwer morgan kaufmann kaufman addison-wesley addison
        wesley prentice-hall prentice mcgraw-hill north-holland erlbaum academic pergamon plenum
        freeman chapman ablex pitman birkhauser books""",
    "institution": """university univ universitat universite department dept institute inst
        laboratory laboratories lab labs school college center centre faculty division corporation
        corp inria""",
    "report": "technical tech report rep tr thesis dissertation phd ph.d master's masters memo",
    "pages": "pages page pp pgs",
    "volume": "volume vol no number issue",
    "note": """appear submitted preparation unpublished manuscript forthcoming available personal
        preprint draft accepted reprinted revised""",
    "place": """usa u.s.a uk england scotland france germany italy spain japan china canada
        australia netherlands sweden norway denmark finland switzerland austria belgium portugal
        greece israel india ireland mexico california massachusetts texas washington florida
        pennsylvania illinois oregon colorado arizona virginia maryland michigan ohio jersey york
        london paris berlin heidelberg amsterdam dordrecht tokyo kyoto vienna rome edinburgh oxford
        cambridge boston chicago seattle portland pittsburgh philadelphia atlanta austin denver
        orlando toronto montreal vancouver sydney san santa los angeles francisco diego mateo jose
        palo alto menlo berkeley englewood cliffs hillsdale""",
}
_CUES = {word: name for name, words in _CUE_WORDS.items() for word in words.split()}
_STATES = "AZ CA CO CT DC FL GA IL MA MD MI MN NC NH NJ NM NY OH OR PA RI TN TX UT VA WA WI"
_CUES_BY_CASE = dict.fromkeys(_STATES.split(), "place") | {"In": "In"}


@remembered
def cue(token: str) -> str:
    """The word list that a token is in, or `year` or `range`."""
    word = core(token)
    if word[:1].isdigit() and word.endswith(("st", "nd", "rd", "th")):
        return "ordinal"
    if kind(token) in ("year", "range"):
        return kind(token)
    return _CUES_BY_CASE.get(word.replace(".", "")) or _CUES.get(word.lower(), "")
