"""Visuals, and their form in PBIR. A field is written table[column] or [measure]."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from warehouse.outlets.power_bi.model import ABOUT, Json


@dataclass(frozen=True)
class Visual:
    kind: str
    title: str = ""
    roles: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Columns, and the one value that each must have.
    only: Mapping[str, str] = field(default_factory=dict)
    # A field, and Ascending or Descending.
    sort: tuple[str, str] | None = None
    # The properties of each formatting object.
    looks: Mapping[str, Json] = field(default_factory=dict)

    @property
    def fields(self) -> set[str]:
        return {*(name for names in self.roles.values() for name in names), *self.only}


def chart(kind: str, title: str, axis: str, *values: str, by: str = "", **more: Any) -> Visual:
    roles = {"Category": (axis,), "Y": values, **({"Series": (by,)} if by else {})}
    return Visual(kind, title, roles, sort=(axis, "Ascending"), **more)


def scatter(title: str, point: str, x: str, y: str, size: str = "") -> Visual:
    return Visual(
        "scatterChart", title, {"Category": (point,), "X": (x,), "Y": (y,), **({"Size": (size,)} if size else {})}
    )


def table(title: str, *fields: str, **more: Any) -> Visual:
    return Visual("tableEx", title, {"Values": fields}, looks={"total": {"totals": literal(False)}}, **more)


def card(measure: str) -> Visual:
    return Visual("card", roles={"Values": (measure,)})


def banner(measure: str) -> Visual:
    looks = {"labels": {"fontSize": literal(12)}, "categoryLabels": {"show": literal(False)}}
    return Visual("card", roles={"Values": (measure,)}, looks=looks)


def slicer(title: str, column: str, mode: str = "Dropdown") -> Visual:
    return Visual(
        "slicer",
        roles={"Values": (column,)},
        looks={"data": {"mode": literal(mode)}, "header": {"text": literal(title)}},
    )


def words(text: str) -> Visual:
    return Visual("textbox", looks={"general": {"paragraphs": [{"textRuns": [{"value": text}]}]}})


def literal(value: str | int | bool) -> Json:
    if isinstance(value, str):
        written = "'" + value.replace("'", "''") + "'"
    else:
        written = str(value).lower() if isinstance(value, bool) else f"{value}D"
    return {"expr": {"Literal": {"Value": written}}}


def container(visual: Visual, name: str, position: Json) -> Json:
    body: Json = {"visualType": visual.kind, "drillFilterOtherVisuals": True}
    if visual.roles:
        state = {role: {"projections": [_projection(f, role) for f in names]} for role, names in visual.roles.items()}
        body["query"] = {"queryState": state}
    if visual.sort:
        body["query"]["sortDefinition"] = {"sort": [{"field": _field(visual.sort[0]), "direction": visual.sort[1]}]}
    if visual.looks:
        body["objects"] = {part: [{"properties": properties}] for part, properties in visual.looks.items()}
    if visual.title:
        title = {"show": literal(True), "text": literal(visual.title), "titleWrap": literal(True)}
        body["visualContainerObjects"] = {"title": [{"properties": title}]}
    filters = [_filter(f"{name}_{number}", *pair) for number, pair in enumerate(visual.only.items())]
    return {
        "name": name,
        "position": position,
        "visual": body,
        **({"filterConfig": {"filters": filters}} if filters else {}),
    }


def _split(name: str) -> tuple[str, str]:
    owner, _, member = name.removesuffix("]").partition("[")
    return owner or ABOUT, member


def _field(name: str, alias: str = "") -> Json:
    owner, member = _split(name)
    source = {"Source": alias} if alias else {"Entity": owner}
    return {"Measure" if name.startswith("[") else "Column": {"Expression": {"SourceRef": source}, "Property": member}}


def _projection(name: str, role: str) -> Json:
    owner, member = _split(name)
    return {
        "field": _field(name),
        "queryRef": f"{owner}.{member}",
        "nativeQueryRef": member,
        "displayName": member[0].upper() + member[1:].replace("_", " "),
        **({"active": True} if role == "Category" else {}),
    }


def _filter(name: str, column: str, value: str) -> Json:
    condition = {"In": {"Expressions": [_field(column, "t")], "Values": [[literal(value)["expr"]]]}}
    source = {"Name": "t", "Entity": _split(column)[0], "Type": 0}
    query = {"Version": 2, "From": [source], "Where": [{"Condition": condition}]}
    return {"name": name, "field": _field(column), "type": "Categorical", "filter": query}
