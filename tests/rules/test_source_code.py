import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlog.capture.redaction.trimming import LIMIT, trim
from memlog.source_code import definitions, enclosing_definition


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "    async def total(self):"),
        ("a.go", "func (c *Cart) total() int {"),
        ("a.rs", "pub(crate) async fn total<T>(cart: T) {"),
        ("a.ts", "export const total = async (cart: Cart): Promise<number> => {"),
        ("a.js", "  total(cart) {\r\n  if (cart) {\r\n"),
        ("a.java", "    public static List<Item> total(Cart cart) {"),
        ("a.rb", "  def self.total"),
        ("a.c", "static int total(struct cart *cart)\n{"),
        ("a.sql", "CREATE TABLE IF NOT EXISTS total ("),
        ("a.md", "## total\n```sh\n# a comment\n```"),
    ],
)
def test_definitions_are_found_in_common_languages(path, code):
    assert [each.name for each in definitions(code, path)] == ["total"]


def test_prose_defines_nothing():
    assert definitions("type your name here\nclass of errors\nfunction calls are slow") == []


PYTHON = """\
class Cart:
    def total(
        self,
    ) -> int:
        def helper():
            pass

        return 1

    size = 0

LIMIT = 3""".splitlines()


@pytest.mark.parametrize(
    ("index", "opening"),
    [(5, "def helper():"), (7, "def total("), (9, "class Cart:"), (11, ""), (99, "")],
)
def test_the_enclosing_definition_goes_by_indentation(index, opening):
    assert enclosing_definition(PYTHON, index) == opening


def test_trimming_keeps_both_ends_and_the_telling_lines_between():
    filler = "an ordinary line of output\n" * 2000
    telling = ["--- FAIL: TestTotal (0.00s)", "class Cart:", "KeyError: 'price'"]

    trimmed = trim(f"first\n{filler}" + "".join(f"{line}\n{filler}" for line in telling) + "last")

    lines = trimmed.splitlines()
    assert (lines[0], lines[-1]) == ("first", "last")
    assert [line for line in lines if line in telling] == telling
    assert LIMIT - 500 < len(trimmed) <= LIMIT


@settings(deadline=None, database=None)
@given(st.lists(st.text() | st.from_regex(r"def \w{1,9}\(\):|FAIL .*")), st.integers(0, 900))
def test_trimming_keeps_to_its_limit_and_twice_changes_nothing(lines, limit):
    trimmed = trim("\n".join(lines * 9), limit)

    assert len(trimmed) <= limit
    assert trim(trimmed, limit) == trimmed
