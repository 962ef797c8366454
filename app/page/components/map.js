// Draws a map of words. More labels appear as it is zoomed.

import { camera } from "./camera.js";
import { h, set, svg } from "../lib/dom.js";
import { placeLabels } from "./labels.js";

const MARGIN = 28; // pixels around the outermost points
const LONGEST_LABEL = 28; // characters
const PROMINENT = 12; // the first points, which are set larger
const ruler = document.createElement("canvas").getContext("2d");

export function wordMap({ word, points }, view, linkTo) {
  const family = getComputedStyle(document.body).fontFamily;
  const marks = points.map((point, rank) => mark(point, point.word === word, rank, family, linkTo));
  const [across, down] = [spread(points.map(({ x }) => x)), spread(points.map(({ y }) => -y))];
  const description =
    "Map of words. Plus and minus zoom, the arrow keys move, 0 shows all, and Tab goes to the words.";
  const frame = h(
    "div.map-frame",
    { tabindex: 0, role: "group", "aria-label": description },
    svg(
      "svg",
      marks.map(({ dot }) => dot).reverse(),
      marks.map(({ label }) => label),
    ),
  );
  const { zoomBy, reset } = camera(frame, view, draw);

  function draw() {
    const { clientWidth: width, clientHeight: height } = frame;
    marks.forEach((each, at) => {
      each.x = (MARGIN + across[at] * (width - 2 * MARGIN)) * view.zoom + view.left;
      each.y = (MARGIN + down[at] * (height - 2 * MARGIN)) * view.zoom + view.top;
    });
    placeLabels(marks, width, height).forEach((box, at) => {
      const { dot, label, x, y } = marks[at];
      set(dot, { transform: `translate(${x} ${y})` }).classList.toggle("unlabelled", !box);
      const transform = box && `translate(${(box.left + box.right) / 2} ${(box.top + box.bottom) / 2})`;
      set(label, { display: box ? null : "none", transform });
    });
  }

  const button = (sign, name, onclick) => h("button", { "aria-label": name, title: name, onclick }, sign);
  const zooming = h(
    "div.zoom",
    button("+", "Zoom in", () => zoomBy(1.6)),
    button("−", "Zoom out", () => zoomBy(1 / 1.6)),
    button("Fit", "Fit the whole map", reset),
  );
  return h("div.map", frame, h("div.map-tools", legend(marks), zooming));
}

function mark({ word, title, cluster }, isCentre, rank, family, linkTo) {
  const name = title ?? word;
  const [size, weight] = isCentre ? [20, 700] : rank < PROMINENT ? [14, 600] : [12.5, 400];
  const letters = [...name];
  const text = letters.length > LONGEST_LABEL ? `${letters.slice(0, LONGEST_LABEL).join("")}…` : name;
  const shared = {
    href: linkTo(word),
    "--colour": isCentre ? "var(--ink)" : colourOf(cluster),
  };
  ruler.font = `${weight} ${size}px ${family}`;
  return {
    name,
    cluster,
    width: ruler.measureText(text).width + 5,
    height: size * 1.45,
    dot: svg(
      "a.dot",
      { ...shared, tabindex: -1, "aria-hidden": "true" },
      svg("title", name),
      svg("circle", { r: size / 4 }),
    ),
    label: svg(
      "a.label",
      { ...shared, tabindex: 0 },
      svg("text", { "font-size": size, "font-weight": weight }, text),
    ),
  };
}

/** A button for each cluster, named by its first words, that dims all the others. */
function legend(marks) {
  const clusters = [...Map.groupBy(marks, ({ cluster }) => cluster)].sort(([a], [b]) => a - b);
  const buttons = clusters.map(([cluster, members]) => {
    const name = members
      .slice(0, 2)
      .map((member) => member.name)
      .join(", ");
    const onclick = ({ currentTarget: pressed }) =>
      single(cluster, pressed.ariaPressed === "false" && pressed);
    return h(
      "button.swatch",
      { "aria-pressed": "false", "--colour": colourOf(cluster), onclick },
      h("bdi", name),
    );
  });
  function single(chosen, pressed) {
    for (const button of buttons) button.ariaPressed = String(button === pressed);
    for (const { cluster, dot, label } of marks) {
      for (const part of [dot, label])
        part.classList.toggle("dimmed", Boolean(pressed) && cluster !== chosen);
    }
  }
  return h("div.legend", { role: "group", "aria-label": "Clusters" }, buttons);
}

const colourOf = (cluster) => `var(--cluster-${cluster}, var(--muted))`;

/** The values stretched to run from 0 to 1. */
function spread(values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return values.map((value) => (most > least ? (value - least) / (most - least) : 0.5));
}
