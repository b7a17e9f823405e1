"""The lab in a real browser."""

import io
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.image import imread
from playwright.sync_api import expect

import conditioning as cn
from conditioning.cli import commands

BLOCKING = "group\tfirst\tsecond\ttest\r\nblocking\t9 A+\t5 AB+\tB?\r\ncontrol\t\t5 AB+\tB?\r\n"


def shows(page, words, figure=0):
    """Each curve and bar has its numbers as a title."""
    expect(page.locator("#charts figure").nth(figure).locator(".plot")).to_contain_text(words)


def paste(page, cell, text):
    page.locator(cell).evaluate(
        """(box, text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            box.dispatchEvent(new ClipboardEvent("paste", {clipboardData, cancelable: true}));
        }""",
        text,
    )


def tab_to(page, name, key="Tab"):
    for _ in range(150):
        if page.evaluate("document.activeElement.id || document.activeElement.textContent") == name:
            return
        page.keyboard.press(key)
    pytest.fail(f"the keyboard cannot reach {name}")


def test_a_mistake_is_marked_in_its_cell_with_the_shells_message(visit, tmp_path):
    page = visit()
    page.fill("#cell-1-1", "20 Tone+")
    expect(page.locator("[aria-invalid]")).to_have_id("cell-1-1")
    expect(page.locator(".plot.stale")).to_have_count(2)
    (path := tmp_path / "design.csv").write_text("group,compound\ncontrol,20 Tone+\n")
    message = page.inner_text("#mistakes")
    assert CliRunner().invoke(commands, ["run", str(path)]).output == f"Error: {path}: {message}\n"
    page.fill("#cell-1-1", "1 AB+")
    expect(page.locator("[aria-invalid], .plot.stale")).to_have_count(0)


def test_pasted_and_uploaded_designs_run_and_undo_brings_the_last_one_back(visit, root):
    page = visit()
    paste(page, "#cell-0-0", BLOCKING)
    shows(page, f"control, B?: {(1 - 0.7**5) / 2:.3f}")
    paste(page, "#cell-1-1", "2 AB+\tB?\n1 AB+\tB?\n")
    page.fill("#cell-2--1", "third")
    shows(page, "third, B?: 0.150")
    page.click("#open")
    page.set_input_files("#file", {"name": "a.csv", "mimeType": "text/csv", "buffer": b"a\n"})
    expect(page.locator("#open-error")).to_contain_text("a.csv: found no groups")
    page.set_input_files("#file", root / "scenarios" / "latent-inhibition.csv")
    expect(page.locator("#cell-0--1")).to_have_value("exposed")
    page.click("#undo")
    page.reload()
    shows(page, "third, B?: 0.150")


def test_a_whole_lesson_by_keyboard(visit):
    page = visit()
    press, write = page.keyboard.press, page.keyboard.type
    tab_to(page, "cell-0-1")
    press("ArrowDown")
    press("Control+a")
    write("1 AB+")
    tab_to(page, "parameter-beta")
    press("End")
    expect(page.locator("#value-beta")).to_have_value("1")
    design = cn.Design(
        {"control": ["40 C+", "1 AB+", "B?"]}, context="box", timing={"iti": [30, 70]}
    )
    probe = cn.run(design, cn.model("rescorla-wagner", beta=1)).curve("control", "B?").mean()
    shows(page, f"control, B?: {probe:.3f}")

    tab_to(page, "Lesions", "Shift+Tab")
    press("Enter")
    tab_to(page, "part-feedback")
    press("Space")
    shows(page, "blocking, B?: 24.000")  # 0.3 a trial: 20 for B, and 60 for the context.
    shows(page, "blocking, B?: 0.000", figure=1)
    expect(page.locator("#diagram [data-part=feedback]")).to_have_class("silent")

    tab_to(page, "forward")
    press("Enter")
    expect(page.locator("#diagram .weight[data-unit=A]")).to_have_text("+0.30")
    tab_to(page, "choose", "Shift+Tab")
    press("Enter")
    while page.evaluate("document.activeElement.value") != "mackintosh":
        press("Tab")
    press("Space")
    press("Escape")
    expect(page.locator("#charts figure").first).to_have_attribute("data-theory", "mackintosh")

    tab_to(page, "download", "Shift+Tab")
    press("Enter")
    tab_to(page, ".csv")
    with page.expect_download() as download:
        press("Enter")
    table = pd.read_csv(download.value.path()).query("group == 'control' and trial_type == 'B?'")
    assert table.groupby("model").response.mean()["rescorla-wagner"] == pytest.approx(
        probe, abs=5e-4
    )
    expect(page.locator("#shell")).to_contain_text("--set beta=1 --lesion feedback")


