"""The generated tables in the docs. `python -m cipherslice.export.pages` writes them again."""

import re
from pathlib import Path

from ..bench import rows, tables
from ..support.files import whole_output
from ..support.paths import ROOT
from . import register_map

PAGES = (ROOT / "README.md", *(ROOT / "docs" / f"{name}.md" for name in ("results", "cores", "integration")))
_TABLES = tables.TABLES | {"registers": lambda _: register_map.table()}


def current(page: Path) -> str:
    """A page with each ``<!-- table NAME -->`` ... ``<!-- end -->`` filled in."""
    recorded = rows.load()
    pattern = r"(<!-- table (\w+) -->\n).*?(<!-- end -->)"
    return re.sub(
        pattern,
        lambda found: f"{found[1]}{_TABLES[found[2]](recorded)}\n{found[3]}",
        page.read_text(),
        flags=re.S,
    )


def refresh() -> None:
    for page in PAGES:
        text = current(page)
        with whole_output(page) as file:
            file.write(text.encode())


if __name__ == "__main__":
    refresh()
