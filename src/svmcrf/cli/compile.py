"""`svmcrf compile`, which scripts written for release 0.2 still call."""

import sys
from argparse import Namespace

from svmcrf import kernels


def run(_: Namespace) -> None:
    print(
        "svmcrf: there is nothing to do; the kernels were compiled when svmcrf was installed, "
        f"and this processor runs their {kernels.INSTRUCTION_SET} version",
        file=sys.stderr,
    )
