function economyPage() {
  const years = ofService(data.years).filter(
    (row) => row.trip_day_count || row.pm25_month_count || row.no2_month_count || row.o3_month_count,
  );
  const rows = chosen(data.trips).filter((row) => row.usd !== null);
  const citywide = state.borough === "all" ? "" : "Citywide, ";
  const euros = (value) => money("€", value, short);
  const dollars = (value) => money("$", value, short);

  /** Euros are unknown as soon as one day lacks a rate: a partial sum would pass for a fall. */
  function totals(own) {
    const [usd, paid] = [sum(own, "usd"), sum(own, "paid")];
    const eur = own.every((row) => row.eur !== null) ? sum(own, "eur") : null;
    return { usd, eur, usdPerTrip: ratio(usd, paid), eurPerTrip: ratio(eur, paid) };
  }

  const whole = totals(rows);
  const monthly = [...grouped(rows, "month")]
    .map(([month, own]) => ({ month, ...totals(own) }))
    .sort((a, b) => (a.month < b.month ? -1 : 1));
  const months = monthly.map((row) => row.month);

  function currencies(id, title, note, [usd, eur], show, yaxis) {
    const time = timeline(months, { wide: false });
    const text = (row) => `${money("$", row[usd], show)}, or ${money("€", row[eur], show)}`;
    return card({
      id,
      title,
      note: note + time.note,
      body: [
        legend(["US dollars", COLOURS.blue], ["Euros", COLOURS.orange]),
        plot(
          [time.line(monthly, usd, text, dotted(COLOURS.blue)), time.line(monthly, eur, text, dotted(COLOURS.orange))],
          time.layout({ yaxis }),
        ),
      ],
      sources: ["taxi", "rates"],
    });
  }

  function revenue() {
    const [best] = ranked(monthly, "usd");
    const note = "Revenue a month: all that was charged, net of reversals, converted at each day's rate.";
    return currencies(
      "revenue",
      `${monthName(best.month)} earned the most, ${dollars(best.usd)}`,
      note,
      ["usd", "eur"],
      short,
      { rangemode: "tozero" },
    );
  }

  function perTrip() {
    const [first, last] = [monthly[0], monthly.at(-1)];
    const growth = (field) => (first[field] && known(last[field]) ? 100 * (last[field] / first[field] - 1) : null);
    const [inDollars, inEuros] = [growth("usdPerTrip"), growth("eurPerTrip")];
    const title =
      monthly.length > 1 && known(inDollars)
        ? `Since ${monthName(first.month)}, revenue per trip ${moved(inDollars)} in dollars${known(inEuros) ? ` and ${moved(inEuros)} in euros` : ""}`
        : `A trip brought in ${money("$", last.usdPerTrip)}`;
    const note = "Each month's revenue over its trips, not a mean of means. Not adjusted for inflation.";
    return currencies("per-trip", title, note, ["usdPerTrip", "eurPerTrip"], (value) => number(value, 2), {
      rangemode: "tozero",
    });
  }

  function split() {
    const all = ofService(data.changes)
      .map((row) => ({ ...row, month: row.month_start.slice(0, 7) }))
      .filter(inDates);
    const byKind = grouped(all, "comparison");
    const shared = { id: "split", sources: ["taxi", "rates"], ignores: ["borough"] };
    if (!all.length)
      return card({
        ...shared,
        title: "No two months can be compared in euros",
        body: absent("It takes two whole months with rates, a month or a year apart."),
      });
    const kind = byKind.has(state.comparison) ? state.comparison : all[0].comparison;
    const own = byKind.get(kind);
    const last = own.at(-1);
    const time = timeline(distinct(own, "month"), { wide: false });
    const text = (row) =>
      `Change: ${euros(row.change_eur)}<br>From dollars earned: ${euros(row.from_dollars_eur)}<br>From the rate: ${euros(row.from_rate_eur)}`;
    const net = time.line(own, "change_eur", text, {
      mode: "markers",
      marker: { color: COLOURS.ink, size: own.length > 24 ? 4 : 7, symbol: "diamond" },
    });
    return card({
      ...shared,
      title: `${citywide}${monthName(last.month)} earned ${euros(Math.abs(last.change_eur))} ${last.change_eur < 0 ? "less" : "more"} than a ${kind} before; the exchange rate ${last.from_rate_eur < 0 ? "took away" : "added"} ${euros(Math.abs(last.from_rate_eur))}`,
      note: `Each month's change in revenue, in euros, from ${kind === "year" ? "the same month a year" : "the month"} before, in two parts that add up to it.${time.note}`,
      body: [
        byKind.size > 1 &&
          controls(
            switcher("comparison", [
              ["year", "On the year"],
              ["month", "On the month"],
            ]),
          ),
        legend(["Dollars earned", COLOURS.pale], ["Exchange rate", COLOURS.orange], ["Net", COLOURS.ink]),
        plot(
          [
            time.bars(own, "from_dollars_eur", text, COLOURS.pale, own.length < 3 ? 8 : 22),
            time.bars(own, "from_rate_eur", text, COLOURS.orange, own.length < 3 ? 8 : 22),
            net,
          ],
          time.layout({ barmode: "relative", yaxis: { zeroline: true, zerolinecolor: COLOURS.ink } }),
          250,
        ),
      ],
    });
  }

  function rate() {
    const days = data.days.filter((day) => day.rate !== null && months.includes(day.month));
    const shared = { id: "rate", sources: ["rates"], ignores: ["service", "borough"] };
    if (!days.length)
      return card({
        ...shared,
        title: "No exchange rates are loaded for these months",
        body: absent("So there are no figures in euros."),
      });
    const time = timeline(months, { wide: false });
    const order = ranked(days, "rate");
    return card({
      ...shared,
      title: `A euro cost between ${money("$", order.at(-1).rate)} and ${money("$", order[0].rate)}`,
      note: `US dollars for one euro. The dearer the euro, the less the same fares are worth in it. The axis does not start at zero.${time.note}`,
      body: plot(
        [time.line(days, "rate", (day) => `$${number(day.rate, 4)}`, stroke(COLOURS.orange, 1.6))],
        time.layout({ yaxis: { tickprefix: "$", tickformat: ".2f" } }),
        320,
      ),
    });
  }

  function sideBySide() {
    const shared = { id: "years", wide: true, sources: ["taxi", "air", "gdp"], ignores: ["dates", "borough"] };
    const panel = (label, field, monthsField, show, lacking) => {
      const own = years.filter((row) => row[field] !== null && (!monthsField || row[monthsField]));
      const covered = (row) => (monthsField ? row[monthsField] : 12);
      const trace = {
        type: "bar",
        x: own.map((row) => years.indexOf(row)),
        y: own.map((row) => row[field]),
        hovertext: own.map(
          (row) => `<b>${row.year}</b><br>${show(row[field])}, from ${counted(covered(row), "month")}`,
        ),
        hoverinfo: "text",
        width: 0.6,
        marker: { color: own.map((row) => (covered(row) === 12 ? COLOURS.blue : COLOURS.pale)) },
      };
      const xaxis = {
        range: [-0.5, years.length - 0.5],
        tickvals: [...years.keys()],
        ticktext: years.map((row) => String(row.year)),
      };
      return el("div", {}, el("h3", {}, label), own.length ? plot([trace], { xaxis }, 180) : absent(lacking));
    };
    const coverage = (count) => (count === 12 ? "whole year" : `${count} of 12 months`);
    const level = (text, count) => (count ? noted(text, coverage(count)) : NONE);
    const compared = (pct, count) => (known(pct) ? noted(change(pct), `on ${counted(count, "month")}`) : NONE);
    const line = (row) => [
      row.year,
      level(number(row.trips_per_day), row.trip_month_count),
      compared(row.trips_change_pct, row.compared_month_count),
      level(number(row.pm25_mean_ugm3, 1), row.pm25_month_count),
      compared(row.pm25_change_pct, row.pm25_compared_month_count),
      level(number(1000 * row.no2_mean_ppm, 1), row.no2_month_count),
      compared(row.no2_change_pct, row.no2_compared_month_count),
      dollars(row.us_gdp_usd),
      change(row.us_gdp_change_pct),
    ];
    const comparable = years.filter((row) => known(row.trips_change_pct));
    const latest = comparable.findLast((row) => known(row.us_gdp_change_pct)) ?? comparable.at(-1);
    const finding = ([what, pct, count]) =>
      `${what} ${moved(pct)}${count < 12 ? ` (on ${counted(count, "month")})` : ""}`;
    const findings =
      latest &&
      [
        ["trips", latest.trips_change_pct, latest.compared_month_count],
        ["PM2.5", latest.pm25_change_pct, latest.pm25_compared_month_count],
        ["US GDP", latest.us_gdp_change_pct, 12],
      ].filter(([, pct]) => known(pct));
    return card({
      ...shared,
      title: latest
        ? `${citywide ? "Citywide in" : "In"} ${latest.year}, ${listed(findings.map(finding))}`
        : "No year's trips can be compared with the year before",
      note:
        "A part year has its own season, so compare the changes: those of trips and air are between the same months of two years. " +
        "GDP is national, for whole years and in current dollars. A few years are too few to show a link between them.",
      body: [
        legend(["Whole year", COLOURS.blue], ["Part of a year", COLOURS.pale]),
        el(
          "div",
          { class: "panels" },
          panel("Trips a day", "trips_per_day", "trip_month_count", (value) => number(value), "No trips are loaded."),
          panel(
            "Mean PM2.5, µg/m³",
            "pm25_mean_ugm3",
            "pm25_month_count",
            (value) => number(value, 1),
            "No month of PM2.5 is loaded.",
          ),
          panel("US GDP, dollars", "us_gdp_usd", null, dollars, "US GDP is not loaded for these years."),
        ),
        table(
          ["Year", ">Trips a day", ">Change", ">PM2.5, µg/m³", ">Change", ">NO₂, ppb", ">Change", ">US GDP", ">Change"],
          years.map(line),
        ),
      ],
    });
  }

  const nothing =
    state.service === "fhv" ? heading("For-hire vehicles report no revenue") : emptyPage("revenue", data.trips.length);
  if (!rows.length) return [nothing, years.length > 0 && cards(sideBySide())];
  const unrated = distinct(
    rows.filter((row) => row.eur === null),
    "date",
  ).length;
  const unpaid =
    state.service === "all" && servicesInTotal().includes("fhv") ? " For-hire vehicles report no money." : "";
  return [
    heading(
      `Riders paid ${dollars(whole.usd)}, or ${money("$", whole.usdPerTrip)} a trip`,
      `${capital(subject())}: ${spanName(months)}.${unpaid}`,
    ),
    totalNotice(),
    unrated > 0 &&
      notice(
        `${counted(unrated, "day has", "days have")} no exchange rate, so sums that include them are not given in euros.`,
      ),
    tiles(
      ["revenue-usd", dollars(whole.usd), "revenue in dollars"],
      ["revenue-eur", euros(whole.eur), "revenue in euros"],
      ["per-trip-usd", money("$", whole.usdPerTrip), "a trip, in dollars"],
      ["per-trip-eur", money("€", whole.eurPerTrip), "a trip, in euros"],
    ),
    cards(revenue(), perTrip(), split(), rate(), years.length > 0 && sideBySide()),
  ];
}
