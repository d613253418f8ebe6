"""A number that is infinite gets one refusal, and no warning before it."""

import pytest

from nmslab.formats import load


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("box_format", [None, "cxcywh", "xywh"])
@pytest.mark.parametrize("number", ["inf", "-inf"])
@pytest.mark.parametrize("column", range(1, 6))
def test_an_infinite_number_in_a_text_file(tmp_path, box_format, number, column):
    words = ["0", ".5", ".5", ".1", ".1", ".9"]
    words[column] = number
    for side, line in ("truth", "0 .5 .5 .1 .1"), ("found", " ".join(words)):
        (tmp_path / side).mkdir()
        (tmp_path / side / "a.txt").write_text(line, encoding="utf-8")
    with pytest.raises(ValueError, match=r"a\.txt, line 1"):
        load(tmp_path / "truth", tmp_path / "found", box_format=box_format)
