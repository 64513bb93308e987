"""An export that has been through an editor or a shell."""

import pytest

from memlog.log.export import CHANGED
from tests.record.doing import imported
from tests.sandbox import CHECKOUT

EXPORT = (CHECKOUT / "fixtures/format-3/export.jsonl").read_text()


@pytest.mark.parametrize(
    "data",
    [
        EXPORT.encode("utf-16"),
        EXPORT.partition("\n")[2].encode(),
        f"# From the laptop\n{EXPORT}".encode(),
        f"[{','.join(EXPORT.splitlines())}]".encode(),
    ],
    ids=["utf-16", "no header", "comment", "array"],
)
def test_one_in_another_form_is_refused_with_the_cause(box, data):
    (path := box.root / "a.jsonl").write_bytes(data)

    tally = imported(box, path)

    assert (tally.new, tally.errors) == (0, [f"{path}: {CHANGED}"])


def test_an_event_that_no_longer_fits_its_type_is_named(box):
    (path := box.root / "a.jsonl").write_text(EXPORT.replace('"Add VAT"', "null", 1))

    (told,) = imported(box, path).unknown_records

    assert told == "tool_called: Expected `str`, got `null` - at `$.todos[0].text`"
