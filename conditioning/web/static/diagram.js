// Draws a circuit once, and returns a function that shows any one trial on it.

import { fixed, html, set, shortened, svg } from "./dom.js";
import { contents } from "./state.js";

const INCH = 100;
const peak = (rows, least = 1) => rows.reduce((most, row) => Math.max(most, ...[row].flat().map(Math.abs)), least);
const kindOf = (weight) => (Math.abs(weight) < 0.005 ? "can learn" : weight < 0 ? "inhibitory" : "excitatory");

const HEADS = { ">": "M2 0L-12 -6.5V6.5Z", "|": "M-3 -9h4v18h-4Z", o: "M1 0a5.5 5.5 0 1 1 -11 0a5.5 5.5 0 1 1 11 0" };

/** A line in one of the looks, which `restyle` can change along with its width. */
function connection(points) {
  const [[x0, y0], [x, y]] = points.slice(-2);
  const angle = (Math.atan2(y - y0, x - x0) * 180) / Math.PI;
  const path = (own) => `M${own.map((point) => point.map((n) => n.toFixed(1))).join("L")}`;
  const shaft = svg("path", { class: "shaft", fill: "none" });
  const head = svg("path");
  function restyle(kind, width) {
    const { colour, dashes, head: shape } = contents.looks[kind];
    const size = 0.85 + width / 11;
    const short = shape === ">" ? 9 * size : 0;
    const reach = Math.hypot(x - x0, y - y0) || 1;
    const kept = points.filter((point, i) => !i || Math.hypot(point[0] - x, point[1] - y) > short);
    set(shaft, {
      d: path([...kept, [x - ((x - x0) * short) / reach, y - ((y - y0) * short) / reach]]),
      stroke: colour, "stroke-width": width, "stroke-dasharray": dashes !== "-" && dashes[1].map((n) => 2.8 * n).join(" "),
    });
    set(head, { d: HEADS[shape] ?? HEADS["|"], fill: colour, transform: `translate(${x} ${y}) rotate(${angle}) scale(${size})` });
  }
  return { restyle, elements: [svg("path", { class: "reach", d: path(points), fill: "none" }), shaft, head] };
}

export function key(film) {
  const kinds = new Set(film.arrows.flatMap((own) =>
    (own.weights ? own.weights.map(kindOf) : own.kind)));
  return Object.keys(contents.looks).filter((kind) => kinds.has(kind)).map((kind) => {
    const sample = connection([[0, 0], [40, 0]]);
    sample.restyle(kind, 3);
    return html("li", {}, svg("svg", { viewBox: "0 -10 42 20", "aria-hidden": "true" }, sample.elements), kind);
  });
}

function arrow(own, film, heaviest) {
  const line = connection(own.points.map(([x, y]) => [x * INCH, -y * INCH]));
  const name = own.weights ? `${own.part}: ${own.units.filter(Boolean).join(" to ")}` : own.part;
  const group = svg("g", { "data-part": own.part }, svg("title", {}, name), line.elements);
  if (!own.weights) {
    line.restyle(own.kind, 1.4 + 1.4 * own.strength);
    return { group, show() {} };
  }
  const [x, y, size] = [own.place[0] * INCH, -own.place[1] * INCH, own.inside ? 17 : 20];
  // A layer too large for rows shows its strongest weight, under that unit's name.
  const unit = own.row === null && svg("text", { x, y: y - 24, "font-size": 17 }, shortened(own.units[0], 12));
  const [plate, number] = [svg("rect", { y: y - 10, height: 20, rx: 4, fill: "white" }), svg("text", { x, y, "font-size": size })];
  const label = svg("g", { class: "weight", "data-unit": own.units[0] }, plate, number, unit);
  const counts = film.nodes.find((node) => node.name === own.source).counts;
  return {
    group, label,
    show(step) {
      const weight = own.weights[step];
      line.restyle(kindOf(weight), 1.4 + (11 * Math.abs(weight)) / heaviest);
      number.textContent = (weight >= 0.005 ? "+" : "") + fixed(weight); // Or its line could pass for a minus.
      const wide = 0.68 * size * number.textContent.length;
      set(plate, { x: x - wide / 2, width: wide });
      for (const element of [group, label]) element.classList.toggle("absent", !!counts && own.row >= counts[step]);
    },
  };
}

