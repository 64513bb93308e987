"""The shape of a model's answer. It sets no lengths: what is too long is cut, not asked again."""

from typing import Literal

from pydantic import BaseModel, Field


class CallNote(BaseModel):
    call: str = Field(description="The id of a call in the turn.")
    type: Literal["discovery", "feature", "change", "bugfix", "decision", "refactor"]
    title: str = Field(description="One line that stands on its own.")
    narrative: str = Field(description="Why, in one to three sentences.")
    facts: list[str] = Field(description="Up to five short statements.")
    concepts: list[str] = Field(description="Up to five keywords to find it by.")


class SessionSummary(BaseModel):
    request: str = Field(description="What the user wants from the session, in one line.")
    investigated: list[str]
    learned: list[str]
    completed: list[str]
    next_steps: list[str]


class Answer(BaseModel):
    notes: list[CallNote]
    summary: SessionSummary
    reversed: list[str]
    finished: list[str]
