"""The tour in Firefox, which geckodriver drives. conda-forge has both."""

import http.client
import json
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from seaml_lib.playground import SETTINGS, Playground

pytestmark = pytest.mark.slow

PAGE = Path(__file__).resolve().parents[2] / "playground.html"
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"  # WebDriver's key for an element's id
WATCH_FOR_ERRORS = "window.faults = []; addEventListener('error', event => faults.push(event.message))"
TWO_FRAMES = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"


def offline_preferences(closed_port):
    """Firefox looks up no names, and sends all its own traffic to a port of ours that accepts nothing."""
    return {
        "network.dns.disabled": True,
        "network.trr.mode": 5,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "network.proxy.type": 1,
        "network.proxy.socks": "127.0.0.1",
        "network.proxy.socks_port": closed_port,
        "network.proxy.socks_remote_dns": True,
        "network.proxy.allow_hijacking_localhost": True,
        "network.proxy.allow_bypass": False,
        "network.proxy.failover_direct": False,
    }


class Firefox:
    def __init__(self, port, preferences):
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=300)
        self.path = "/session"
        options = {"args": ["-headless", "--width=1366", "--height=768"], "prefs": preferences}
        session = self.send("", capabilities={"alwaysMatch": {"moz:firefoxOptions": options}})
        self.path += f"/{session['sessionId']}"

    def send(self, command, method="POST", **parameters):
        body = json.dumps(parameters) if method == "POST" else None
        self.connection.request(method, self.path + command, body, {"Content-Type": "application/json"})
        response = self.connection.getresponse()
        value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    def find(self, selector):
        self.send("/execute/async", script=TWO_FRAMES, args=[])
        return self.send("/element", using="css selector", value=selector)

    def text(self, selector):
        return self.send(f"/element/{self.find(selector)[ELEMENT]}/text", "GET")

    def click(self, selector):
        self.send(f"/element/{self.find(selector)[ELEMENT]}/click")

    def drag_up(self, selector, pixels):
        moves = [
            {"type": "pointerMove", "origin": self.find(selector), "x": 0, "y": 0},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerMove", "origin": "pointer", "x": 0, "y": -pixels},
            {"type": "pointerUp", "button": 0},
        ]
        self.send("/actions", actions=[{"type": "pointer", "id": "mouse", "actions": moves}])


@pytest.fixture
def firefox():
    if not (shutil.which("firefox") and shutil.which("geckodriver")):
        pytest.skip("needs firefox and geckodriver on PATH")
    command = ["geckodriver", "--port", "0", "--log", "info"]
    with socket.socket() as closed, subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as driver:
        closed.bind(("127.0.0.1", 0))
        try:
            port = int(driver.stdout.readline().rpartition(":")[2])  # "Listening on 127.0.0.1:PORT"
            browser = Firefox(port, offline_preferences(closed.getsockname()[1]))
            yield browser
            browser.send("", "DELETE")
        finally:
            driver.terminate()


def test_the_tour_runs_in_firefox_with_the_same_numbers(firefox, solved):
    firefox.send("/url", url=PAGE.as_uri())
    firefox.send("/execute/sync", script=WATCH_FOR_ERRORS, args=[])
    firefox.click(".offer .primary")
    for number, step in enumerate(SETTINGS["tour"]["choices"], start=1):
        assert firefox.text(".tour-navigation small") == f"Step {number} of 8"
        accuracy = solved(Playground(tour=step).state)["accuracy"]["rule"]
        assert firefox.text(".score.rule b") == f"{accuracy:.1f}%"
        if step == "collapse":
            firefox.drag_up(".handle.similar", 80)
            assert float(firefox.text(".score.rule b").rstrip("%")) > accuracy + 20
        firefox.click(".stage [data-term=accuracy]")
        assert "three nearest" in firefox.text(".explanation")
        firefox.click(".tour-navigation .primary")
    assert firefox.text(".tour") == ""
    assert firefox.send("/execute/sync", script="return faults", args=[]) == []
