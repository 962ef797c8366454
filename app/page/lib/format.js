// Numbers, sizes, times and names as people read them.

const formatter = (options) => new Intl.NumberFormat("en", options).format;

export const count = formatter({ maximumFractionDigits: 0 });
export const compact = formatter({ notation: "compact", maximumSignificantDigits: 3 });
export const percent = formatter({ style: "percent", maximumFractionDigits: 1 });
export const rounded = formatter({ maximumSignificantDigits: 4 });

export function bytes(amount) {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, amount)) / 3));
  return `${Number((amount / 1000 ** power).toPrecision(3))} ${["bytes", "kB", "MB", "GB", "TB"][power]}`;
}

export function duration(seconds) {
  if (seconds < 90) return `${seconds < 10 ? seconds.toFixed(1) : count(seconds)} s`;
  return seconds < 5400 ? `${count(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export const date = (iso, timeStyle = "short") =>
  new Date(iso).toLocaleString("en", { dateStyle: "medium", timeStyle });

/** `min_count` as "Min count". */
export const label = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
