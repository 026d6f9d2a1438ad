"""Write the tables of `docs/reference/parameters.md` from the settings' declarations."""

from pathlib import Path

from svmcrf.config.reference import reference_tables
from svmcrf.storage.atomic import write_text

MARK = "<!-- scripts/write_settings.py writes the rest. -->\n\n"

page = Path("docs/reference/parameters.md")
write_text(page, page.read_text("utf-8").partition(MARK)[0] + MARK + reference_tables())
