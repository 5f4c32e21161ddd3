// A time axis of the loaded months alone. Years without data would otherwise squeeze the data into slivers.

function timeline(months, { wide = true } = {}) {
  const runs = runsOf(months);
  const gap = Math.max(6, months.length * 0.7);
  const starts = new Map();
  const bands = [];
  let end = 0;
  for (const run of runs) {
    if (end) {
      bands.push([end + gap * 0.1, end + gap * 0.9]);
      end += gap;
    }
    for (const month of run) {
      starts.set(month, end);
      end += daysIn(month);
    }
  }
  const day = (date) => starts.get(date.slice(0, 7)) + Number(date.slice(8)) - 0.5;
  const month = (name) => starts.get(name) + daysIn(name) / 2;

  // The first month of each run is labelled first, then Januaries, then whatever has room.
  const room = end / (isNarrow() ? 6 : wide ? 22 : 11);
  const step = [1, 2, 3, 6, 12].find((size) => size * 30 >= room) ?? 12;
  const labelled = [];
  const wanted = [
    ...runs.map((run) => run[0]),
    ...months.filter((name) => name.endsWith("-01")),
    ...months.filter((name) => (name.slice(5) - 1) % step === 0),
  ];
  for (const name of wanted) {
    if (labelled.every((other) => Math.abs(month(other) - month(name)) >= room * 0.9)) labelled.push(name);
  }
  labelled.sort();
  const label = (name, place) => {
    const [word, year] = shortMonth(name).split(" ");
    return place && labelled[place - 1].startsWith(year) ? word : `${word}<br>${year}`;
  };

  /** A line that breaks wherever a step is missing, instead of inventing what lay between. */
  function line(rows, field, text, style) {
    const pick = picker(field);
    const trace = { x: [], y: [], text: [], mode: "lines", hoverinfo: "text", ...style };
    const stepOf = (row) => (row.date ? Date.parse(row.date) / 864e5 : monthNumber(row.month));
    let last;
    for (const row of rows) {
      if (last !== undefined && stepOf(row) !== last + 1)
        [trace.x, trace.y, trace.text].forEach((list) => list.push(null));
      last = stepOf(row);
      trace.x.push(row.date ? day(row.date) : month(row.month));
      trace.y.push(pick(row));
      trace.text.push(hover(row, text));
    }
    return trace;
  }

  const hover = (row, text) => `<b>${row.date ? dayName(row.date) : monthName(row.month)}</b><br>${text(row)}`;

  function bars(rows, field, text, colour, width = rows[0]?.date ? 1 : 24) {
    const x = rows.map((row) => (row.date ? day(row.date) : month(row.month)));
    const hovertext = rows.map((row) => hover(row, text));
    return {
      type: "bar",
      x,
      y: rows.map(picker(field)),
      hovertext,
      hoverinfo: "text",
      width,
      marker: { color: colour, line: { width: 0 } },
    };
  }

  return {
    line,
    bars,
    month,
    note: bands.length ? " Grey bands stand for months without data." : "",
    layout: (more = {}) => ({
      ...more,
      xaxis: { range: [0, end], tickvals: labelled.map(month), ticktext: labelled.map(label), tickangle: 0 },
      shapes: [
        ...bands.map(([x0, x1]) => ({
          type: "rect",
          x0,
          x1,
          y0: 0,
          y1: 1,
          yref: "paper",
          fillcolor: "#eceef0",
          line: { width: 0 },
        })),
        ...(more.shapes ?? []),
      ],
    }),
  };
}
