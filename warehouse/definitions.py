"""The one Definitions, for the home in WAREHOUSE_HOME."""

from warehouse.orchestration.graph import definitions_for
from warehouse.storage.home import Home

defs = definitions_for(Home())
