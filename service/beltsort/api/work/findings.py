"""What the children that look at stored kernels report. They and the routes both import this."""

from typing import Literal

from pydantic import BaseModel, Field

from beltsort.records.kept import Kept
from beltsort.verdict import Decision, Reason, Verdict


class Ruling(BaseModel, from_attributes=True):
    decision: Decision
    reason: Reason
    label: str | None
    score: float | None


class Change(BaseModel):
    id: int | None
    lot: str | None
    taught: str | None
    old: Ruling
    new: Ruling


class Recheck(BaseModel):
    model: str
    judged: int = 0
    accepted: int = Field(0, description="Those of `judged` that the line accepted.")
    largest_score_change: float = 0
    changes: list[Change] = Field([], description="In decision, reason or label.")
    skipped: int = Field(0, description="Evicted meanwhile, damaged, or of another camera.")
    last_skipped: str | None = None

    def add(self, kept: Kept, new: Verdict) -> None:
        old = kept.verdict
        self.judged += 1
        self.accepted += old.decision is Decision.ACCEPT
        moved = round(abs((new.score or 0) - (old.score or 0)), 6)
        self.largest_score_change = max(self.largest_score_change, moved)
        if (old.decision, old.reason, old.label) != (new.decision, new.reason, new.label):
            before, after = map(Ruling.model_validate, (old, new))
            change = Change(id=old.id, lot=old.lot, taught=kept.taught, old=before, new=after)
            self.changes.append(change)


class Map(BaseModel):
    source: Literal["model", "oddness"] = Field(
        description="The graph's own `map`, or how far each bin's shape is from its kernel's."
    )
    bin_px: int
    values: list[list[float | None]] = Field(
        description="By line and sample from the box's corner; null outside the kernel."
    )
    usual: float | None = Field(
        description="The oddness that the oddest spot stays under on 19 good kernels in 20."
    )


class GoodSpectra(BaseModel):
    """Of the model's examples that it should accept, each scaled to this kernel's brightness."""

    kernels: int
    low: list[float] = Field(description="The 5th percentile in each band.")
    median: list[float]
    high: list[float] = Field(description="The 95th.")
    brightness: float = Field(description="This kernel's, as a multiple of their median.")


class Explanation(BaseModel):
    """All but the wavelengths are null if none of its pixels could be used."""

    wavelengths_nm: tuple[float, ...] = Field(description="Those of the model that judged it.")
    spectrum: list[float] | None = Field(None, description="Its mean reflectance.")
    map: Map | None = None
    good: GoodSpectra | None = Field(None, description="Null if the model kept no examples.")
