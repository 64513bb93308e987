"""One parser reads the file, the variables and what the dashboard saves."""

import json

import pytest

from memlog.errors import MemlogError
from memlog.settings import load_settings, save_settings


@pytest.fixture(params=["file", "variable", "saved"])
def parse(request, box, monkeypatch):
    def parse(key, value):
        if request.param == "file":
            box.configure(**{key: value})
        elif request.param == "variable":
            text = value if isinstance(value, str) else json.dumps(value)
            monkeypatch.setenv(f"MEMLOG_{key}", text)
        else:
            save_settings(box.home, {key: value})
        return getattr(load_settings(box.home), key.lower())

    return parse


def test_a_value_means_the_same_wherever_it_is_set(parse):
    for key, value, meaning in [
        ("EXCLUDED_PROJECTS", "clientx ", ("clientx",)),
        ("EXCLUDED_PROJECTS", "alpha, beta\r\n\r\n gamma,", ("alpha", "beta", "gamma")),
        ("EXCLUDED_PROJECTS", [" clientx ", ""], ("clientx",)),
        ("EXCLUDED_PROJECTS", ["Smith, Jones"], ("Smith, Jones", "Smith", "Jones")),
        ("SYNC_PROJECTS", ["Smith, Jones"], ("Smith, Jones",)),
        ("REDACT_PATTERNS", "[\"']pin\n a{2,4} ", ("[\"']pin", "a{2,4}")),
        ("REDACT_PATTERNS", ["pin: \\d+ "], ("pin: \\d+ ",)),
        ("CHANNEL", " Beta ", "beta"),
        ("COMPRESSOR", "API\n", "api"),
        ("BRIEFING", " Off", False),
        ("CONTEXT_TOKENS", " 900 ", 900),
        ("MODEL", " ", "claude-haiku-5-5"),
    ]:
        assert parse(key, value) == meaning, value


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("REDACT_PATTERNS", "a{99999999999999}", "not a regular expression"),
        ("REDACT_PATTERNS", "(" * 5000 + "a" + ")" * 5000, "not a regular expression"),
        ("SKIP_TOOLS", '["a", ' + "[" * 100_000, "nested too deeply"),
        ("SKIP_TOOLS", '["a", "b"', "SKIP_TOOLS is not valid"),
        ("VECTOR_IDLE_SECONDS", "inf", "it must be a number above 0"),
        ("VECTOR_IDLE_SECONDS", float("nan"), "it must be a number above 0"),
        ("CONTEXT_TOKENS", True, "it must be a whole number, at least 0"),
        ("LESSONS", "maybe", "it must be true or false"),
        ("CHANNEL", "nightly", "it must be one of stable, beta"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_value_is_refused_with_its_cause(parse, key, value, cause):
    with pytest.raises(MemlogError, match=cause):
        parse(key, value)


def test_a_file_that_is_nested_too_deeply_is_refused(home):
    home.create().settings.write_text('{"X": ' + "[" * 100_000 + "]" * 100_000 + "}")

    with pytest.raises(MemlogError, match="nested too deeply"):
        load_settings(home)


def test_a_misspelt_key_that_was_to_keep_something_out_is_refused(box):
    box.configure(excludeProjects=["taxes"])

    with pytest.raises(MemlogError, match="Call it EXCLUDED_PROJECTS"):
        load_settings(box.home)


def test_a_second_list_of_exclusions_is_refused_rather_than_replacing_the_first(home):
    home.create().settings.write_text('{"EXCLUDED_PROJECTS": "a", "EXCLUDED_PROJECTS": "b"}')

    with pytest.raises(MemlogError, match="twice"):
        load_settings(home)


def test_a_name_in_lower_case_is_not_saved_twice(box):
    box.configure(skip_tools=["a"])
    save_settings(box.home, {"SKIP_TOOLS": ["b"]})

    assert list(load_settings(box.home).skip_tools) == ["b"]
