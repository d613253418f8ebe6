"""Two spellings of an image's name mean one image."""

import unicodedata

import pytest

import nmslab


def test_compare_counts_an_image_once_however_its_accents_are_stored(tmp_path):
    (tmp_path / "truth").mkdir()
    (tmp_path / "truth/tree.txt").write_text("0 .5 .5 .2 .2", encoding="utf-8")
    for form in "NFC", "NFD":
        (tmp_path / form).mkdir()
        for name in "tree.txt", unicodedata.normalize(form, "café.txt"):
            (tmp_path / form / name).write_text("0 .5 .5 .2 .2 .9", encoding="utf-8")
    with pytest.warns(UserWarning, match="no label file"):
        result = nmslab.compare(tmp_path / "truth", tmp_path / "NFC", tmp_path / "NFD")
    assert result.images == 2
