"""Removing what the user put between `<private>` tags."""

import re

# Raw JSON may spell the brackets and the slash as escapes.
_TAG = r"(?ai)(?:<|\\u003c)(?P<closing>\\?/)?private(?: +[\w-]+=[^<>\n]{1,200}?)? *(?:>|\\u003e)"


def without_private(text: str, *, excerpt: bool = False) -> str:
    """An `excerpt` may begin inside a block, so there a lone closing tag takes what precedes it."""
    kept, depth, position = [], 0, 0
    for tag in re.finditer(_TAG, text):
        if not tag["closing"]:
            if not depth:
                kept.append(text[position : tag.start()])
            depth += 1
        elif depth or excerpt:
            depth = max(depth - 1, 0)
            position = tag.end()
    return "".join(kept if depth else (*kept, text[position:]))