def test_playing_recruits_a_detector_and_a_click_on_the_hippocampus_loses_the_memory(visit):
    page = visit()
    page.select_option("#paradigm", "flashbulb")
    page.click("#theory-hampson")
    expect(page.locator("#moment")).to_contain_text(
        "1 of 79, event: ABC+4, response 0.00 · hampson"
    )
    expect(page.locator(".verdict").first).to_have_text("● shown")
    detector = page.locator("[data-part=hippocampus] .row")
    expect(detector).to_be_hidden()
    page.click("#play")
    expect(detector).to_be_visible()
    expect(detector).to_have_text("A B C box")
    page.click("#play")
    page.click("#diagram [data-part=hippocampus]")
    expect(page.locator("figcaption").first).to_contain_text("not shownhampson without hippocampus")


def test_a_cell_of_the_scoreboard_opens_its_experiment(visit):
    page = visit()
    # One column is enough, and the rest would keep the server busy.
    page.route(
        "**/api/column",
        lambda route: route.continue_() if "wagner" in route.request.post_data else route.abort(),
    )
    page.click("#to-scoreboard")
    expect(page.get_by_label("blocking on rescorla-wagner: shown", exact=True)).to_have_text("●")
    expect(
        page.get_by_label("latent-inhibition on rescorla-wagner: not shown", exact=True)
    ).to_have_text("○")
    tab_to(page, "score-0-0")
    for key in ("ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#title")).to_have_value("learning-curve")
    expect(page.locator("#chosen")).to_have_text("mackintosh")
    expect(page.locator("#subjects")).to_have_value("10")
    expect(page.locator(".verdict")).to_have_text("● shown")
    expect(page.locator("#paradigm")).to_be_focused()


def test_names_stay_text_and_no_other_visitor_sees_them(visit):
    page, markup = visit(), "<u>x</u>"
    for box in ("#title", "#cell-0--1", "#cell--1-0"):
        page.fill(box, markup)
    shows(page, f"{markup}, A+")
    expect(page.locator("#moment")).to_contain_text(markup)
    page.click("#download")
    expect(page.locator("#python")).to_contain_text(markup)
    with page.expect_download() as download:
        page.click("[data-file='curves.svg']")
    assert download.value.suggested_filename == "u-x-u-rescorla-wagner-curves.svg"
    assert page.locator("u").count() == 0
    assert markup not in visit().inner_text("body")


def test_curves_and_circuit_stand_side_by_side_on_laptops_and_projectors(visit):
    page = visit()
    expect(page.locator("#diagram .weight").first).to_be_visible()
    for _ in ("at work", "presenting"):
        for width, height in [(1024, 768), (1280, 720), (1366, 768), (1920, 1080)]:
            page.set_viewport_size({"width": width, "height": height})
            for part in ("#grid", "#charts svg", "#diagram", "#play"):
                expect(page.locator(part).first).to_be_in_viewport(ratio=0.99)
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.click("#present")


def test_groups_differ_in_shape_and_to_colour_blind_eyes_in_colour(visit):
    page = visit()
    paste(page, "#cell-0-0", "group,trials\n" + "".join(f"g{i},A+\n" for i in range(6)))
    marks = page.locator("#legend path[fill]")
    expect(marks).to_have_count(6)
    assert len({mark.get_attribute("d") for mark in marks.all()}) == 6
    boxes = [mark.bounding_box() for mark in marks.all()]
    places = [(int(b["y"] + b["height"] / 2), int(b["x"] + b["width"] / 2)) for b in boxes]
    eyes, seen = page.context.new_cdp_session(page), []
    for kind in ("protanopia", "deuteranopia", "tritanopia"):
        eyes.send("Emulation.setEmulatedVisionDeficiency", {"type": kind})
        picture = imread(io.BytesIO(page.screenshot()))
        seen.append(colours := [picture[place][:3] for place in places])
        assert min(np.linalg.norm(a - b) for a, b in combinations(colours, 2)) > 0.1, kind
    assert not np.allclose(seen[0], seen[2], atol=0.05)
