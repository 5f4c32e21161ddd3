const AQI_COLOURS = {
  Good: "#6fb583",
  Moderate: "#ecc94b",
  "Unhealthy for Sensitive Groups": "#e8872e",
  Unhealthy: "#cf3b32",
  "Very Unhealthy": "#83449a",
  Hazardous: "#6b1426",
};

function airPage() {
  const days = data.days.filter((day) => inDates(day) && day.air_hours);
  if (!days.length) return emptyPage("air quality data", data.stations.length);
  const { pollutant } = state;
  const { name, unit } = POLLUTANTS[pollutant];
  const byPollutant = grouped(data.air.filter(inDates), "pollutant");
  const readings = byPollutant.get(pollutant) ?? [];
  const complete = readings.filter((row) => row.complete);
  const months = distinct(days, "month");
  const time = timeline(months);
  const shared = { sources: ["air"], ignores: ["service", "borough"] };
  const level = (value) => withUnit(value, 1, unit);
  const guidelineOf = (key) => data.guidelines.find((row) => row.pollutant === key)?.level;

  /** Days on which any monitor was over the guideline, and days on which that can be told. */
  function overGuideline(rows) {
    const judged = rows.filter((row) => row.over !== null);
    return {
      over: distinct(
        judged.filter((row) => row.over),
        "date",
      ).length,
      of: distinct(judged, "date").length,
    };
  }

  function byDay() {
    const [worst] = ranked(days, pollutant);
    if (!worst)
      return card({
        ...shared,
        id: "air-by-day",
        wide: true,
        title: `No monitor has a complete day of ${name}`,
        body: absent("A day takes 18 hours of readings."),
      });
    const stations = grouped(complete, "station");
    const station = stations.has(Number(state.station)) ? Number(state.station) : null;
    const select = el(
      "select",
      { id: "station" },
      el("option", { value: "" }, "None"),
      [...stations.keys()].map((id) => el("option", { value: id }, stationName(id))),
    );
    select.value = station ?? "";
    select.addEventListener("change", () => choose({ station: select.value }));
    const stationLine = (id, style) =>
      time.line(stations.get(id), "level", (row) => `${plain(stationName(id))}: ${level(row.level)}`, style);
    const many = stations.size > 1;
    const traces = [
      ...(many
        ? [...stations.keys()].map((id) => stationLine(id, { ...stroke("#d3d7dc", 1), hoverinfo: "skip" }))
        : []),
      time.line(
        days,
        pollutant,
        (day) => `${capital(name)}: ${level(day[pollutant])}`,
        stroke(COLOURS.blue, days.length > 800 ? 1 : 1.6),
      ),
      ...(station === null ? [] : [stationLine(station, stroke(COLOURS.orange, 1.4))]),
    ];
    // Ozone's guideline is for eight hours, so a line across daily means would mislead.
    const guideline = pollutant === "o3" ? null : guidelineOf(pollutant);
    return card({
      ...shared,
      id: "air-by-day",
      wide: true,
      title: `${capital(name)} was highest on ${dayName(worst.date)}, at ${level(worst[pollutant])}`,
      note: `Daily mean in ${unit}, on days with at least 18 hours.${guideline ? ` The dashed line is the WHO's daily guideline, ${level(guideline)}.` : ""}${time.note}`,
      body: [
        many &&
          controls(
            legend(
              ["Mean of the monitors", COLOURS.blue],
              ["Each monitor", "#d3d7dc"],
              ...(station === null ? [] : [[stationName(station), COLOURS.orange]]),
            ),
            el("label", {}, "Pick out ", select),
          ),
        plot(traces, time.layout({ yaxis: { rangemode: "tozero" }, shapes: guideline ? [rule(guideline)] : [] })),
      ],
    });
  }

  function byStation() {
    const stations = ranked(
      [...grouped(complete, "station")].map(([id, own]) => ({ id, value: mean(own, "level") })),
      "value",
    );
    if (!stations.length) return null;
    const item = ({ id, value }) => {
      const { over, of } = overGuideline(readings.filter((row) => row.station === id));
      return {
        value,
        text: level(value),
        label: `${stationName(id)}: over the guideline on ${number(over)} of ${counted(of, "day")}`,
      };
    };
    return card({
      ...shared,
      id: "air-by-station",
      title:
        stations.length > 1
          ? `${stationName(stations[0].id)} measured the most ${name}`
          : `Only ${stationName(stations[0].id)} measures ${name}`,
      note: "Each monitor's mean over its own complete days, which are not the same days for all.",
      body: ranking(stations.map(item)),
    });
  }

  function guidelines() {
    const counts = Object.keys(POLLUTANTS)
      .map((key) => ({ key, ...overGuideline(byPollutant.get(key) ?? []) }))
      .filter((row) => row.of);
    if (!counts.length) return null;
    const [most] = ranked(counts, (row) => row.over / row.of);
    const item = ({ key, over, of }) => ({
      value: over / of,
      label: `${capital(POLLUTANTS[key].name)} over ${withUnit(guidelineOf(key), 1, POLLUTANTS[key].unit)} ${key === "o3" ? "for eight hours" : "for the day"}`,
      text: `${number(over)} of ${counted(of, "day")}`,
    });
    return card({
      ...shared,
      id: "who",
      title: most.over
        ? `${capital(POLLUTANTS[most.key].name)} passed the WHO guideline most often, on ${percent((100 * most.over) / most.of)} of days`
        : "No monitor passed a WHO daily guideline",
      note: "Days on which at least one monitor was over the guideline of 2021, which allows three or four a year.",
      body: ranking(counts.map(item), 1),
    });
  }

  const rated = days.filter((day) => day.aqi !== null);
  const good = rated.filter((day) => day.aqi_category === "Good").length;

  function index() {
    if (!rated.length) return null;
    const categories = Object.keys(AQI_COLOURS).filter((category) =>
      rated.some((day) => day.aqi_category === category),
    );
    const trace = (category) => {
      const counts = [
        ...grouped(
          rated.filter((day) => day.aqi_category === category),
          "month",
        ),
      ].map(([month, own]) => ({ month, count: own.length }));
      return time.bars(counts, "count", (row) => `${category}: ${counted(row.count, "day")}`, AQI_COLOURS[category]);
    };
    const [worst] = ranked(rated, "aqi");
    return card({
      ...shared,
      id: "aqi",
      wide: true,
      title: `The Air Quality Index reached ${worst.aqi}, “${worst.aqi_category}”, on ${dayName(worst.date)}`,
      note: `Days of each month by the highest AQI of any monitor and pollutant, on the US EPA's scale of May 2024.${time.note}`,
      body: [
        legend(...categories.map((category) => [category, AQI_COLOURS[category]])),
        plot(categories.map(trace), time.layout({ barmode: "stack" }), 240),
      ],
    });
  }

  function coverage() {
    const stations = distinct(readings, "station");
    if (!stations.length) return null;
    const byStation = grouped(complete, "station");
    const newest = distinct(days, "date").at(-1);
    const possible = data.days.filter((day) => months.includes(day.month) && day.date <= newest).length;
    return card({
      ...shared,
      id: "air-coverage",
      wide: true,
      title: `${capital(name)} is complete for ${percent((100 * complete.length) / (stations.length * possible))} of monitor days`,
      note: `Days with at least 18 hours of readings, in the months that have any air data, up to the newest reading.${time.note}`,
      body: coverageGrid(
        stations.map((id) => ({ label: stationName(id), days: byStation.get(id) ?? [] })),
        months,
        true,
      ),
    });
  }

  const place = airIsElsewhere() ? "Far from New York, the air" : "The air";
  return [
    heading(
      rated.length
        ? `${place} was good on ${percent((100 * good) / rated.length)} of days`
        : "No day has enough readings for an Air Quality Index",
      `${counted(data.stations.length, "monitor")}: ${spanName(months)}. A good day has an Air Quality Index of 50 or less at every monitor.`,
    ),
    distanceNotice(),
    tiles(
      ...Object.entries(POLLUTANTS).map(([key, own]) => [
        `mean-${key}`,
        withUnit(mean(days, key), 1, own.unit),
        `mean ${own.name} over ${counted(valuesOf(days, key).length, "day")}`,
      ]),
      [
        "unhealthy-days",
        number(rated.filter((day) => day.aqi > 100).length),
        `of ${counted(rated.length, "day")} had an AQI over 100`,
      ],
    ),
    controls(pollutantSwitch()),
    cards(byDay(), byStation(), guidelines(), index(), coverage()),
  ];
}
