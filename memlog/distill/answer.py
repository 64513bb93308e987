"""The shape of a model's answer. It sets no lengths: what is too long is cut, not asked again."""

from typing import Literal

from pydantic import BaseModel, Field


class CallWording(BaseModel):
    call: str = Field(description="The id of a call in the turn.")
    type: Literal["discovery", "feature", "change", "bugfix", "decision", "refactor"]
    title: str = Field(description="One line that stands on its own.")
    narrative: str = Field(description="Why, in one to three sentences.")
    facts: list[str] = Field(description="Up to five short statements.")
    concepts: list[str] = Field(description="Up to five keywords to find it by.")


class AnsweredSummary(BaseModel):
    request: str = Field(description="What the user wants from the session, in one line.")
    investigated: list[str]
    learned: list[str]
    completed: list[str]
    next_steps: list[str]


class PieceOfWork(BaseModel):
    title: str = Field(description="What was asked, in a few telling words.")
    outcome: str = Field(description="How it stands now, in one or two sentences.")
    why: str = Field(description="The cause that was found, or the reason for the approach.")
    failures: list[str] = Field(description="Up to three things that were tried and failed.")


class Answer(BaseModel):
    notes: list[CallWording]
    summary: AnsweredSummary
    reversed: list[str]
    finished: list[str]
    work: PieceOfWork | None = None
    instructions: list[str] = []
