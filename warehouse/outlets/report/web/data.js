// The embedded tables, the reader's choices, and the rows that those select.

const data = {};
const about = {};
const state = {};

async function loadData() {
  const text = atob(document.getElementById("data").textContent);
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  const unpacked = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
  Object.assign(about, unpacked.about);
  for (const [name, columns] of Object.entries(unpacked.tables)) {
    let rows;
    Object.defineProperty(data, name, { get: () => (rows ??= rowsOf(columns)) });
  }
}

function rowsOf(columns) {
  const names = Object.keys(columns);
  return (columns[names[0]] ?? []).map((_, place) => {
    const row = {};
    for (const name of names) row[name] = columns[name][place];
    if (row.date) row.month = row.date.slice(0, 7);
    return row;
  });
}

const picker = (field) => (typeof field === "function" ? field : (row) => row[field]);
const valuesOf = (rows, field) => rows.map(picker(field)).filter((value) => value !== null && value !== undefined);
const distinct = (rows, field) => [...new Set(valuesOf(rows, field))].sort((a, b) => (a < b ? -1 : 1));
const ratio = (part, whole) => (known(part) && whole ? part / whole : null);

/** Null, as in SQL, if no row has a value. */
function sum(rows, field) {
  const values = valuesOf(rows, field);
  return values.length ? values.reduce((total, value) => total + value, 0) : null;
}

const mean = (rows, field) => ratio(sum(rows, field), valuesOf(rows, field).length);

/** The rows that have a value, highest first. */
function ranked(rows, field) {
  const pick = picker(field);
  return rows.filter((row) => known(pick(row))).sort((a, b) => pick(b) - pick(a));
}

function grouped(rows, field) {
  const pick = picker(field);
  const groups = new Map();
  for (const row of rows) {
    const key = pick(row);
    if (groups.has(key)) groups.get(key).push(row);
    else groups.set(key, [row]);
  }
  return groups;
}

const indexed = (rows, field) => new Map(rows.map((row) => [row[field], row]));
let zonesById;
const zoneOf = (id) => (zonesById ??= indexed(data.zones, "id")).get(id);
const zoneName = (id) => zoneOf(id).name ?? `Zone ${id}`;
const stationName = (id) => data.stations.find((station) => station.id === id)?.name ?? `Station ${id}`;

const inDates = (row) => row.month >= state.from && row.month <= state.to;
const inService = (row) => (state.service === "all" ? row.in_total : row.service === state.service);
const inBorough = (borough) => state.borough === "all" || borough === state.borough;
const ofService = (rows) => rows.filter((row) => row.service === state.service);
const chosen = (rows, boroughOf = (row) => row.borough) =>
  rows.filter((row) => inDates(row) && inService(row) && inBorough(boroughOf(row)));

/** Each day that the chosen service is loaded for, with its rows: a borough without trips that day has none. */
function tripDays() {
  const byDate = grouped(chosen(data.trips), "date");
  return distinct(ofService(data.series).filter(inDates), "date").map((date) => {
    const rows = byDate.get(date) ?? [];
    return { date, month: date.slice(0, 7), rows, trips: sum(rows, "trips") ?? 0 };
  });
}

const servicesInTotal = () => data.series.find((row) => row.service === "all")?.services.split(", ") ?? [];

function serviceName(service = state.service) {
  const names = (service === "all" ? servicesInTotal() : [service]).map((name) => SERVICES[name].toLowerCase());
  return listed(names).replace("taxis and yellow", "and yellow");
}

const subject = () => serviceName() + (state.borough === "all" ? "" : `, picked up in ${state.borough}`);

/** A station further than this from the middle of the city does not measure its air. */
const FAR_KM = 60;

function kilometresFromCity({ latitude, longitude }) {
  if (latitude === null) return null;
  const [north, east, cityNorth, cityEast] = [latitude, longitude, 40.73, -73.94].map(
    (angle) => (angle * Math.PI) / 180,
  );
  const chord =
    Math.sin((north - cityNorth) / 2) ** 2 +
    Math.cos(north) * Math.cos(cityNorth) * Math.sin((east - cityEast) / 2) ** 2;
  return 2 * 6371 * Math.asin(Math.sqrt(chord));
}

const farStations = () => data.stations.filter((station) => kilometresFromCity(station) > FAR_KM);
const airIsElsewhere = () => data.stations.length > 0 && farStations().length === data.stations.length;
