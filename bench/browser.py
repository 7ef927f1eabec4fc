"""Drives a headless Chromium over its DevTools pipe. Its network access is turned off."""

import base64
import fcntl
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

FLAGS = [
    "--headless",
    "--no-sandbox",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-gpu",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
]

# A report sets `data-shows` to the URL fragment it displays, and draws its charts a frame later.
SETTLED = """new Promise((resolve, reject) => {
  const frame = () => new Promise(requestAnimationFrame);
  setTimeout(() => reject(new Error("the page does not settle")), 60000);
  (async () => {
    while (document.body.dataset.shows !== location.hash) await frame();
    await frame();
    resolve(frame());
  })();
})"""


class Browser:
    def __init__(self, commands: BinaryIO, replies: BinaryIO) -> None:
        self.commands, self.replies = commands, replies
        self.pending = b""
        self.count = 0
        self.session: dict[str, str] = {}
        self.events: list[dict[str, Any]] = []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")

    def receive(self) -> dict[str, Any]:
        while b"\0" not in self.pending:
            chunk = self.replies.read(1 << 20)
            if not chunk:
                raise RuntimeError("Chromium has ended")
            self.pending += chunk
        text, self.pending = self.pending.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        if "method" in message:
            self.events.append(message)
        if message.get("method") in ("Runtime.exceptionThrown", "Log.entryAdded"):
            raise RuntimeError(f"the page has a fault: {message['params']}")
        return message

    def call(self, method: str, **params: Any) -> Any:
        self.count += 1
        request = {"id": self.count, "method": method, "params": params, **self.session}
        self.commands.write(json.dumps(request).encode() + b"\0")
        self.commands.flush()
        while (reply := self.receive()).get("id") != self.count:
            pass
        if "error" in reply or "exceptionDetails" in reply["result"]:
            raise RuntimeError(f"{method} failed: {reply}")
        return reply["result"]

    def evaluate(self, expression: str) -> Any:
        options = {"awaitPromise": True, "returnByValue": True}
        return self.call("Runtime.evaluate", expression=expression, **options)["result"].get(
            "value"
        )

    def act(self, statement: str) -> None:
        """Runs `statement`, and waits until the report has followed."""
        self.evaluate(f"{statement}; {SETTLED}")

    def open(self, page: Path, width: int = 1400, height: int = 900) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self.events.clear()
        self.call("Page.navigate", url=page.resolve().as_uri())
        while all(event["method"] != "Page.loadEventFired" for event in self.events):
            self.receive()
        self.act("")

    def screenshot(self, file: Path) -> None:
        file.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


@contextmanager
def chromium() -> Iterator[Browser]:
    (its_input, commands), (replies, its_output) = os.pipe(), os.pipe()

    def take_pipes() -> None:
        spare = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in (its_input, its_output)]
        os.dup2(spare[0], 3)
        os.dup2(spare[1], 4)

    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home,
        subprocess.Popen(
            ["chromium", *FLAGS, f"--user-data-dir={home}"],
            env={**os.environ, "HOME": home},
            preexec_fn=take_pipes,
            close_fds=False,
            stderr=subprocess.DEVNULL,
        ) as process,
        os.fdopen(commands, "wb") as writer,
        os.fdopen(replies, "rb", buffering=0) as reader,
    ):
        os.close(its_input)
        os.close(its_output)
        try:
            yield Browser(writer, reader)
        finally:
            process.terminate()
