// The parts of a page. Text only ever enters the document as text nodes.

const SOURCES = {
  taxi: {
    name: "NYC TLC",
    credit: "Trips and zones: NYC Taxi and Limousine Commission, trip record data, under the city's terms of use.",
    url: "https://www.nyc.gov/site/tlc/about/tlc-trip-record-data.page",
  },
  air: {
    name: "OpenAQ",
    credit: "Air quality: OpenAQ, under the licence of each station's provider. The AQI is computed here.",
    url: "https://openaq.org",
  },
  weather: {
    name: "Open-Meteo.com (CC BY 4.0)",
    credit: "Weather data by Open-Meteo.com, CC BY 4.0. Its free API is for non-commercial use.",
    url: "https://open-meteo.com",
  },
  rates: {
    name: "European Central Bank",
    credit:
      "Exchange rates: European Central Bank, free to reuse with credit. Days without a rate take the last one here.",
    url: "https://data.ecb.europa.eu",
  },
  gdp: {
    name: "World Bank (CC BY 4.0)",
    credit: "GDP: World Bank, World Development Indicators, CC BY 4.0.",
    url: "https://data.worldbank.org",
  },
};
const FILTERS = ["dates", "service", "borough"];

function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const heading = (title, lede) => [el("h1", {}, title), lede && el("p", { class: "lede" }, lede)];
const notice = (text) => el("p", { class: "notice" }, text);
const absent = (text) => el("p", { class: "absent" }, text);
const cards = (...figures) => el("div", { class: "cards" }, figures);
const noted = (text, note) => [text, note && el("small", {}, note)];
const prose = (...parts) =>
  el(
    "div",
    { class: "prose" },
    parts.map(([lead, text]) => el("p", {}, el("b", {}, lead), ` ${text}`)),
  );

/** A page that has nothing to show: its source was never loaded, or the filters leave none of it. */
function emptyPage(what, isLoaded) {
  return isLoaded
    ? heading(`No ${what} for these filters`, "Widen the dates, or choose another service or borough.")
    : heading(`No ${what} in this release`, "Its source is not loaded. Once a build loads it, this page fills in.");
}

/** Each tile is an id, a figure and what the figure is. */
function tiles(...items) {
  const tile = ([id, figure, label]) =>
    el(
      "p",
      { class: "tile", id },
      el("strong", {}, figure),
      el("span", {}, label),
      about.generated && el("span", { class: "mark" }, "generated data"),
    );
  return el("div", { class: "tiles" }, items.map(tile));
}

/** A chart under its finding. `ignores` names the filters that cannot apply to it. */
function card({ id, title, note, body, sources = [], ignores = [], wide = false }) {
  const isSet = {
    dates: state.from !== about.defaults.from || state.to !== about.defaults.to,
    service: state.service !== "all",
    borough: state.borough !== "all",
  };
  const names = sources.map((source) => SOURCES[source].name).join("; ");
  const ignored = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(ignores);
  const credit = [
    about.generated
      ? el("span", { class: "mark" }, "This is generated data, not real. ")
      : names && `Source: ${names}. `,
    sources.includes("air") &&
      airIsElsewhere() &&
      el("span", { class: "mark" }, "The air was measured far from New York. "),
    ignored &&
      el("span", { class: ignores.some((name) => isSet[name]) ? "mark" : undefined }, `Not filtered by ${ignored}.`),
  ];
  return el(
    "figure",
    { id, class: wide ? "wide" : undefined },
    el("figcaption", {}, el("h2", {}, title), note && el("p", { class: "about" }, note)),
    body,
    el("p", { class: "credit" }, credit),
  );
}

/** Columns whose heading starts with > hold numbers. */
function table(headings, rows) {
  const kind = (place) => ({ class: headings[place].startsWith(">") ? "number" : undefined });
  const head = el(
    "tr",
    {},
    headings.map((text, place) => el("th", { scope: "col", ...kind(place) }, text.replace(/^>/, ""))),
  );
  const body = rows.map((row) =>
    el(
      "tr",
      {},
      row.map((cell, place) => el("td", kind(place), cell)),
    ),
  );
  return el("div", { class: "scroll", tabindex: 0 }, el("table", {}, el("thead", {}, head), el("tbody", {}, body)));
}

/** Bars with their labels above them, since names of zones are too long for an axis. */
function ranking(items, most = Math.max(...items.map((item) => item.value))) {
  const bar = ({ label, value, text }) =>
    el(
      "div",
      { class: "rank" },
      el("p", {}, el("span", {}, label), el("b", {}, text)),
      el("i", { style: `width: ${(100 * value) / most || 0}%` }),
    );
  return el("div", {}, items.map(bar));
}

const legend = (...items) =>
  el(
    "div",
    { class: "legend" },
    items.map(([label, colour]) => el("span", {}, el("i", { style: `background: ${colour}` }), label)),
  );

function switcher(name, options) {
  const button = ([value, label]) => {
    const element = el(
      "button",
      { type: "button", id: `${name}-${value}`, "aria-pressed": state[name] === value },
      label,
    );
    element.addEventListener("click", () => choose({ [name]: value }));
    return element;
  };
  return el("div", { class: "switch", role: "group", "aria-label": name }, options.map(button));
}

const controls = (...parts) => el("div", { class: "controls" }, parts);
const pollutantSwitch = () =>
  switcher(
    "pollutant",
    Object.entries(POLLUTANTS).map(([key, { name }]) => [key, capital(name)]),
  );

function distanceNotice() {
  const far = farStations();
  if (!far.length) return null;
  const some = far
    .slice(0, 3)
    .map(
      (station) => `${stationName(station.id)} is ${number(Math.round(kilometresFromCity(station) / 10) * 10)} km away`,
    );
  return notice(
    airIsElsewhere()
      ? `No monitor in this release is in or near New York: ${listed(some)}. These readings say nothing about the city's air.`
      : `${far.length} of the ${data.stations.length} monitors are far from New York, and are part of every mean: ${listed(some)}.`,
  );
}

/** Says what the total leaves out to stay comparable. */
function totalNotice() {
  if (state.service !== "all") return null;
  const left = grouped(
    data.trips.filter((row) => !row.in_total && inDates(row)),
    "service",
  );
  const parts = [...left].map(([service, rows]) => `${serviceName(service)} in ${spanName(distinct(rows, "month"))}`);
  if (!parts.length) return null;
  return notice(
    `The total has the same services on every day, so it leaves out ${parts.join("; and ")}. Choose a service to see all of it.`,
  );
}
