"""`nmslab pack`: check an assignment, and write the one zip to hand in."""

from argparse import ArgumentParser
from pathlib import Path


def run(parser: ArgumentParser, arguments: list[str]) -> int:
    """Unfinished work is packed too. Work that the grader could not read is not."""
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="such as nms-course/1-chapter")
    folder = parser.parse_args(arguments).folder.resolve()
    from nmslab.handin.archive import packed
    from nmslab.handin.report import gather, report

    if folder.is_file():
        raise ValueError(f"{folder.name} is one file. Give its assignment's folder.")
    work = gather(folder)
    assignment, data = packed(work)
    report(work, folder, details=False)
    target = folder.parent / f"{assignment}-hand-in.zip"
    target.write_bytes(data)
    print(f"\nHand in {target}")
    return 0