function node(own, film) {
  const [width, header] = [film.width * INCH, film.header * INCH];
  const [left, top, height] = [own.x * INCH - width / 2, -own.top * INCH, own.height * INCH];
  const [inner, room, most] = [width - 14, height - header - 6, peak(own.activity, own.units.length > 12 ? 0.01 : 1)];
  const shared = film.arrows.some((arrow) => arrow.inside && arrow.source === own.name);
  const words = (x, y, size, text, attributes) => svg("text", { x, y, "font-size": size, ...attributes }, text);
  const label = shortened(own.label, 18);
  const heading = words(own.x * INCH, top + header / 2, Math.min(23, 205 / label.length), label, { "font-weight": 700 });
  const group = svg("g", { "data-part": own.name, class: own.role }, svg("title", {}, own.name),
    svg("rect", { class: "frame", x: left, y: top, width, height, rx: 11 }), heading);
  const level = (bar, value) => {
    bar.classList.toggle("negative", value < 0);
    return Math.abs(value) / most;
  };

  function row(unit, i) {
    const pitch = room / own.units.length;
    const box = { x: left + 7, y: top + header + i * pitch + 2, height: pitch - 4, rx: 5 };
    const bar = svg("rect", { class: "level", ...box });
    const text = words((own.x - 0.3 * shared) * INCH, box.y + box.height / 2, shared ? 18 : 21, "");
    const element = svg("g", { class: "row" }, svg("rect", { class: "unit", ...box, width: inner }), bar, text);
    group.append(element);
    return (step, active) => {
      const value = own.activity[step][i];
      const more = i === own.units.length - 1 && own.counts?.[step] - own.units.length;
      const caption = own.captions?.[step][i] ?? unit;
      bar.setAttribute("width", inner * level(bar, value));
      text.textContent = more > 0 ? `${shortened(caption, 7)} +${more}` : shortened(caption, shared ? 7 : 12) || (active ? fixed(value) : "");
      element.classList.toggle("absent", !!own.counts && i >= own.counts[step]);
    };
  }

  function column(unit, i) {
    const [slot, base] = [inner / own.units.length, top + header + room - 2];
    const bar = svg("rect", { class: "level", x: left + 7 + (i + 0.08) * slot, width: 0.84 * slot });
    const name = slot > 15 && unit.split(":")[0].slice(0, Math.max(1, Math.floor(slot / 8)));
    group.append(bar, name ? words(left + 7 + (i + 0.5) * slot, base - 13, Math.min(19, (1.6 * slot) / name.length), name) : "");
    return (step) => {
      const tall = (room - 2) * level(bar, own.activity[step][i]);
      set(bar, { y: base - tall, height: tall });
    };
  }

  if (own.bars) group.append(svg("rect", { class: "unit", x: left + 7, y: top + header, width: inner, height: room - 2, rx: 3 }));
  const units = own.units.map(own.bars ? column : row);
  if (own.counts) {
    const none = words(own.x * INCH, top + header + 14, 19, "none yet", { "font-style": "italic" });
    group.append(none);
    units.push((step) => none.classList.toggle("absent", own.counts[step] > 0));
  }
  return { group, show: (step, active) => units.forEach((show) => show(step, active)) };
}

export function drawDiagram(picture, film) {
  const [[left, bottom], [right, top]] = film.extent.map((corner) => corner.map((n) => n * INCH));
  const heaviest = peak(film.arrows.flatMap((own) => own.weights ?? []));
  const parts = [...film.arrows.map((own) => arrow(own, film, heaviest)), ...film.nodes.map((own) => node(own, film))];
  set(picture, { viewBox: `${left} ${-top} ${right - left} ${top - bottom}`, "aria-label": `The circuit of ${film.label}` });
  picture.style.setProperty("--legible", `${0.6 * (top - bottom)}px`);
  picture.replaceChildren(...parts.map((own) => own.group), ...parts.flatMap((own) => own.label ?? []));
  return (step) => {
    const { silent } = film.trials[step] ?? film;
    for (const { group, label, show } of parts) {
      show(step, step < film.trials.length);
      for (const element of [group, label]) element?.classList.toggle("silent", silent.includes(group.dataset.part));
    }
  };
}
