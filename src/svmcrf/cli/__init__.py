"""The `svmcrf` command."""


def main(argv: list[str] | None = None) -> int:
    """Run one command and return its exit status."""
    from svmcrf.cli.console import run

    return run(argv)
