"""The gold models, for commands that otherwise need no dbt."""

from warehouse.storage.models import Graph, load_graph


def gold_graph() -> Graph:
    if graph := load_graph():
        return graph
    from warehouse.orchestration.dbt import parsed_graph

    return parsed_graph()
