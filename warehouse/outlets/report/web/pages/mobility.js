function mobilityPage() {
  const days = tripDays();
  const rows = days.flatMap((day) => day.rows);
  const trips = sum(rows, "trips");
  if (!trips) return [emptyPage("trip data", data.trips.length), totalNotice()];
  const months = distinct(days, "month");
  const fare = (own) => ratio(sum(own, "fares"), sum(own, "fared"));

  // With fewer, one holiday or one storm would decide the headline.
  const hasWeeks = WEEKDAYS.every((_, weekday) => days.filter((day) => weekdayOf(day.date) === weekday).length >= 4);
  const typical = (own) => ranked(own, "trips")[Math.floor(own.length / 2)].trips;

  function byDay() {
    const time = timeline(months);
    const weekly = days.map((day, place) => {
      const week = days.slice(Math.max(0, place - 3), place + 4);
      const isWhole = week.length === 7 && Date.parse(week[6].date) - Date.parse(week[0].date) === 6 * 864e5;
      return { ...day, week: isWhole ? mean(week, "trips") : null };
    });
    const order = ranked([...grouped(days, (day) => weekdayOf(day.date))], ([, own]) => typical(own));
    const [[most, busy], [least, quiet]] = [order[0], order.at(-1)];
    const lead = ratio(typical(busy), typical(quiet));
    const [peak] = ranked(days, "trips");
    const text = (day) => `${WEEKDAYS[weekdayOf(day.date)]}: ${counted(day.trips, "trip")}`;
    return card({
      id: "trips-by-day",
      title: hasWeeks
        ? `${WEEKDAYS[most]}s are busiest${lead > 1 ? `, with typically ${percent(100 * (lead - 1))} more trips than ${WEEKDAYS[least]}s` : ""}`
        : "There are too few days to compare weekdays",
      note: `Trips a day. The highest was ${number(peak.trips)}, on ${dayName(peak.date)}.${time.note}`,
      body: [
        legend(["Each day", COLOURS.pale], ["Mean of seven days", COLOURS.blue]),
        plot(
          [
            time.line(days, "trips", text, stroke(COLOURS.pale, 1)),
            time.line(weekly, "week", text, { ...stroke(COLOURS.blue), hoverinfo: "skip" }),
          ],
          time.layout({ yaxis: { rangemode: "tozero" } }),
        ),
      ],
      sources: ["taxi"],
      wide: true,
    });
  }

  function byHour() {
    const dayCounts = grouped(days, (day) => weekdayOf(day.date));
    const byWeekday = grouped(chosen(data.hours), "weekday");
    const hours = [...Array(24).keys()];
    const z = WEEKDAYS.map((_, weekday) =>
      hours.map((hour) =>
        ratio(sum(byWeekday.get(weekday) ?? [], (row) => row.trips[hour]) ?? 0, dayCounts.get(weekday)?.length),
      ),
    );
    const [peak] = ranked(
      z.flatMap((row, weekday) => row.map((value, hour) => ({ weekday, hour, value }))),
      "value",
    );
    const text = z.map((row, weekday) =>
      row.map((value, hour) => `<b>${WEEKDAYS[weekday]}, ${hourName(hour)}</b><br>${number(value, 1)} trips`),
    );
    const y = WEEKDAYS.map((name) => name.slice(0, 3));
    return card({
      id: "trips-by-hour",
      title: hasWeeks
        ? `Demand peaks on ${WEEKDAYS[peak.weekday]}s at ${hourName(peak.hour)}`
        : "There are too few days to say when demand peaks",
      note: `Mean trips starting in each hour, New York time, over ${counted(days.length, "day")}.`,
      body: plot(
        [
          {
            type: "heatmap",
            x: hours,
            y,
            z,
            text,
            hoverinfo: "text",
            colorscale: BLUES,
            zmin: 0,
            xgap: 1,
            ygap: 1,
            colorbar: colourBar(),
          },
        ],
        { xaxis: { ...HOUR_AXIS, showline: false }, yaxis: { autorange: "reversed", showgrid: false } },
        300,
      ),
      sources: ["taxi"],
    });
  }

  function yearOnYear() {
    const monthly = [...grouped(days, "month")].map(([month, own]) => ({
      month,
      days: own.length,
      daily: mean(own, "trips"),
    }));
    // The same rule as gold.stat_years, here so that every filter applies.
    const covered = indexed(
      monthly.filter((row) => row.days * 4 >= 3 * daysIn(row.month)),
      "month",
    );
    const before = (row) => covered.get(`${row.month.slice(0, 4) - 1}${row.month.slice(4)}`);
    const paired = [...covered.values()].filter(before);
    const year = paired.at(-1)?.month.slice(0, 4);
    const pairs = paired.filter((row) => row.month.startsWith(year));
    const growth = ratio(
      sum(pairs, (row) => row.daily * row.days),
      sum(pairs, (row) => before(row).daily * row.days),
    );
    const years = [...grouped(monthly, (row) => row.month.slice(0, 4))].slice(-6);
    const shades = ["#c9cdd3", "#8f98a3", "#7a5aa6", "#2f8f5b", COLOURS.orange, COLOURS.blue].slice(-years.length);
    const traces = years.map(([name, own], place) => {
      const y = MONTHS.map((_, month) => own.find((row) => row.month.slice(5) - 1 === month)?.daily ?? null);
      return {
        x: [...MONTHS.keys()],
        y,
        text: y.map((value, month) => `<b>${MONTHS[month]} ${name}</b><br>${number(value)} trips a day`),
        hoverinfo: "text",
        ...dotted(shades[place]),
      };
    });
    const scope =
      pairs.length === 1 ? MONTHS[pairs[0].month.slice(5) - 1] : `the ${pairs.length} months loaded in both`;
    return card({
      id: "year-on-year",
      title: known(growth)
        ? `Trips ${moved(100 * (growth - 1))} from ${year - 1} to ${year}${pairs.length < 12 ? `, comparing ${scope}` : ""}`
        : "No month can be compared with the same month a year before",
      note: `Mean trips a day, by month${distinct(monthly, (row) => row.month.slice(0, 4)).length > 6 ? ", in the last six years" : ""}.`,
      body: [
        legend(...years.map(([name], place) => [name, shades[place]])),
        plot(traces, {
          xaxis: {
            tickvals: [...MONTHS.keys()],
            ticktext: MONTHS.map((name) => name.slice(0, isNarrow() ? 1 : 3)),
            range: [-0.4, 11.4],
          },
          yaxis: { rangemode: "tozero" },
        }),
      ],
      sources: ["taxi"],
    });
  }

  function map() {
    const pickups = grouped(
      chosen(data.pickups, (row) => zoneOf(row.zone).borough),
      "zone",
    );
    const zones = ranked(
      [...pickups].map(([id, own]) => ({ id, trips: sum(own, "trips") })),
      "trips",
    ).filter((zone) => zone.trips);
    const placed = zones.filter((zone) => zone.id < 264);
    const share = (count) => percent((100 * count) / trips, 1);
    let reached = 0;
    const half = placed.findIndex((zone) => (reached += zone.trips) * 2 >= trips) + 1;
    const values = new Map(
      placed.map((zone) => [
        zone.id,
        { value: Math.log10(zone.trips), text: `${counted(zone.trips, "trip")}, ${share(zone.trips)}` },
      ]),
    );
    const powers = [...Array(9).keys()];
    const colorbar = colourBar({
      tickvals: powers,
      ticktext: ["1", "10", "100", "1k", "10k", "100k", "1M", "10M", "100M"],
    });
    const leader = placed.length ? ` ${zoneName(placed[0].id)} leads, with ${share(placed[0].trips)}.` : "";
    return card({
      id: "zone-map",
      title: half
        ? `Half of all trips start in ${half === 1 ? "one" : half} of the ${counted(placed.length, "zone")} in use`
        : "Most of these trips have no known zone",
      note: `Pickups by taxi zone, on a logarithmic scale.${leader} Of all trips, ${share(trips - (sum(placed, "trips") ?? 0))} have no known zone.`,
      body: zoneMap(values, "No trips", { colorscale: BLUES, colorbar }),
      sources: ["taxi"],
    });
  }

  function flows() {
    const origin = (route) => Math.floor(route / 1000);
    const own = grouped(
      chosen(data.routes, (row) => zoneOf(origin(row.route)).borough),
      "route",
    );
    const top = ranked(
      [...own].map(([route, months]) => ({ route, value: sum(months, "trips") })),
      "value",
    ).slice(0, 10);
    const name = ({ route }, to) =>
      origin(route) === route % 1000
        ? `within ${zoneName(route % 1000)}`
        : `${zoneName(origin(route))} ${to} ${zoneName(route % 1000)}`;
    return card({
      id: "flows",
      title: top.length ? `The busiest route is ${name(top[0], "to")}` : "No route is known for these trips",
      note: "Trips between known zones. Ranked among the routes that were in a top ten for some year or month; the counts are exact.",
      body: ranking(top.map((route) => ({ ...route, label: capital(name(route, "→")), text: number(route.value) }))),
      sources: ["taxi"],
    });
  }

  function fares() {
    const shared = { id: "fares", sources: ["taxi"], wide: true };
    if (!known(fare(rows)))
      return card({
        ...shared,
        title: "These trips report no fares",
        body: absent("For-hire vehicles do not report money to the TLC."),
      });
    const time = timeline(months);
    const monthly = (own) =>
      [...grouped(own, "month")]
        .map(([month, part]) => ({ month, fare: fare(part), tip: ratio(sum(part, "tips"), sum(part, "tipped")) }))
        .filter((row) => known(row.fare));
    const services = [...grouped(rows, "service")].filter(([, own]) => known(fare(own)));
    const text = (service) => (row) => `${SERVICES[service]}: ${money("$", row.fare)} fare, ${money("$", row.tip)} tip`;
    const all = monthly(rows);
    const [first, last] = [all[0], all.at(-1)];
    return card({
      ...shared,
      title:
        all.length > 1
          ? `The average fare was ${money("$", last.fare)} in ${monthName(last.month)}, against ${money("$", first.fare)} in ${monthName(first.month)}`
          : `The average fare was ${money("$", last.fare)}`,
      note: `US dollars a trip before tips, tolls and surcharges: all plausible fares over the trips that paid them. Not adjusted for inflation.${time.note}`,
      body: [
        legend(...services.map(([service]) => [SERVICES[service], SERVICE_COLOURS[service]])),
        plot(
          services.map(([service, own]) =>
            time.line(monthly(own), "fare", text(service), dotted(SERVICE_COLOURS[service])),
          ),
          time.layout({ yaxis: { tickprefix: "$", rangemode: "tozero" } }),
          240,
        ),
      ],
    });
  }

  const boroughs = ranked([...grouped(rows, "borough")], ([, own]) => sum(own, "trips"));
  const [leader, led] = boroughs[0];
  const where =
    boroughs.length > 1 && leader !== "Unknown"
      ? `, ${percent((100 * sum(led, "trips")) / trips)} of them from ${leader}`
      : "";
  return [
    heading(`${short(trips)} trips${where}`, `${capital(subject())}: ${spanName(months)}.`),
    totalNotice(),
    tiles(
      ["trips", number(trips), `trips in ${counted(days.length, "day")}`],
      ["trips-per-day", number(trips / days.length), "trips a day"],
      ["fare", money("$", fare(rows)), "average fare"],
      ["tip", money("$", ratio(sum(rows, "tips"), sum(rows, "tipped"))), "average tip, cash not counted"],
    ),
    cards(byDay(), byHour(), yearOnYear(), map(), flows(), fares()),
  ];
}
