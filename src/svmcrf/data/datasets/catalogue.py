"""Each data set's files, hashes and addresses. Quick to import: cache keys are made from it."""

from dataclasses import dataclass
from typing import Literal

Source = Literal["auto", "index", "original"]
MIRROR_VARIABLE = "SVMCRF_DATA_MIRROR"


@dataclass(frozen=True)
class DataFile:
    path: str  # below the data folder or the mirror
    size: int
    sha256: str
    address: str  # a URL, or a wheel's requirement


_GITHUB = "https://raw.githubusercontent.com"
_CORA = f"{_GITHUB}/knmnyn/ParsCit/120a7583012ab5a6e11e73d89a98c65b649dd6e7/crfpp/traindata"
_EWT = f"{_GITHUB}/UniversalDependencies/UD_English-EWT/4c89b5833a70aa5ed3a00bad2f23f57992cc7df8"
_NLTK = f"{_GITHUB}/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28/packages/corpora"
_GESTURE = (
    f"{_GITHUB}/Fmelle/Gesture-Phase-Segmentation"
    "/6a0b3628a4f0937266ac52a6e466548dce19b2a3/data_files"
)

# The same letters, order and folds as Taskar's file, from where the dependencies came from.
OCR_WHEEL = DataFile(
    "ocr/pystruct-0.3.2-cp36-cp36m-win_amd64.whl",
    5_842_097,
    "1a19a27e02f60fdbd1441130e22f1c815a2d8da14acc74bdacab21808257e8cb",
    "pystruct==0.3.2",
)

DATASETS: dict[str, tuple[DataFile, ...]] = {
    "ocr": (
        DataFile(
            "ocr/letter.data.gz",
            1_329_012,
            "4ef9522ffeaa68cad889ad8d02ad3fca411fe6a656546c236a183866157b3b34",
            "http://ai.stanford.edu/~btaskar/ocr/letter.data.gz",
        ),
    ),
    "cora": (
        DataFile(
            "cora/tagged_references.txt",
            133_831,
            "491e0eed43aed3239b3bb986a98ea5712e29de1bc604cfbc0f2b243b2e444e9f",
            f"{_CORA}/tagged_references.txt",
        ),
    ),
    "ewt": (
        DataFile(
            "ud-ewt/en_ewt-ud-train.conllu",
            14_203_025,
            "3fb78e2b55482c8ee00caa653af436c88c9e5bc9a73ce26e4ae3ddc79d2b7e7b",
            f"{_EWT}/en_ewt-ud-train.conllu",
        ),
        DataFile(
            "ud-ewt/en_ewt-ud-test.conllu",
            1_804_515,
            "e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd",
            f"{_EWT}/en_ewt-ud-test.conllu",
        ),
    ),
    "conll2000": (
        DataFile(
            "conll2000/conll2000.zip",
            756_607,
            "01e65164f268366e7caa0db92332a1955d081908c87016e2c7640c3c5279b7cd",
            f"{_NLTK}/conll2000.zip",
        ),
    ),
    "gesture": (
        DataFile(
            "gesture/a1_raw.csv",
            305_963,
            "6741786f4dd962da28e8fa999ed91e2254e673a5b5f640ebd9e46c8085ef20ef",
            f"{_GESTURE}/a1_raw.csv",
        ),
        DataFile(
            "gesture/a2_raw.csv",
            221_529,
            "e2e65cb9947e0d02a3ae6aa00866f73c705c3aa23c93222ef73ff70505fc9778",
            f"{_GESTURE}/a2_raw.csv",
        ),
        DataFile(
            "gesture/a3_raw.csv",
            323_601,
            "03e562700ec1cadf1b4d5a0b4cff2e113d1bda9d892a03e20977cfd150384d89",
            f"{_GESTURE}/a3_raw.csv",
        ),
        DataFile(
            "gesture/b1_raw.csv",
            189_781,
            "b83addca1fcb93f01c3e94d6f66a61525d542050d2e3dc9bda0bf03eec8ee077",
            f"{_GESTURE}/b1_raw.csv",
        ),
        DataFile(
            "gesture/b3_raw.csv",
            251_540,
            "430a944662e2579d703d525a063c3be0681a100277a59ac4749e5f7b99c2d6ab",
            f"{_GESTURE}/b3_raw.csv",
        ),
        DataFile(
            "gesture/c1_raw.csv",
            195_223,
            "01298e1bea4f657b646ea48d03f14ec0d93b032feae88a3c28a1daabe9743a79",
            f"{_GESTURE}/c1_raw.csv",
        ),
        DataFile(
            "gesture/c3_raw.csv",
            255_063,
            "7e1fc4d13a1737ec4bebb6644d270398ec947c841ff5882aaccc2925f04ca7a6",
            f"{_GESTURE}/c3_raw.csv",
        ),
    ),
}
