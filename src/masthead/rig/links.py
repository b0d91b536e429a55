"""What a live rig is connected to."""

from typing import Annotated, Self

from pydantic import (
    BeforeValidator,
    Field,
    model_validator,
)

from masthead.rig.camera import MAX_HFOV_DEG, Table, Text


class Links(Table):
    """Addresses, which may hold a token."""

    nav: Annotated[tuple[str, ...], BeforeValidator(lambda nav: [nav] if isinstance(nav, str) else nav)] = ()
    plotter: str | None = None
    target_numbers: tuple[Annotated[int, Field(ge=0)], Annotated[int, Field(le=99)]] = (50, 99)
    autopilot: str | None = None
    signalk: str | None = Field(default=None, repr=False)
    mcap: bool = False

    @model_validator(mode="after")
    def _has_numbers(self) -> Self:
        if self.target_numbers[0] > self.target_numbers[1]:
            raise ValueError("target_numbers is the first and the last, such as [50, 99]")
        return self


class Pod(Table):
    """A camera on a gimbal, with a zoom."""

    source: Text = Field(repr=False)
    gimbal: str
    hfov_deg: tuple[Annotated[float, Field(le=MAX_HFOV_DEG)], Annotated[float, Field(ge=0.3)]]
    height_m: float = Field(gt=0)
    delay_s: float = Field(default=0.3, ge=0, le=2)  # from a command until a picture that shows it has come
    slew_deg_s: float = Field(default=60, gt=0)
    zoom_s: float = Field(default=3, gt=0)  # from one end to the other

    @model_validator(mode="after")
    def _zooms_in(self) -> Self:
        if self.hfov_deg[0] < self.hfov_deg[1]:
            raise ValueError("hfov_deg is the widest and then the narrowest, such as [60, 3]")
        return self
