// The house style on top of Plotly, and the kinds of chart that several pages share.

const COLOURS = {
  ink: "#1c2430",
  blue: "#17608f",
  pale: "#a9c8dc",
  orange: "#d1641c",
  grey: "#a4abb4",
  grid: "#e9ebee",
};
const SERVICE_COLOURS = { yellow: "#d9a00b", green: "#2f8f5b", fhv: "#7a5aa6", fhvhv: COLOURS.ink };
const scaleOf = (...colours) => colours.map((colour, place) => [place / (colours.length - 1), colour]);
const BLUES = scaleOf("#f0f5f9", "#b7d3e5", "#5d9cc4", "#17608f", "#0b2f4a");
const DIVERGING = scaleOf(COLOURS.blue, "#f6f3ee", "#b8480a");

const isNarrow = () => window.innerWidth <= 800;
const stroke = (color, width = 2, more = {}) => ({ line: { color, width, ...more } });
const dotted = (color) => ({ ...stroke(color), mode: "lines+markers", marker: { size: 6 } });
const rule = (y, color = COLOURS.ink) => ({
  type: "line",
  xref: "paper",
  x0: 0,
  x1: 1,
  y0: y,
  y1: y,
  line: { color, width: 1, dash: "dash" },
});
const HOUR_AXIS = { tickvals: [0, 6, 12, 18, 23], ticktext: [0, 6, 12, 18, 23].map(hourName), range: [-0.5, 23.5] };
const colourBar = (more) => ({
  orientation: "h",
  thickness: 8,
  len: 0.6,
  x: 0,
  xanchor: "left",
  y: 1,
  yanchor: "bottom",
  outlinewidth: 0,
  xpad: 12,
  ...more,
});

// Plotly needs its element to be in the document, so charts wait here until their page is.
const waiting = [];

function plot(traces, layout = {}, height = 280) {
  const element = el("div", { class: "plot", role: "img", style: `height: ${height}px` });
  const axis = {
    fixedrange: true,
    automargin: true,
    zeroline: false,
    separatethousands: true,
    gridcolor: COLOURS.grid,
  };
  waiting.push(() => {
    element.setAttribute("aria-label", `Chart: ${element.closest("figure").querySelector("h2").textContent}`);
    const styled = {
      height,
      margin: { l: 8, r: 14, t: 10, b: 8 },
      font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#59636f" },
      hoverlabel: { bgcolor: "#fff", bordercolor: COLOURS.grey, font: { color: COLOURS.ink, size: 13 }, align: "left" },
      minreducedheight: 20,
      hovermode: "closest",
      showlegend: false,
      dragmode: false,
      ...layout,
      xaxis: {
        ...axis,
        showgrid: false,
        showline: true,
        linecolor: COLOURS.grey,
        ticks: "outside",
        ticklen: 4,
        tickcolor: COLOURS.grey,
        ...layout.xaxis,
      },
      yaxis: { ...axis, ticklabelstandoff: 6, ...layout.yaxis },
    };
    return Plotly.newPlot(element, traces, styled, { displayModeBar: false, responsive: true, scrollZoom: false });
  });
  return element;
}

/** Plotly's maps take an outer ring to run clockwise; the other way round it is all the rest of the globe. */
function wound(rings) {
  return rings.map((ring, place) => {
    const area = ring.reduce((total, [x, y], at) => total + (x - ring.at(at - 1)[0]) * (y + ring.at(at - 1)[1]), 0);
    return area > 0 === (place === 0) ? ring : [...ring].reverse();
  });
}

// Plotly fetches a world map for any choropleth, even one that shows none, unless it already has it.
window.PlotlyGeoAssets = { topojson: { world_110m: { type: "Topology", objects: {}, arcs: [] } } };

let outlines;

function zoneOutlines() {
  return (outlines ??= data.zones.flatMap((zone) => {
    const { type, coordinates } = JSON.parse(zone.outline ?? "{}");
    if (!coordinates) return [];
    const polygons = (type === "Polygon" ? [coordinates] : coordinates).map(wound);
    return [{ type: "Feature", id: zone.id, geometry: { type: "MultiPolygon", coordinates: polygons } }];
  }));
}

/** `values` maps a zone's id to its value, its text and whether it is outlined. Other zones are grey. */
function zoneMap(values, otherwise, style) {
  const features = zoneOutlines().filter(({ id }) => inBorough(zoneOf(id).borough));
  if (!features.length) return absent("There are no outlines of these zones to draw a map with.");
  const layer = (own, more) => ({
    type: "choropleth",
    geojson: { type: "FeatureCollection", features: own },
    locations: own.map(({ id }) => id),
    z: own.map(({ id }) => values.get(id)?.value ?? 0),
    text: own.map(({ id }) => `<b>${plain(zoneName(id))}</b><br>${values.get(id)?.text ?? otherwise}`),
    hoverinfo: "text",
    marker: { line: { color: "#fff", width: 0.5 } },
    ...more,
  });
  const layers = [
    layer(
      features.filter(({ id }) => !values.has(id)),
      { colorscale: scaleOf("#dfe1e4", "#dfe1e4"), showscale: false },
    ),
    layer(
      features.filter(({ id }) => values.has(id)),
      style,
    ),
    layer(
      features.filter(({ id }) => values.get(id)?.outlined),
      { ...style, showscale: false, marker: { line: { color: COLOURS.ink, width: 1.3 } } },
    ),
  ];
  const geo = { visible: false, fitbounds: "locations", projection: { type: "mercator" } };
  return plot(
    layers.filter((own) => own.locations.length),
    { geo, margin: { l: 0, r: 0, t: 0, b: 0 } },
    isNarrow() ? 380 : 470,
  );
}

