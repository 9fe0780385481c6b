import { formatDate } from "../../lib/desk.js";

const NONE = "–";
const shown = (format) => (value) => (value == null || Number.isNaN(value) ? NONE : format(value));
const rounded = (value, maximumSignificantDigits = 2) => value.toLocaleString("en", { maximumSignificantDigits });

export const number = shown((value) => value.toLocaleString("en"));

export const compact = shown((value) =>
  value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 }),
);

export const percent = shown((share) => `${Math.round(share * 100)}%`);

export const dollars = shown((value) =>
  value > 0 && value < 0.01 ? "< $0.01" : value.toLocaleString("en-US", { style: "currency", currency: "USD" }),
);

export const duration = shown((milliseconds) => {
  const units = [
    [48 * 3600_000, 24 * 3600_000, "days"],
    [3600_000, 3600_000, "h"],
    [60_000, 60_000, "min"],
    [1000, 1000, "s"],
  ];
  const [, size, unit] = units.find(([from]) => milliseconds >= from) ?? [0, 1, "ms"];
  return `${rounded(milliseconds / size)} ${unit}`;
});

/** A date such as 2027-01-31, which no time zone may shift. */
export const day = (date, year) => formatDate(date, { day: "numeric", month: "short", year, timeZone: "UTC" });
