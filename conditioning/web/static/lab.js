// Starts the page. Each module listens to the state, and draws its own part.

import "./design.js";
import "./theories.js";
import "./behaviour.js";
import "./circuit.js";
import "./downloads.js";
import { score } from "./board.js";
import { $, notify, set, toggle } from "./dom.js";
import { changed } from "./state.js";

function turn() {
  const shown = location.hash === "#scoreboard" ? "scoreboard" : "lab";
  const fromTheBoard = !$("scoreboard").hidden && document.activeElement !== $("to-lab");
  for (const page of ["lab", "scoreboard"]) {
    $(page).hidden = page !== shown;
    set($(`to-${page}`), { "aria-current": page === shown && "page" });
  }
  $("download").hidden = shown !== "lab";
  if (shown === "scoreboard") score();
  else if (fromTheBoard) $("paradigm").focus();
}

addEventListener("hashchange", turn);
$("notice").lastElementChild.onclick = () => notify("");
toggle($("present"), "aria-pressed", (on) => document.documentElement.classList.toggle("presenting", on));
turn();
changed(true);
