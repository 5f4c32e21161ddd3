function qualityPage() {
  const { tables, checks_passed: passed, checks_failed: failed, freshness } = about.quality;
  const [received, kept] = [sum(tables, "rows_received"), sum(tables, "rows_kept")];
  const errors = failed.filter((check) => check.severity === "error").length;
  const stale = freshness.filter((asset) => !asset.is_fresh);
  const unbalanced = tables.filter((row) => !row.balances).map((row) => row.table);
  const words = (name) => name.replaceAll("_", " ");

  const ledger = () =>
    card({
      id: "ledger",
      wide: true,
      title: unbalanced.length
        ? `The rows of ${listed(unbalanced)} do not add up`
        : "Every row received was kept, rejected or a duplicate",
      note: "The source tables that this release was built from.",
      body: table(
        ["Table", ">Received", ">Kept", ">Rejected", ">Duplicate", ">Newest date"],
        tables.map((row) => [
          noted(row.table, row.rows_received ? row.months > 0 && counted(row.months, "month") : "not loaded"),
          ...["received", "kept", "rejected", "duplicate"].map((count) => number(row[`rows_${count}`])),
          row.newest_date ?? NONE,
        ]),
      ),
    });

  function coverage() {
    const months = distinct(data.days, "month");
    if (!months.length) return null;
    const services = grouped(
      data.series.filter((row) => row.service !== "all"),
      "service",
    );
    const rows = [
      ...[...services].map(([service, days]) => ({ label: SERVICES[service], days })),
      ...(services.size ? [] : [{ label: "Trips", days: [] }]),
      { label: "Air quality", days: data.days.filter((day) => day.air_hours >= 18) },
      { label: "Weather", days: data.days.filter((day) => day.weather_hours >= 18) },
      { label: "Exchange rate", days: data.days.filter((day) => day.rate !== null) },
    ];
    const whole = [
      ...grouped(
        rows.flatMap((row) => row.days),
        "date",
      ).values(),
    ].filter((own) => own.length === rows.length);
    return card({
      id: "coverage",
      wide: true,
      title: `${number(whole.length)} of ${counted(data.days.length, "day")} have every source`,
      note: `Days with data in each month; air and weather need 18 hours.${timeline(months).note}`,
      body: coverageGrid(rows, months, true),
    });
  }

  function checks() {
    const kinds = [...grouped(failed, (check) => `${check.severity} ${check.asset} ${check.name}`)]
      .sort()
      .map(([, own]) => own);
    const line = (own) => {
      const months = distinct(own, "partition").filter((partition) => /^\d{4}-\d\d$/.test(partition));
      const last = own.find((check) => check.partition === months.at(-1)) ?? own[0];
      const where = `${last.asset}${months.length ? `, ${spanName(months)}` : ""}`;
      return [
        el(
          "span",
          { class: last.severity === "error" ? "mark" : undefined },
          last.severity === "error" ? "Error" : "Warning",
        ),
        noted(
          `${months.length > 1 ? `In ${monthName(last.partition)}: ` : ""}${clipped(last.detail, 400)}`,
          `${last.name} on ${where}`,
        ),
      ];
    };
    return card({
      id: "checks",
      wide: true,
      title: failed.length ? `${counted(kinds.length, "check needs", "checks need")} a look` : "Every check passes",
      note: "As they stood when the report was written. Data that fails an error check is not published; a warning stops nothing.",
      body: failed.length > 0 && table(["Level", "What it found"], kinds.map(line)),
    });
  }

  function reasons() {
    const all = tables.flatMap((row) =>
      Object.entries(row.reasons).map(([reason, value]) => ({
        value,
        reason,
        label: `${row.table}: ${words(reason)}`,
        text: number(value),
      })),
    );
    const top = ranked(all, "value").slice(0, 8);
    return card({
      id: "reasons",
      title: top.length
        ? `The commonest reason to set a row aside is “${words(top[0].reason)}”`
        : "No row was set aside",
      note: "Rejected and duplicate rows. Each is in audit.quarantine, with its file and row number.",
      body: ranking(top),
    });
  }

  function againstTlc() {
    if (!data.tlc.length) return card({ id: "tlc", title: "There are no TLC totals to compare the trips with" });
    const time = timeline(distinct(data.tlc, "month"), { wide: false });
    const services = [...grouped(data.tlc, "service")];
    const reach = Math.abs(ranked(data.tlc, (row) => Math.abs(row.difference))[0].difference);
    const trace = ([service, own]) =>
      time.line(
        own,
        "difference",
        (row) => `${SERVICES[service]}: ${signed(row.difference, 2)}%`,
        dotted(SERVICE_COLOURS[service]),
      );
    const range = [-1.2, 1.2].map((side) => side * Math.max(1, reach));
    return card({
      id: "tlc",
      title: `Trips are within ${percent(Math.ceil(reach * 10) / 10, 1)} of the TLC's own monthly totals`,
      note: `Trips a day here, against those in the TLC's monthly report.${time.note}`,
      body: [
        legend(...services.map(([service]) => [SERVICES[service], SERVICE_COLOURS[service]])),
        plot(
          services.map(trace),
          time.layout({ yaxis: { ticksuffix: "%", range, zeroline: true, zerolinecolor: COLOURS.grey } }),
          230,
        ),
      ],
      sources: ["taxi"],
    });
  }

  function ages() {
    const list = (assets) =>
      table(
        ["Asset", ">Days since its last run", ">Days allowed"],
        assets.map((asset) => [asset.asset, number(asset.age_days, 1), number(asset.allowed_days, 1)]),
      );
    return card({
      id: "freshness",
      wide: true,
      title: stale.length
        ? `${counted(stale.length, "asset has", "assets have")} not run for too long`
        : freshness.length
          ? "Every asset has run recently"
          : "No runs are recorded",
      note: "A recent run can load old data: the newest dates above show how far each source reaches.",
      body: [
        stale.length > 0 && list(stale),
        freshness.length > 0 &&
          el("details", {}, el("summary", {}, `All ${counted(freshness.length, "asset")}`), list(freshness)),
      ],
    });
  }

  const share = Math.floor((1e4 * kept) / received) / 100;
  return [
    heading(
      received ? `${percent(share, 2)} of the rows received were kept` : "No rows have been received",
      `Release ${about.release}, published ${instantName(about.published_at)}. Checks and ages are those of ${instantName(about.written_at)}. The filters do not apply here.`,
    ),
    about.rolled_back && notice("Gold is rolled back to this release. The checks may be of newer data."),
    tiles(
      ["rows-received", number(received), "rows received"],
      ["rows-aside", number(received - kept), "rejected or duplicate"],
      [
        "checks-passed",
        number(passed),
        `results pass; ${number(failed.length - errors)} warn and ${number(errors)} fail`,
      ],
      ["assets-fresh", `${freshness.length - stale.length} of ${freshness.length}`, "assets are fresh"],
    ),
    cards(coverage(), ledger(), checks(), reasons(), againstTlc(), ages()),
  ];
}
