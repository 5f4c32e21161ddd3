function correlationPage() {
  if (!data.trips.length) return emptyPage("trip data", false);
  if (!data.air.length) return emptyPage("PM2.5, NO₂ or ozone data", false);
  const { pollutant } = state;
  const { name, unit } = POLLUTANTS[pollutant];
  const sources = ["taxi", "air", "weather"];
  const r = (value) => signed(value, 2);
  const own = data.correlations.filter((row) => row.pollutant === pollutant);
  const here = (row) => (state.borough === "all" ? row.scope === "city" : row.borough === state.borough);
  const overall = ofService(data.correlations).filter(here);
  const lead = overall.find((row) => row.pollutant === pollutant);
  const estimate = (row, kind) => ({ value: row[`${kind}_r`], low: row[`${kind}_low`], high: row[`${kind}_high`] });
  const sample = (row) =>
    `${counted(row?.day_count ?? 0, "day")}${hasVerdict(row) ? `, worth ${number(row.effective_day_count)}` : ""}`;
  const item = (label, row) => ({
    label,
    raw: hasVerdict(row) && estimate(row, "raw"),
    controlled: hasVerdict(row) && estimate(row, "controlled"),
    verdict: row?.verdict ?? "too little data",
    sample: sample(row),
  });
  const details = (row) =>
    `Controlled <b>${r(row.controlled_r)}</b> (${intervalText(estimate(row, "controlled"), r)})<br>Raw ${r(row.raw_r)}; ${sample(row)}`;

  function tally(rows, noun) {
    const judged = rows.filter(hasVerdict);
    const clear = judged.filter(isClear).length;
    if (!judged.length) return `No ${noun} has enough data`;
    return `${clear || "None"} of ${counted(judged.length, noun)} ${clear > 1 ? "show" : "shows"} a clear link with ${name}`;
  }

  function byPollutant() {
    const items = Object.entries(POLLUTANTS).map(([key, { name }]) =>
      item(
        capital(name),
        overall.find((row) => row.pollutant === key),
      ),
    );
    const linked = Object.keys(POLLUTANTS)
      .filter((key) => overall.some((row) => row.pollutant === key && isClear(row)))
      .map((key) => POLLUTANTS[key].name);
    const none = overall.some(hasVerdict)
      ? "After the controls, no pollutant is clearly linked to trips"
      : "There is too little data for any pollutant";
    return card({
      id: "by-pollutant",
      wide: true,
      title: linked.length ? `After the controls, trips are linked to ${listed(linked)}` : none,
      note: "Correlation of daily trips with the daily mean of all monitors, from −1 to +1. The intervals hold together with 95% confidence; one that crosses zero shows no clear link.",
      body: el("div", { class: "panels" }, el("div", {}, forest(items, r)), estimateTable(items, r)),
      sources,
      ignores: ["dates"],
    });
  }

  function scatter() {
    const levels = indexed(data.days, "date");
    const days = tripDays()
      .map((day) => ({ ...levels.get(day.date), ...day }))
      .filter((day) => known(day[pollutant]));
    const shared = { id: "scatter", sources: ["taxi", "air"] };
    if (!days.length) return card({ ...shared, title: `No day has both trips and ${name}` });
    const [working, off] = [false, true].map((isOff) => days.filter((day) => day.day_off === isOff));
    const trace = (part, color) => ({
      x: part.map((day) => day.trips),
      y: part.map((day) => day[pollutant]),
      text: part.map(
        (day) => `<b>${dayName(day.date)}</b><br>${counted(day.trips, "trip")}, ${withUnit(day[pollutant], 1, unit)}`,
      ),
      mode: "markers",
      marker: { color, size: days.length > 800 ? 4 : 6, opacity: 0.6 },
      hoverinfo: "text",
    });
    const gap = (field, more, less) => {
      const pct = 100 * (ratio(mean(off, field), mean(working, field)) - 1);
      return `${percent(Math.abs(pct))} ${pct > 0 ? more : less}`;
    };
    return card({
      ...shared,
      title:
        off.length && mean(working, "trips")
          ? `Days off have ${gap("trips", "more", "fewer")} trips and ${gap(pollutant, "more", "less")} ${name}`
          : `Trips and ${name}, day by day`,
      note: `Each dot is a day: trips across, ${name} in ${unit} up. A weekly rhythm in both is one reason why the raw figure misleads.`,
      body: [
        legend(["Working day", COLOURS.blue], ["Weekend or holiday", COLOURS.orange]),
        plot(
          [trace(working, COLOURS.blue), trace(off, COLOURS.orange)],
          { xaxis: { title: { text: "Trips a day", font: { size: 12 } } } },
          320,
        ),
      ],
    });
  }

  function byBorough() {
    const boroughs = ofService(own).filter((row) => row.scope === "borough");
    const services = own.filter((row) => row.scope === "city" && row.service !== "all");
    return card({
      id: "by-borough",
      title: tally(boroughs, "borough"),
      note: `Trips by borough of pickup, for ${serviceName()}; then each service in the whole city.`,
      body: forest(
        [...boroughs.map((row) => item(row.borough, row)), ...services.map((row) => item(SERVICES[row.service], row))],
        r,
      ),
      sources,
      ignores: ["dates", "borough"],
    });
  }

  function byHour() {
    const hours = own.filter((row) => row.scope === "hour");
    const shown = hours.filter(hasVerdict);
    const dots = (rows, kind, color, shift) => ({
      x: rows.map((row) => row.hour + shift),
      y: rows.map((row) => row[`${kind}_r`]),
      text: rows.map((row) => `<b>${hourName(row.hour)}</b><br>${details(row)}`),
      error_y:
        kind === "controlled"
          ? whiskers(
              rows.map((row) => estimate(row, kind)),
              color,
            )
          : undefined,
      mode: "markers",
      marker: { color, size: kind === "raw" ? 5 : 8 },
      hoverinfo: "text",
    });
    const traces = [
      dots(shown, "raw", COLOURS.grey, -0.25),
      dots(
        shown.filter((row) => !isClear(row)),
        "controlled",
        COLOURS.pale,
        0,
      ),
      dots(shown.filter(isClear), "controlled", COLOURS.blue, 0),
    ];
    return card({
      id: "by-hour",
      wide: true,
      title: tally(hours, "hour"),
      note: `Each hour's trips against that hour's ${name}, across days, for ${serviceName("all")}. Intervals are widened for ${counted(hours[0]?.comparison_count ?? 0, "comparison")}.`,
      body: shown.length > 0 && [
        legend(["Raw", COLOURS.grey], ["Controlled: no clear link", COLOURS.pale], ["Controlled: clear", COLOURS.blue]),
        plot(traces, { xaxis: HOUR_AXIS, yaxis: { zeroline: true, zerolinecolor: COLOURS.ink, rangemode: "tozero" } }),
      ],
      sources,
      ignores: FILTERS,
    });
  }

  function byZone() {
    const zones = own.filter((row) => row.scope === "zone" && inBorough(zoneOf(row.zone_id).borough));
    const shown = ranked(zones.filter(hasVerdict), (row) => Math.abs(row.controlled_r));
    const monitor = (row) =>
      row.location_id === null
        ? "All monitors"
        : `${stationName(row.location_id)}, ${withUnit(row.monitor_distance_km, 0, "km")} away`;
    const values = new Map(
      shown.map((row) => [
        row.zone_id,
        { value: row.controlled_r, outlined: isClear(row), text: `${details(row)}<br>${plain(monitor(row))}` },
      ]),
    );
    // Never narrower than this, or noise would look strong.
    const reach = Math.max(0.6, Math.abs(shown[0]?.controlled_r ?? 0));
    const top = shown.slice(0, 7).map((row) => item(noted(zoneName(row.zone_id), monitor(row)), row));
    return card({
      id: "by-zone",
      wide: true,
      title: tally(zones, "zone"),
      note:
        `Controlled correlation of a zone's daily pickups with ${name} at its nearest steady monitor, for ${serviceName("all")}. Outlined zones stay clear after allowing for ` +
        `${counted(zones[0]?.comparison_count ?? 0, "comparison")}; grey ones have too little data. A busy zone shows a city-wide link more easily, so the map does not locate a source. The table has the strongest.`,
      body:
        shown.length > 0 &&
        el(
          "div",
          { class: "panels" },
          zoneMap(values, "Too little data", {
            colorscale: DIVERGING,
            zmin: -reach,
            zmax: reach,
            colorbar: colourBar(),
          }),
          estimateTable(top, r),
        ),
      sources,
      ignores: ["dates", "service"],
    });
  }

  const method = () =>
    card({
      id: "method",
      wide: true,
      title: "How to read these figures",
      body: prose(
        [
          "Raw",
          "is the plain correlation of two daily series. Weekends, seasons and storms move both, so it can show a link that is not there, or hide one that is.",
        ],
        [
          "Controlled",
          "compares a day only with the same weekdays of the same month, leaves out holidays, and takes out temperature, wind and rain where they are loaded.",
        ],
        [
          "Sample size",
          "is given in days, and in what they are worth as independent days, since one day resembles the next. Under 30 of those, or under one trip a day, is too little data.",
        ],
        [
          "A link is not a cause.",
          "Taxis are a small part of traffic, and whatever else fills the streets moves both. No clear link is not proof of none: read the interval.",
        ],
      ),
    });

  const titles = {
    positive: `Days with more trips have more ${name}`,
    negative: `Days with more trips have less ${name}`,
    "no clear link": `Trips and ${name} show no clear link`,
  };
  const title = titles[lead?.verdict] ?? `There is too little data to tell whether trips move with ${name}`;
  const lede = hasVerdict(lead)
    ? `${capital(subject())}, over all dates. The raw correlation is ${r(lead.raw_r)}; allowing for ${listed(lead.controls.split(", "))}, it is ${r(lead.controlled_r)}.`
    : `${capital(subject())}: ${counted(lead?.day_count ?? 0, "day")} can be compared, and it takes 30 independent ones.`;
  return [
    heading(airIsElsewhere() && hasVerdict(lead) ? `${title}, but the air is not New York's` : title, lede),
    distanceNotice(),
    hasVerdict(lead) &&
      lead.weather_day_count < 0.9 * lead.day_count &&
      notice(
        `Weather is loaded for ${number(lead.weather_day_count)} of these ${number(lead.day_count)} days. On the others it could not be allowed for.`,
      ),
    hasVerdict(lead) &&
      tiles(
        ["raw-r", r(lead.raw_r), `raw; ${intervalText(estimate(lead, "raw"), r)}`],
        ["controlled-r", r(lead.controlled_r), `controlled; ${intervalText(estimate(lead, "controlled"), r)}`],
        ["paired-days", number(lead.day_count), `days with both trips and ${name}`],
        ["effective-days", number(lead.effective_day_count), "independent days that they are worth"],
      ),
    controls(pollutantSwitch()),
    cards(byPollutant(), scatter(), byBorough(), byHour(), byZone(), method()),
  ];
}
