"""TLC's 265 taxi zones: true ids and boroughs under invented names."""

import csv
import io
from itertools import product


def _ids(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split()))


NEWARK, JFK, LAGUARDIA, UNKNOWN, OUTSIDE = 1, 132, 138, 264, 265

# Each list starts with its busiest zones.
YELLOW_ZONE = _ids(
    "161 237 236 162 230 186 142 170 163 239 234 68 48 79 141 164 107 249 140 238 263 229 246 100 43 90 "
    "231 113 114 262 143 137 233 148 144 158 151 211 50 13 87 261 125 24 88 4 224 209 232 45 12 194"
)
ISLANDS = (103, 104, 105)
BOROUGHS = {
    "EWR": (NEWARK,),
    "Manhattan": YELLOW_ZONE + _ids("74 75 166 41 42 244 116 152 243 202 127 120 128 153") + ISLANDS,
    "Queens": _ids(
        "132 138 95 82 7 129 130 260 134 83 145 146 226 223 179 193 70 92 196 56 57 2 8 9 10 15 16 19 27 28 "
        "30 38 53 64 73 86 93 96 98 101 102 117 121 122 124 131 135 139 157 160 171 173 175 180 191 192 197 "
        "198 201 203 205 207 215 216 218 219 252 253 258"
    ),
    "Brooklyn": _ids(
        "97 65 66 33 255 256 112 181 25 80 49 52 40 37 61 17 11 14 21 22 26 29 34 35 36 39 54 55 62 63 67 "
        "71 72 76 77 85 89 91 106 108 111 123 133 149 150 154 155 165 177 178 188 189 190 195 210 217 222 "
        "225 227 228 257"
    ),
    "Bronx": _ids(
        "168 247 159 69 3 18 20 31 32 46 47 51 58 59 60 78 81 94 119 126 136 147 167 169 174 182 183 184 "
        "185 199 200 208 212 213 220 235 240 241 242 248 250 254 259"
    ),
    "Staten Island": _ids("5 6 23 44 84 99 109 110 115 118 156 172 176 187 204 206 214 221 245 251"),
}
BOROUGH_OF = {id: borough for borough, ids in BOROUGHS.items() for id in ids}
# These share another zone's name, and the shapefile gives them its id too.
TWIN_OF = {57: 56, 104: 103, 105: 103}

_PLACES = (
    "Heights",
    "Park",
    "Square",
    "Hill",
    "Village",
    "Point",
    "Gardens",
    "Yards",
    "Row",
    "Flats",
    "Green",
)
_STEMS = (
    "Alder Beacon Cobalt Drover Ember Falcon Garnet Heron Ivory Juniper Kestrel Lantern Mariner Nettle "
    "Osprey Pewter Quarry Rowan Sable Tanner Umber Vesper Wren Yarrow Zephyr"
)
_NAMES = [f"{stem} {place}" for stem, place in product(_STEMS.split(), _PLACES)]
_AIRPORTS = {NEWARK: "Westmarsh Airport", JFK: "Southbay Airport", LAGUARDIA: "Northshore Airport"}


def zone_name(id: int) -> str:
    return _AIRPORTS.get(id) or _NAMES[TWIN_OF.get(id, id)]


def lookup_csv() -> bytes:
    service_zones = dict.fromkeys(YELLOW_ZONE + ISLANDS, "Yellow Zone")
    service_zones |= {NEWARK: "EWR", JFK: "Airports", LAGUARDIA: "Airports"}
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(("LocationID", "Borough", "Zone", "service_zone"))
    for id, borough in sorted(BOROUGH_OF.items()):
        writer.writerow((id, borough, zone_name(id), service_zones.get(id, "Boro Zone")))
    writer.writerows([(UNKNOWN, "Unknown", "N/A", "N/A"), (OUTSIDE, "N/A", "Outside of NYC", "N/A")])
    return text.getvalue().encode()
