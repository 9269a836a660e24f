import codecs

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from city_sim import InputError
from city_sim.files.text import MEGABYTE, decode


def as_first_released(data):
    """The rule that saved files rely on. None where it refused."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    else:
        encodings = ["utf-8-sig"] + ([] if data.startswith(codecs.BOM_UTF8) else ["cp1252"])
    for encoding in encodings:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    return None


SAVED = st.one_of(
    st.binary(max_size=12),
    st.text(st.characters(codec="cp1252"), max_size=40).map(lambda text: text.encode("cp1252")),
    st.builds(str.encode, st.text(max_size=40), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])),
    st.text(max_size=40).map(lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be")),
)


@settings(max_examples=600)
@given(SAVED, st.sampled_from([b"", b"a,1\r\n" * 2_000]))
@example("é".encode("cp1252"), b"")
@example('title = "Café"'.encode("cp1252"), b"")
@example("# coding: cp1252\nÉze".encode(), b"")
@example("+/v8 ¿½".encode("cp1252"), b"")
@example(codecs.BOM_UTF8, b"")
def test_every_file_that_opened_opens_the_same(data, padding):
    for saved in (data + padding, padding + data):
        if (expected := as_first_released(saved)) is not None:
            assert decode(saved, "f") == expected


def test_a_large_file_is_judged_by_all_of_its_bytes():
    plain = b"a,1\n" * 3 * MEGABYTE
    assert decode(plain + b"\xe9", "f")[-1] == "é"
    with pytest.raises(InputError, match="not text"):
        decode(plain + b"\x81", "f")
