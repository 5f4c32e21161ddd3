// Tabs, filters and drawing. The choices live in the address, so a view can be bookmarked and Back works.

const PAGES = {
  mobility: { name: "Mobility", build: mobilityPage, filters: FILTERS },
  air: { name: "Air quality", build: airPage, filters: ["dates"] },
  weather: { name: "Weather", build: weatherPage, filters: ["dates", "service"] },
  correlation: { name: "Correlation", build: correlationPage, filters: FILTERS },
  economy: { name: "Economy", build: economyPage, filters: FILTERS },
  quality: { name: "Data quality", build: qualityPage, filters: [] },
};
const form = document.getElementById("filters");
const main = document.getElementById("page");
// By choice, its values and their labels. The first is the default, but for `to`.
const options = {};

function setUp() {
  const months = distinct(data.days, "month").map((month) => [month, shortMonth(month)]);
  const services = distinct(data.trips, "service");
  const isAll = servicesInTotal().length === services.length;
  const hasYears = data.changes.filter((row) => row.service === "all" && row.comparison === "year").length >= 3;
  Object.assign(options, {
    page: Object.keys(PAGES).map((key) => [key]),
    from: months,
    to: months,
    service: [
      ["all", isAll ? "All loaded" : "Comparable total"],
      ...services.map((service) => [service, SERVICES[service]]),
    ],
    borough: [["all", "All"], ...distinct(data.trips, "borough").map((borough) => [borough, borough])],
    pollutant: Object.keys(POLLUTANTS).map((key) => [key]),
    station: [[""], ...data.stations.map((station) => [String(station.id)])],
    comparison: hasYears ? [["year"], ["month"]] : [["month"], ["year"]],
  });
  about.defaults = Object.fromEntries(
    Object.entries(options).map(([name, own]) => [name, own.at(name === "to" ? -1 : 0)?.[0] ?? ""]),
  );

  for (const select of form.querySelectorAll("select")) {
    select.append(...options[select.name].map(([value, label]) => el("option", { value }, label)));
  }
  form.addEventListener("change", ({ target: { name, value } }) => {
    // An end that is moved past the other takes it along.
    const crosses = (name === "from" && value > state.to) || (name === "to" && value < state.from);
    choose(crosses ? { from: value, to: value } : { [name]: value });
  });
  form.elements.reset.addEventListener("click", () => choose({ ...about.defaults, page: state.page }));

  document.getElementById("edition").textContent = `Release ${about.release} · ${instantName(about.published_at)}`;
  document.getElementById("generated").hidden = !about.generated;
  if (about.generated) document.title += " (generated data)";
  const providers = distinct(data.stations, "provider");
  const credit = ([key, source]) =>
    el(
      "p",
      {},
      `${source.credit} `,
      key === "air" && providers.length > 0 && `Providers: ${listed(providers)}. `,
      el("a", { href: source.url, rel: "noreferrer" }, new URL(source.url).host),
    );
  document
    .getElementById("sources")
    .append(
      el("h2", {}, "Sources and licences"),
      about.generated
        ? el(
            "p",
            { class: "mark" },
            "This is generated data in the formats of these sources. None of it comes from them.",
          )
        : "",
      ...Object.entries(SOURCES).map(credit),
      el("p", {}, "Charts: Plotly.js, MIT licence."),
    );
}

function addressOf(changes) {
  const wanted = Object.entries({ ...state, ...changes }).filter(
    ([name, value]) => name === "page" || value !== about.defaults[name],
  );
  return `#${new URLSearchParams(wanted)}`;
}

function choose(changes) {
  location.hash = addressOf(changes);
}

async function draw() {
  const asked = new URLSearchParams(location.hash.slice(1));
  for (const [name, own] of Object.entries(options)) {
    state[name] = own.some(([value]) => value === asked.get(name)) ? asked.get(name) : about.defaults[name];
  }
  const page = PAGES[state.page];
  const focused = document.activeElement.id;
  const tab = ([key, { name }]) =>
    el(
      "a",
      { id: `tab-${key}`, href: addressOf({ page: key }), "aria-current": key === state.page ? "page" : undefined },
      name,
    );
  document.getElementById("tabs").replaceChildren(...Object.entries(PAGES).map(tab));
  const selects = [...form.querySelectorAll("select")];
  for (const select of selects) {
    select.value = state[select.name];
    select.disabled = !page.filters.includes(FILTERS.includes(select.name) ? select.name : "dates");
  }
  form.elements.reset.disabled = selects.every((select) => select.value === about.defaults[select.name]);

  const address = location.hash;
  delete main.dataset.drawn;
  main.querySelectorAll(".plot").forEach((chart) => Plotly.purge(chart));
  try {
    main.replaceChildren(el("article", {}, page.build()));
    document.getElementById(focused)?.focus({ preventScroll: true });
    await Promise.all(waiting.splice(0).map((start) => start()));
  } catch (error) {
    // The last page's figures must not stay under the new filters.
    waiting.length = 0;
    main.replaceChildren(notice(`This page could not be drawn: ${error.message}`));
    throw error;
  } finally {
    main.dataset.drawn = address;
  }
}

loadData().then(() => {
  setUp();
  // One drawing at a time: a chart that is purged while Plotly draws it throws.
  let drawing = draw();
  const redraw = () => (drawing = drawing.then(draw, draw));
  window.addEventListener("hashchange", redraw);
  window.matchMedia("(max-width: 800px)").addEventListener("change", redraw);
});
