import pytest

from memlog.projections.rules import WINDOW, Step, types_in_turn

EDIT = Step("change", True, "", True)
ADDITION = Step("feature", True, "", True)
LOOK = Step("discovery", False, "", True)
FAILS = Step("discovery", False, "tests", False)
PASSES = Step("discovery", False, "tests", True)


def test_only_an_edit_between_a_failure_and_a_pass_is_a_bugfix():
    types = types_in_turn("Add coupons", [EDIT, FAILS, LOOK, EDIT, PASSES, EDIT])

    assert types == ["feature", "discovery", "discovery", "bugfix", "discovery", "feature"]


@pytest.mark.parametrize(
    "after", [[], [FAILS], [PASSES._replace(check="lint")], [*[LOOK] * WINDOW, PASSES]]
)
def test_an_edit_is_no_bugfix_until_the_same_check_passes_nearby(after):
    assert types_in_turn("", [FAILS, EDIT, *after])[1] == "change"


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("The cart crashes when it is empty", ["bugfix", "bugfix"]),
        ("Extract the pricing into a module", ["refactor", "refactor"]),
        ("Fix the total and add coupons", ["bugfix", "feature"]),
        ("Fix the typo in the prefix", ["change", "feature"]),
        ("yes", ["change", "feature"]),
    ],
)
def test_the_prompt_and_the_edit_choose_the_type(prompt, expected):
    assert types_in_turn(prompt, [EDIT, ADDITION]) == expected
