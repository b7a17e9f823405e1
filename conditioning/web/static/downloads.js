// The files to take away, and the commands that repeat the screen.

import { shownTrial } from "./circuit.js";
import { $, html } from "./dom.js";
import { ask, post } from "./server.js";
import { current, runs, screen, watched } from "./state.js";

const PICTURES = ["png", "svg", "pdf"];

function say(message, failed = false) {
  $("download-status").textContent = message;
  $("download-status").className = failed ? "error" : "note";
}

async function save(what, body) {
  say("Preparing…");
  try {
    const response = await post("download", { ...body, what });
    const [, name] = response.headers.get("content-disposition").match(/"(.*)"/);
    const href = URL.createObjectURL(await response.blob());
    html("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    say(`Sent ${name} to your downloads.`);
  } catch (error) {
    say(error.message, true);
  }
}

const row = (label, kind, endings, body) => html("tr", {}, html("th", { scope: "row" }, label),
  html("td", {}, endings.map((ending) => html("button", {
    "aria-label": `${label}, as .${ending}`, "data-file": `${kind}.${ending}`, onclick: () => save(`${kind}.${ending}`, body),
  }, `.${ending}`))));

const named = (theory) => theory.name + (theory.lesions.length ? ", lesioned" : "");

$("download").onclick = async () => {
  const all = screen(runs());
  $("files").replaceChildren(
    row("Every response", "responses", ["csv", "xlsx"], all),
    ...runs().map((theory) => row(`Curves of ${named(theory)}`, "curves", PICTURES, screen([theory]))),
    row("The circuit's weights on this trial", "circuit", PICTURES, { ...screen([current()]), ...watched(), trial: shownTrial() }),
    row("The design file", "design", ["toml"], all),
    row("A script that repeats it all", "repeat", ["sh", "py"], all),
    row("A report to send", "report", ["html"], all));
  say("");
  $("shell").textContent = $("python").textContent = "";
  $("download-dialog").showModal();
  await ask("scripts", all).then((found) => {
    for (const key of ["shell", "python"]) $(key).textContent = found[key];
  }, (error) => say(error.message, true));
};
