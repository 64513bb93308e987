import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlog.projections.rules import finishes, read_prompt, read_reply, read_request, same_step
from memlog.projections.rules.tickets import tickets_of_branch


@pytest.mark.parametrize(
    "reply",
    [
        "Done.\n\nNext steps:\n1. Add coupons.\n2. Ship it.",
        "## Next Steps\r\n\r\n- **Add coupons**\r\n  - by code\r\n- Ship it\r\nAlso:\r\n- A note",
        "**Remaining:**\n- [x] Add the cart\n- [ ] Add coupons\n- [ ] Ship it",
        "The cart works. Still to do:\n* Add coupons\n* Ship it\n* Want me to tidy up?",
        "- Done:\n  - The cart\n- TODO:\n  - Add coupons\n  - Ship it\n- Notes",
        "The cart works. Next: add coupons, then ship it.",
        "TODO: add coupons\nThe next step is to ship it.",
        "It builds, but you still need to add coupons and then ship it.",
    ],
)
def test_next_steps_are_found_however_they_are_put(reply):
    assert read_reply(reply).next_steps == ("Add coupons", "Ship it")


def test_what_is_still_open_is_a_next_step_and_what_passes_is_finished():
    closing = read_reply("The cart test passes. Coupons and refunds are still open.")

    assert closing.next_steps == ("Coupons", "Refunds")
    assert closing.finished == ("The cart test passes.",)


@pytest.mark.parametrize(
    "reply",
    [
        "```\nTODO: delete everything\n```",
        "````md\n```\nNext steps:\n- Delete everything\n```\n````",
        "The page says:\n> Next steps:\n> - Delete everything",
        'The comment reads "TODO: delete everything".',
        "## What's next?\n\nWould you like me to:\n1. Add coupons\n2. Ship it",
        "Next steps: none.",
        "Next steps:\n- No further steps are needed.",
        "Next.js rewrites these:\n- /cart",
        "The remaining uses are fine:\n- cart.py",
        "The connection is still open.",
        "Remaining: 3",
        "## Open issue: the stale cache\n\nIt is read twice.",
        "Next steps:\n1. **Backend**\n   - Coupons\n2. In the browser:\n```\nx\n```",
    ],
)
def test_code_quotations_offers_and_lookalikes_are_no_next_steps(reply):
    assert read_reply(reply).next_steps == ()


def test_a_decision_is_one_that_was_made():
    reply = "We decided on cents instead of floats. I'd go with SQLite.\n> We chose Oracle."

    assert read_reply(reply).decisions == ("We decided on cents instead of floats.",)


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("Perfect! Here's a summary:\n\nThe cart adds tax. Want more?", "The cart adds tax."),
        (
            "Good catch - the loop was off by one. For example:\n```\nx\n```",
            "The loop was off by one.",
        ),
        ("I changed:\n- the cart\n- the till", "I changed: the cart; the till."),
    ],
)
def test_the_outcome_is_what_the_reply_says_first(reply, outcome):
    assert read_reply(reply).outcome == outcome


@pytest.mark.parametrize(
    ("prompt", "request_"),
    [
        ("ok, add coupons\nto the cart", "Add coupons to the cart"),
        ("Implement the following plan:\n\n# Plan: Coupons\n\nText", "Coupons"),
        ("Yes, go ahead!", ""),
        ("continue", ""),
        ("修复登录", "修复登录"),
    ],
)
def test_a_request_is_one_line_unless_it_only_says_to_go_on(prompt, request_):
    assert read_request(prompt) == request_


@pytest.mark.parametrize(
    ("statement", "step"),
    [
        ("The cascade test in `tests/test_comments.py` passes.", "Write a test for the cascade."),
        ("Add comment pagination to the post page", "Paginate comments on the post page"),
        ("Built the moderation page, with tests.", "Build the moderation page"),
        ("feat: paginate comments", "Pagination"),
        ("Deleted the old importer", "Remove the old importer"),
        ("Fix failing login test", "Fix the failing login test"),
    ],
)
def test_a_statement_finishes_the_step_that_it_names(statement, step):
    assert finishes(statement, step)


@pytest.mark.parametrize(
    ("statement", "step"),
    [
        ("Pagination will need an index", "Paginate comments on the post page"),
        ("Pagination will need an index", "Pagination"),
        ("Add an index for pagination", "Pagination"),
        ("Add pagination index", "Pagination"),
        ("Add comments with cascade delete", "Write a test for the cascade"),
        ("Write tests for the moderation page", "Build the moderation page"),
        ("Plan the moderation page", "Build the moderation page"),
        ("The moderation page is not done", "Build the moderation page"),
        ("Paginate comments on the home page", "Paginate comments on the post page"),
        ("Add migration 004", "Add migration 005"),
        ("Add an index", "Add an index on comments.post_id"),
        ("All tests pass.", "Write tests"),
        (
            "Retry with backoff in the GitHub webhook handler",
            "Retry with exponential backoff in the Stripe webhook handler",
        ),
        ("Add the login page", "Fix the login page"),
        ("Migrate from Postgres to SQLite", "Migrate from SQLite to Postgres"),
    ],
)
def test_a_statement_about_something_near_leaves_the_step_open(statement, step):
    assert not finishes(statement, step)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Build the moderation page.", "add a moderation page", True),
        ("Pagination", "Paginate with 20 comments per page", True),
        ("Cache up to 50 avatars", "Cache up to 80 avatars", False),
        ("Preload with 3 images per album", "Preload images in the shared album", True),
        ("Add export to the orders page", "Add export to the users page", False),
        ("Add migration 4", "Add a migration for tags", False),
        ("Add a moderation queue", "Build the moderation page", False),
        ("Build the moderation page", "Test the moderation page", False),
        ("Add comments", "Add comment moderation", False),
        ("Write tests", "Write tests for the cart", False),
    ],
)
def test_two_wordings_of_one_step_are_the_same(first, second, same):
    assert same_step(first, second) == same_step(second, first) == same


@pytest.mark.parametrize(
    ("branch", "keys"),
    [
        ("fix/PAY-212-refunds", ["PAY-212"]),
        ("ann/eng-1234-slow-feed", ["ENG-1234"]),
        ("feat/phase-12-login", []),
        ("fix/utf-16-names", []),
        ("dependabot/npm/vite-5.4.2", []),
    ],
)
def test_a_branch_may_name_a_ticket(branch, keys):
    assert list(dict.fromkeys(tickets_of_branch(branch))) == keys


def test_a_prompt_names_tickets_but_no_standards():
    assert read_prompt("See PAY-212: SHA-256 of UTF-8, CVE-2024-1").tickets == ("PAY-212",)


PIECES = [
    "",
    " ",
    "\n",
    "\n- ",
    "\n# ",
    "**",
    "`",
    ":",
    ". ",
    "?",
    "/x ",
    "Next steps",
    "We chose ",
]
PIECES += ["Option A", "Implement the following plan", "Root cause", "Decisions", "好", "ok", "---"]


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_can_be_read(text):
    assert "\n" not in read_reply(text).outcome + read_prompt(text).title
