"""Telling what a person wrote from what the client sends in their name."""

import re

COMPACTION = "This session is being continued from a previous conversation"

_PLAN = "Implement the following plan:"
_ADDED_TAGS = (
    "system-reminder",
    "ide_opened_file",
    "ide_selection",
    "claude-mem-context",
    "memlog-context",
)
_NOT_TYPED = (
    *("<task-notification>", "<teammate-message", "<local-command-", "<user-prompt-submit-hook>"),
    *("<bash-input>", "<bash-stdout>", "<bash-stderr>", "[Request interrupted"),
    "<command-name>",  # the client's own commands; those for the model open with <command-message>
    *("<agent-notification>", "<bash-notification>", "<channel source="),
    *("Operation stopped by hook:", "Stop hook feedback:", "SubagentStop hook feedback:"),
    COMPACTION,
)
_REFUSAL = re.compile(
    r"(?:The user doesn't want to|Permission for this tool use was denied)[^\n]{0,400}?"
    r"(?:[Tt]he user said|reason for the rejection):"
)
# The client's own words, where a refusal otherwise has the user's.
_NOT_SAID = ("The user wants to clarify", "User chose to stay in plan mode")
_AFTER_REFUSAL = "\n\nNote: The user's next message"
_SUMMARY = re.compile(r"(?m)^(?:Summary:|<summary>)")
_AFTER_SUMMARY = re.compile(
    r"</summary>\W*\Z|\n(?:If you need specific details from before|The messages after this summary"
    r"|Recent messages are preserved|(?:Please c|C)ontinue the conversation from where)"
)
_EARLIER_TRANSCRIPT = re.compile(r"read the full transcript at: [^\n]*[/\\]([\w-]+)\.jsonl")


def typed_text(text: str) -> str:
    """A prompt as the person gave it, or "" if it isn't a person's."""
    text = without_additions(text).strip()
    if text.startswith("<command-message>"):
        name, arguments = (
            text.partition(f"<command-{tag}>")[2].rpartition(f"</command-{tag}>")[0].strip()
            for tag in ("name", "args")
        )
        return f"/{name.lstrip('/')} {arguments}".strip() if name else ""
    return "" if text.startswith(_NOT_TYPED) else text


def is_data(text: str) -> bool:
    """The client queues its own notices beside prompts, each as one JSON object or XML element."""
    return bool(re.fullmatch(r'(?s)\{"\w+":\S.*\}|<(\w+-[\w-]+)[ >].*</\1>', text))


def split_refusal(text: str) -> tuple[str, str]:
    """A failed call's text without what the user said on refusing it, and those words."""
    if not (refusal := _REFUSAL.match(text)):
        return text, ""
    said = without_additions(text[refusal.end() :]).partition(_AFTER_REFUSAL)[0].strip()
    return refusal[0].rpartition(". ")[0] + ".", "" if said.startswith(_NOT_SAID) else said


def summary_in(text: str) -> str:
    """Of a compaction, without the model's notes before it and the client's orders after it."""
    text = without_additions(text).rpartition("</analysis>")[2]
    if opening := _SUMMARY.search(text):
        text = text[opening.end() :]
    elif text.startswith(COMPACTION):
        text = text.partition("\n")[2]
    return re.sub(r"\n{3,}", "\n\n", _AFTER_SUMMARY.split(text, maxsplit=1)[0]).strip()


def session_behind(text: str) -> str:
    """The session that an approved plan, or a compaction's summary, comes from."""
    found = _EARLIER_TRANSCRIPT.findall(text) if text.startswith((_PLAN, COMPACTION)) else []
    return str(found[-1]) if found else ""


def without_additions(text: str) -> str:
    """The client puts each on a line of its own, which tells it from a mention of the tag."""
    for tag in _ADDED_TAGS:
        opening, closing = f"<{tag}>", f"</{tag}>"
        if closing in text:
            body, _, tail = text.rpartition(closing)
            text = re.sub(f"(?ms)^{opening}.*?{closing}", "", body + closing) + tail
    return text
