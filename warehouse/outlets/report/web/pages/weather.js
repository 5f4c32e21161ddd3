function weatherPage() {
  const loaded = data.days.filter((day) => day.weather_hours || day.rain !== null);
  // A few hours are not a day: their highs, lows and means would be wrong.
  const days = loaded.filter((day) => inDates(day) && (day.weather_hours >= 18 || day.rain !== null));
  if (!days.length) return emptyPage("weather data", loaded.length);
  const months = distinct(days, "month");
  const [time, half] = [timeline(months), timeline(months, { wide: false })];
  const shared = { sources: ["weather"], ignores: ["service", "borough"] };
  const degrees = (value) => withUnit(value, 1, "°C");
  const moreOrFewer = (pct) => `${percent(Math.abs(pct), 1)} ${pct > 0 ? "more" : "fewer"} trips`;
  const wet = days.filter((day) => day.rain >= 1);
  const effects = ofService(data.rain);
  const effectOf = (grain, intensity) => effects.find((row) => row.grain === grain && row.intensity === intensity);
  const hourly = effectOf("hour", "any");

  function temperature() {
    const [hottest] = ranked(days, "high");
    if (!hottest) return card({ ...shared, id: "temperature", wide: true, title: "No temperatures are loaded" });
    const coldest = ranked(days, "low").at(-1);
    const text = (day) => `${degrees(day.low)} to ${degrees(day.high)}, mean ${degrees(day.temperature)}`;
    const ranges = {
      ...time.bars(days, (day) => day.high - day.low, text, "#f0c3a0"),
      base: days.map((day) => day.low),
    };
    return card({
      ...shared,
      id: "temperature",
      wide: true,
      title: `Temperatures ran from ${degrees(coldest.low)} on ${dayName(coldest.date)} to ${degrees(hottest.high)} on ${dayName(hottest.date)}`,
      note: `Each day's range and mean of hourly values, in °C.${time.note}`,
      body: plot(
        [ranges, time.line(days, "temperature", text, stroke(COLOURS.orange, 1.3))],
        time.layout({ yaxis: { ticksuffix: "°" } }),
      ),
    });
  }

  function precipitation() {
    const [wettest] = ranked(days, "rain");
    if (!wettest) return card({ ...shared, id: "precipitation", title: "No day has precipitation for all its hours" });
    const unknown = days.length - valuesOf(days, "rain").length;
    const isLong = days.length > 600;
    const rows = isLong ? [...grouped(days, "month")].map(([month, own]) => ({ month, rain: sum(own, "rain") })) : days;
    return card({
      ...shared,
      id: "precipitation",
      title: wettest.rain
        ? `The wettest day, ${dayName(wettest.date)}, brought ${withUnit(wettest.rain, 0, "mm")}`
        : "No rain or snow fell",
      note: `Rain and melted snow, in mm a ${isLong ? "month" : "day"}.${unknown ? ` It is not known for ${counted(unknown, "day")}, left blank.` : ""}${half.note}`,
      body: plot([half.bars(rows, "rain", (row) => withUnit(row.rain, 1, "mm"), COLOURS.blue)], half.layout(), 300),
    });
  }

  function windAndHumidity() {
    const [windiest] = ranked(days, "wind");
    const humidity = mean(days, "humidity");
    const panel = (field, label, unit, colour) => [
      el("h3", {}, label),
      valuesOf(days, field).length
        ? plot(
            [half.line(days, field, (day) => withUnit(day[field], 0, unit), stroke(colour, 1))],
            half.layout({ yaxis: { rangemode: "tozero" } }),
            135,
          )
        : absent("The loaded files do not have it."),
    ];
    const findings = [
      windiest && `wind reached ${withUnit(windiest.wind, 0, "km/h")}`,
      known(humidity) && `humidity averaged ${percent(humidity)}`,
    ].filter(Boolean);
    return card({
      ...shared,
      id: "wind",
      title: findings.length ? capital(listed(findings)) : "Neither wind nor humidity is loaded",
      body: [
        panel("wind", "Highest hourly wind, km/h", "km/h", "#59636f"),
        panel("humidity", "Mean relative humidity, %", "%", "#2f8f8b"),
      ],
    });
  }

  function rainEffect() {
    const item = (grain, intensity) => {
      const row = effectOf(grain, intensity);
      const estimate = (kind) =>
        hasVerdict(row) && {
          value: row[`${kind}_effect_pct`],
          low: row[`${kind}_low_pct`],
          high: row[`${kind}_high_pct`],
        };
      return {
        label: `${capital(grain)}s of ${row.wet_from_mm} mm+`,
        raw: estimate("raw"),
        controlled: estimate("controlled"),
        verdict:
          { positive: "more trips", negative: "fewer trips", "no clear link": "no clear effect" }[row.verdict] ??
          row.verdict,
        sample: `${number(row.wet_count)} wet, ${number(row.dry_count)} dry`,
      };
    };
    const items = ["hour", "day"].flatMap((grain) => [item(grain, "any"), item(grain, "heavy")]);
    const [byHour, , byDay] = items;
    const finding = ({ controlled }, grain) => {
      if (!controlled) return `wet ${grain}s are too few to tell`;
      return `wet ${grain}s ${isClear(effectOf(grain, "any")) ? `have ${moreOrFewer(controlled.value)}` : "show no clear change"}`;
    };
    return card({
      id: "rain-effect",
      wide: true,
      title: byHour.controlled
        ? `Like for like, ${finding(byHour, "hour")} and ${finding(byDay, "day")}`
        : "There is too little data to measure what rain does",
      note:
        `Trips of ${serviceName()} in wet against dry periods, with 95% intervals. Raw compares all of them; controlled compares the same month, ` +
        "weekday and hour, without holidays. An interval that crosses zero shows no clear effect. It takes 8 weeks and 10 wet days.",
      body: el(
        "div",
        { class: "panels" },
        el("div", {}, forest(items, change, { ticksuffix: "%" })),
        estimateTable(items, change),
      ),
      sources: ["taxi", "weather"],
      ignores: ["dates", "borough"],
    });
  }

  function wetAndDry() {
    const rows = ofService(data.wet_hours).filter(inDates);
    const common = { id: "wet-hours", wide: true, sources: ["taxi", "weather"], ignores: ["borough"] };
    const profile = (isWet) => {
      const byHour = grouped(
        rows.filter((row) => row.wet === isWet),
        "hour",
      );
      return [...Array(24).keys()].map((hour) => {
        const own = byHour.get(hour) ?? [];
        const hours = sum(own, "hours");
        return { hour, hours, trips: hours >= 5 ? sum(own, "trips") / hours : null };
      });
    };
    const [wetHours, dryHours] = [profile(true), profile(false)];
    const both = wetHours.filter((row) => known(row.trips) && known(dryHours[row.hour].trips));
    if (!both.length)
      return card({
        ...common,
        title: "Too few wet hours have trips to compare",
        body: absent("Each hour of the day needs five wet and five dry working days."),
      });
    const trace = (own, kind, colour) => ({
      x: own.map((row) => row.hour),
      y: own.map((row) => row.trips),
      text: own.map(
        (row) =>
          `<b>${hourName(row.hour)}, ${kind}</b><br>${number(row.trips, 1)} trips, over ${counted(row.hours, "day")}`,
      ),
      hoverinfo: "text",
      ...dotted(colour),
    });
    return card({
      ...common,
      title: `Wet hours were busier than dry ones at ${both.filter((row) => row.trips > dryHours[row.hour].trips).length} of ${counted(both.length, "time")} of day`,
      note: "Mean trips an hour on working days, where there are at least five such hours. These are raw means: the season is not allowed for.",
      body: [
        legend(["Wet: 0.1 mm or more", COLOURS.blue], ["Dry", COLOURS.orange]),
        plot(
          [trace(dryHours, "dry", COLOURS.orange), trace(wetHours, "wet", COLOURS.blue)],
          { xaxis: HOUR_AXIS, yaxis: { rangemode: "tozero" } },
          260,
        ),
      ],
    });
  }

  let title = `Rain or snow fell on ${number(wet.length)} of ${counted(valuesOf(days, "rain").length, "day")}`;
  if (hasVerdict(hourly)) {
    title = isClear(hourly)
      ? `A wet hour has ${moreOrFewer(hourly.controlled_effect_pct)} than a dry one`
      : "Rain makes no clear difference to demand";
  }
  const basis = hasVerdict(hourly)
    ? `That is for ${serviceName()} in the whole city, over all ${number(hourly.wet_count + hourly.dry_count)} hours with both trips and weather. `
    : "";
  const rainDays = counted(valuesOf(days, "rain").length, "day");
  const forecasts = days.filter((day) => day.forecast_hours).length;
  return [
    heading(title, `${basis}The weather shown is of ${spanName(months)}.`),
    forecasts > 0 &&
      notice(`${counted(forecasts, "day holds", "days hold")} forecasts that observations have not yet replaced.`),
    tiles(
      [
        "mean-temperature",
        degrees(mean(days, "temperature")),
        `mean over ${counted(valuesOf(days, "temperature").length, "day")}`,
      ],
      ["total-rain", withUnit(sum(days, "rain"), 0, "mm"), `of rain and melted snow, over ${rainDays}`],
      ["wet-days", number(wet.length), `of ${rainDays} had 1 mm or more`],
      ["rain-lift", change(hourly?.controlled_effect_pct), "trips in a wet hour, controlled; all dates"],
    ),
    cards(
      effects.length
        ? [rainEffect(), wetAndDry()]
        : card({ id: "rain-effect", wide: true, title: "No trips are loaded to set against the weather" }),
      temperature(),
      precipitation(),
      windAndHumidity(),
    ),
  ];
}
