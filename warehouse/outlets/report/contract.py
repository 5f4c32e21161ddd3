from pydantic import Field

from warehouse.contracts import Section
from warehouse.outlets import Outlet


class ReportSettings(Section):
    enabled: bool = Field(True, description="Whether each new release rewrites report.html in the home.")


SETTINGS = ReportSettings
OUTLET = Outlet(
    name="report",
    description="Writes report.html, an interactive report that opens offline.",
    is_on=lambda home: home.settings.of(ReportSettings).enabled,
)
