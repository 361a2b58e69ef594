export const VERDICTS = ["ham", "unsure", "spam"];

export const number = (value) => value.toLocaleString();
export const short = (value) => value.toLocaleString(undefined, { notation: "compact" });
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const signed = (value, digits = 1) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(digits)}`;
export const total = (counts) => VERDICTS.reduce((sum, verdict) => sum + counts[verdict], 0);

// Two significant digits, or as many more as tell it from 100%. Only 0 and 1 read as 0% and 100%.
export function percent(share) {
  const FINEST = 1e-6;
  if (share > 0 && share < FINEST) return `<${percent(FINEST)}`;
  if (share < 1 && share > 1 - FINEST) return `>${percent(1 - FINEST)}`;
  const digits = share < 1 ? Math.max(2, Math.ceil(-Math.log10(1 - share))) : 3;
  return share.toLocaleString(undefined, { style: "percent", maximumSignificantDigits: digits });
}

export const day = (date) => date.toLocaleDateString(undefined, { month: "short", day: "numeric" });
export const clock = (date) =>
  date.toLocaleTimeString(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

export function moment(iso) {
  const date = new Date(iso);
  return date.toDateString() === new Date().toDateString() ? clock(date) : `${day(date)}, ${clock(date)}`;
}

export function size(bytes) {
  const megabytes = bytes / 2 ** 20;
  const [amount, unit] = megabytes < 1024 ? [megabytes, "MB"] : [megabytes / 1024, "GB"];
  return `${amount.toLocaleString(undefined, { maximumFractionDigits: 1 })} ${unit}`;
}
