"""What a user tells memlog about a standing instruction."""

from typing import Literal

from memlog.events.envelope import Derived

Verdict = Literal["kept", "reworded", "dismissed"]


class InstructionJudged(Derived, frozen=True, kw_only=True, tag="instruction_judged"):
    """`inputs` make up the prompt that said it. It is named by its words, as rules may change."""

    said: str
    verdict: Verdict
    text: str = ""  # the new wording
