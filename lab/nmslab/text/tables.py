"""Results as rows of words, for a terminal, a notebook and the report alike."""

from collections.abc import Sequence

Rows = Sequence[Sequence[str]]  # the first holds the headings


def printable(name: str) -> str:
    """A name from a user's file, with line breaks and control characters spelled out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in name)


def aligned(rows: Rows) -> str:
    """Columns of text: the first flush left, the others flush right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    first, *others = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join(
        "  ".join([row[0].ljust(first), *map(str.rjust, row[1:], others)]).rstrip() for row in cells
    )


def inert(text: str) -> str:
    """A cell of a CSV file, changed so that no spreadsheet takes it for a formula."""
    is_formula = text.startswith(("\t", "\r")) or text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula else text


def first_few(names: Sequence[str], most: int = 5) -> str:
    """The first names with commas between them, and dots if there are more."""
    listed = ", ".join(names[:most])
    return f"{listed}, ..." if len(names) > most else listed
