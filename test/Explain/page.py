# UNSUPPORTED: sanitizer
# RUN: python3 %s %t
"""Checks in Chromium what the page draws, where its links lead, and that names stay text."""

import json

import numpy as np
from browser import chromium
from harness import FOLDER, dagplan
from samples import HOSTILE, exchange, stencils

page, plan, profile = FOLDER / "page.html", FOLDER / "plan", FOLDER / "profile.json"


def show(*words):
    dagplan("explain", *words, "--html", page)
    browser.open(page)


def count(selector):
    return browser.evaluate(f"document.querySelectorAll({json.dumps(selector)}).length")


def text(id):
    return browser.evaluate(f"document.getElementById('{id}').textContent")


def click(selector):
    event = "new MouseEvent('click', {bubbles: true})"
    browser.act(f"document.querySelector({json.dumps(selector)}).dispatchEvent({event})")
    return text("details")


def search(query):
    box = "document.getElementById('search')"
    browser.act(f"{box}.value = {json.dumps(query)}; {box}.dispatchEvent(new Event('input'))")
    return text("details")


with chromium() as browser:
    show(stencils())
    assert (count("#roofline .point"), count("#arena .buffer")) == (2, 1)
    assert "other tiles" in click("#arena a") and count("#arena .chosen") == 1
    assert "Nothing fits" in search("nowhere")
    search("CHEAP")
    assert "3.00 times over" in click("#details a[href*=node]")
    assert "200 kflop" in click("#lines a")

    # The list of actions that Python gives has times, but no peaks.
    dagplan("plan", stencils(), "-o", plan)
    np.savez(FOLDER / "in.npz", x=np.ones(50000))
    report = dagplan("run", plan, "--inputs", FOLDER / "in.npz", "--profile", "--json").stdout
    profile.write_text(json.dumps(json.loads(report)["ranks"][0]["actions"]))
    show(plan, "--profile", profile)
    assert count("#roofline .point") == 2 and "peaks" not in text("roofline")
    assert "time" in text("groups") and "NaN" not in text("groups")
    assert "arithmetic" in text("kernels")

    words = "".join(HOSTILE)
    dagplan("plan", exchange(words), "-o", plan)
    profile.write_text(dagplan("run", plan, "--profile", "--json").stdout)
    show(plan, "--profile", profile)
    assert (count("#parts .part"), count("#parts .message")) == (4, 2)
    assert "peaks" in text("roofline") and "can be checkpointed" in text("checkpoint")
    for kind in "route", "part", "action", "buffer", "kernel", "message", "line", "node":
        shown = click(f"main a[href*='&{kind}=']")
        assert "no such" not in shown and "</script><img" in shown, (kind, shown)
        assert count("img") == 0
    assert words in shown and "Receives and sends" in search("onerror")
    click("#parts a[href='#rank=1&show=rank']")
    assert "to rank 0" in text("messages")
    assert browser.evaluate("document.title") == f"{plan} – dagplan"
    requests = [event for event in browser.events if event["method"] == "Network.requestWillBeSent"]
    assert [event["params"]["request"]["url"] for event in requests] == [page.as_uri()]

    graph = exchange()
    for file in graph.iterdir():
        file.write_text(file.read_text().replace(', "contents": "value"', ""))
    show(graph, "--target", "cuda", "--devices", 2, "--page-bytes", 4096)
    assert count("#placement .swatch") == 2 and count("#placement .strip rect") > 4
    assert "cannot be checkpointed" in text("checkpoint") and count("#checkpoint tbody tr") > 0
