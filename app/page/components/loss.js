// The loss after each epoch, as a line chart.

import { h, svg } from "../lib/dom.js";
import { rounded } from "../lib/format.js";
import { card } from "./parts.js";

const [WIDTH, HEIGHT] = [480, 230];
const [LEFT, RIGHT, TOP, BOTTOM] = [48, WIDTH - 12, 12, HEIGHT - 26];
const MOST_DOTS = 40; // more would merge into a thick line

/** `losses` is a model, or the progress of a job. */
export const lossCard = (losses) =>
  card(
    "Loss",
    losses.loss.length
      ? chart(losses)
      : h("p.placeholder", "The curve starts after the first pass over the text."),
    h(
      "small",
      "How badly the model guesses which words go together, after each pass (epoch). Lower is better.",
    ),
  );

function chart({ loss, held_out_loss }) {
  const series = [
    { name: "On the training text", values: loss, colour: "var(--accent)" },
    { name: "On text kept aside", values: held_out_loss, colour: "var(--cluster-1)" },
  ].filter(({ values }) => values.length);
  const all = series.flatMap(({ values }) => values);
  const [least, most] = [Math.min(...all), Math.max(...all)];
  const margin = (most - least) * 0.08 || 0.1;
  const epochs = Math.max(2, loss.length);
  const x = (index) => LEFT + 8 + ((RIGHT - LEFT - 16) * index) / (epochs - 1);
  const y = (value) => BOTTOM - ((BOTTOM - TOP) * (value - least + margin)) / (most - least + 2 * margin);

  const level = (value) => [
    svg("line", { x1: LEFT, x2: RIGHT, y1: y(value), y2: y(value) }),
    svg("text", { x: LEFT - 8, y: y(value) + 4, "text-anchor": "end" }, rounded(value)),
  ];
  const tick = (index) => svg("text", { x: x(index), y: HEIGHT - 6, "text-anchor": "middle" }, index + 1);
  const curve = ({ values, colour }) =>
    svg(
      "g",
      { "--colour": colour },
      svg("polyline", { points: values.map((value, at) => `${x(at)},${y(value)}`).join(" ") }),
      epochs <= MOST_DOTS && values.map((value, at) => svg("circle", { cx: x(at), cy: y(value), r: 3 })),
    );
  const description = `Loss by epoch, from ${rounded(loss[0])} to ${rounded(loss.at(-1))}`;
  return h(
    "figure.loss",
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": description },
      ticks(least - margin, most + margin, 7).map(level),
      ticks(1, epochs, 10)
        .filter(Number.isInteger)
        .map((epoch) => tick(epoch - 1)),
      svg("text", { x: LEFT - 8, y: HEIGHT - 6, "text-anchor": "end" }, "epoch"),
      series.map(curve),
    ),
    h(
      "figcaption",
      series.map(({ name, values, colour }) =>
        h("span.swatch", { "--colour": colour }, `${name}: ${rounded(values.at(-1))}`),
      ),
    ),
  );
}

/** At most about `most` round values from `low` to `high`. */
function ticks(low, high, most) {
  const rough = (high - low) / most;
  const step = [1, 2, 5, 10]
    .map((unit) => unit * 10 ** Math.floor(Math.log10(rough)))
    .find((s) => s >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step);
}
