// Numbers, dates and names as the reader sees them.

const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");
const SERVICES = {
  yellow: "Yellow taxis",
  green: "Green taxis",
  fhv: "For-hire vehicles",
  fhvhv: "High-volume for-hire",
};
const POLLUTANTS = {
  pm25: { name: "PM2.5", unit: "µg/m³" },
  no2: { name: "NO₂", unit: "ppb" },
  o3: { name: "ozone", unit: "ppb" },
};
const NONE = "–";

const known = (value) => Number.isFinite(value);
const formats = [0, 1, 2, 3, 4].map(
  (places) => new Intl.NumberFormat("en-US", { minimumFractionDigits: places, maximumFractionDigits: places }),
);

function number(value, places = 0) {
  if (!known(value)) return NONE;
  const digits = formats[places].format(Math.abs(value));
  return (value < 0 && /[1-9]/.test(digits) ? "−" : "") + digits;
}

const signed = (value, places) => (value > 0 && /[1-9]/.test(number(value, places)) ? "+" : "") + number(value, places);
const withUnit = (value, places, unit) => (known(value) ? `${number(value, places)}\u00a0${unit}` : NONE);
const percent = (value, places = 0) => (known(value) ? `${number(value, places)}%` : NONE);
const change = (value) => (known(value) ? `${signed(value, 1)}%` : NONE);
const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;

function short(value) {
  const scale = [
    [1e12, " trillion"],
    [1e9, " billion"],
    [1e6, " million"],
  ].find(([size]) => Math.abs(value) >= size);
  return scale ? number(value / scale[0], 2) + scale[1] : number(value);
}

function money(symbol, value, digits = (amount) => number(amount, 2)) {
  return known(value) ? `${value < 0 ? "−" : ""}${symbol}${digits(Math.abs(value))}` : NONE;
}

const moved = (pct) =>
  Math.abs(pct) < 0.05 ? "held level" : `${pct > 0 ? "rose" : "fell"} ${percent(Math.abs(pct), 1)}`;
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const listed = (items) => new Intl.ListFormat("en-GB").format(items);

const monthName = (month) => `${MONTHS[month.slice(5, 7) - 1]} ${month.slice(0, 4)}`;
const shortMonth = (month) => `${MONTHS[month.slice(5, 7) - 1].slice(0, 3)} ${month.slice(0, 4)}`;
const dayName = (date) => `${Number(date.slice(8, 10))} ${monthName(date)}`;
const instantName = (utc) => `${dayName(utc)}, ${utc.slice(11, 16)} UTC`;
const hourName = (hour) => `${String(hour).padStart(2, "0")}:00`;
const weekdayOf = (date) => (new Date(date).getUTCDay() + 6) % 7;
const monthNumber = (month) => month.slice(0, 4) * 12 + Number(month.slice(5, 7));
const daysIn = (month) => new Date(Date.UTC(month.slice(0, 4), month.slice(5, 7), 0)).getUTCDate();

/** Sorted months as runs of consecutive ones. */
function runsOf(months) {
  const runs = [];
  months.forEach((month, place) => {
    if (place && monthNumber(month) === monthNumber(months[place - 1]) + 1) runs.at(-1).push(month);
    else runs.push([month]);
  });
  return runs;
}

function spanName(months) {
  const runs = runsOf(months);
  if (runs.length > 3) return `${months.length} months between ${monthName(months[0])} and ${monthName(months.at(-1))}`;
  const start = ([first, ...rest]) =>
    rest.at(-1).startsWith(first.slice(0, 4)) ? monthName(first).slice(0, -5) : monthName(first);
  return runs.map((run) => (run.length > 1 ? `${start(run)} to ` : "") + monthName(run.at(-1))).join(", and ");
}

/** Plotly reads some tags in its labels. Text from data goes through this first. */
const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const clipped = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