const hasVerdict = (row) => row !== undefined && row.verdict !== "too little data";
const isClear = (row) => row.verdict === "positive" || row.verdict === "negative";

function whiskers(estimates, color) {
  const reach = (from, to) => estimates.map((estimate) => (known(estimate.low) ? estimate[to] - estimate[from] : 0));
  return {
    type: "data",
    array: reach("value", "high"),
    arrayminus: reach("low", "value"),
    color,
    thickness: 2,
    width: 0,
  };
}

const ESTIMATE_KINDS = [
  ["raw", COLOURS.grey],
  ["controlled", COLOURS.blue],
];
const estimateLegend = () => legend(...ESTIMATE_KINDS.map(([kind, colour]) => [capital(kind), colour]));
const intervalText = ({ low, high }, show) => (known(low) ? `${show(low)} to ${show(high)}` : "no interval");

/** Raw above controlled for each item, as a dot with its interval. An item without estimates says why. */
function forest(items, show, xaxis = {}) {
  const placed = items.map((item, place) => ({ ...item, place }));
  const shown = placed.filter((item) => item.controlled);
  const traces = ESTIMATE_KINDS.map(([kind, color], order) => ({
    x: shown.map((item) => item[kind].value),
    y: shown.map((item) => item.place + (order ? 0.15 : -0.15)),
    text: shown.map(
      (item) =>
        `${capital(kind)}: <b>${show(item[kind].value)}</b> (${intervalText(item[kind], show)})<br>${item.sample}`,
    ),
    error_x: whiskers(
      shown.map((item) => item[kind]),
      color,
    ),
    mode: "markers",
    marker: { color, size: 9 },
    hoverinfo: "text",
  }));
  const layout = {
    xaxis: { showgrid: true, zeroline: true, zerolinecolor: COLOURS.ink, rangemode: "tozero", ...xaxis },
    yaxis: {
      range: [items.length - 0.5, -0.5],
      tickvals: placed.map((item) => item.place),
      ticktext: items.map((item) => plain(item.label)),
      showgrid: false,
    },
    annotations: placed
      .filter((item) => !item.controlled)
      .map((item) => ({
        xref: "paper",
        x: 0.5,
        y: item.place,
        text: "too little data",
        showarrow: false,
        bgcolor: "#fff",
      })),
  };
  return [estimateLegend(), plot(traces, layout, 50 + 44 * items.length)];
}

/** Raw and controlled in figures, for the same items. */
function estimateTable(items, show) {
  const cell = (estimate) => (estimate ? noted(show(estimate.value), intervalText(estimate, show)) : NONE);
  const rows = items.map((item) => [
    item.label,
    cell(item.raw),
    cell(item.controlled),
    noted(capital(item.verdict), item.sample),
  ]);
  return el("div", { class: "estimates" }, table(["", ">Raw", ">Controlled", "Verdict"], rows));
}

const COVERAGE = [
  ["Every day", COLOURS.blue, 1],
  ["Three quarters", "#5d9cc4", 0.75],
  ["Fewer", "#c9dfec", 0.01],
  ["None", "#f6e3d3", 0],
];

/** The share of each month's days that each row has. */
function coverageGrid(rows, months, wide) {
  const time = timeline(months, { wide: wide && !isNarrow() });
  const traces = rows.map(({ label, days }, place) => {
    const byMonth = grouped(days, "month");
    const cells = months.map((month) => ({ month, count: byMonth.get(month)?.length ?? 0 }));
    const text = ({ month, count }) => `${plain(label)}: ${count} of ${daysIn(month)} days`;
    const marker = {
      color: cells.map(({ month, count }) => COVERAGE.find(([, , least]) => count / daysIn(month) >= least)[1]),
    };
    return { ...time.bars(cells, () => 0.84, text, null, 27), base: place - 0.42, marker };
  });
  const ticktext = rows.map(({ label }) => plain(clipped(label, isNarrow() ? 14 : 24)));
  const yaxis = {
    range: [rows.length - 0.5, -0.5],
    tickvals: rows.map((_, place) => place),
    ticktext,
    showgrid: false,
  };
  return [legend(...COVERAGE), plot(traces, time.layout({ yaxis, barmode: "overlay" }), 60 + 28 * rows.length)];
}
