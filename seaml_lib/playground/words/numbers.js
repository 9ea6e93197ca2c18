// Numbers as the page writes them.

/** Three significant digits, with a true minus sign. */
export function short(number) {
  if (!Number.isFinite(number)) return "–";
  const size = Math.abs(number);
  const isExtreme = size > 0 && (size < 1e-4 || size >= 1e6);
  const text = isExtreme ? number.toExponential(1) : String(Number(number.toPrecision(3)));
  return text.replaceAll("-", "−");
}

export const percent = (number) => (Number.isFinite(number) ? `${number.toFixed(1)}%` : "–");

/** Eq. (3) with its constants filled in: the bound of a `similar` and of a `dissimilar` pair. */
export function adaptiveFormulas({ D_c, N_s, N_d }) {
  const shrunk = N_s === 1 ? "D" : `D^{1/${short(N_s)}}`;
  return { similar: `D − ${shrunk} / ${short(D_c)}`, dissimilar: `D + ${short(D_c)} / D^{1/${short(N_d)}}` };
}
