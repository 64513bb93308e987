"""Settings, arguments and terminals as people really have them."""

import pytest

from memlog.errors import MemlogError
from memlog.settings import load_settings
from tests.scripts import Script


def test_a_file_with_a_bom_and_crlf_reads_like_a_clean_one(home):
    home.create().settings.write_bytes('\ufeff\r\n{\r\n"SKIP_TOOLS": ["Café"]\r\n}\r\n'.encode())

    assert load_settings(home).skip_tools == ("Café",)


def test_null_is_the_default(box):
    box.configure(CONTEXT_TOKENS=None)

    assert load_settings(box.home).context_tokens == 2000


def test_a_bad_value_is_blamed_on_the_place_that_set_it(box, monkeypatch):
    box.configure(CHANNEL="nightly")
    with pytest.raises(MemlogError, match=r"CHANNEL is not valid.*settings\.json"):
        load_settings(box.home)

    monkeypatch.setenv("MEMLOG_CHANNEL", "weekly")
    with pytest.raises(MemlogError, match="Fix it in MEMLOG_CHANNEL"):
        load_settings(box.home)


def test_output_survives_an_encoding_that_lacks_a_recorded_character(box):
    Script(box.project).prompt("Ship it ✅ today").store(box)

    done = box.run("search", "--type", "prompt", env={"PYTHONIOENCODING": "cp1252"})

    assert "Ship it ? today" in done.stdout


def test_a_usage_error_is_one_line_that_names_the_option(box):
    done = box.run("search", "--mode", "fuzzy", "x", check=False)

    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "--mode" in done.stderr
