"""Headless Chromium, driven by the DevTools protocol over a pair of pipes."""
import base64
import json
import os
import select
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
]
PATIENCE_SECONDS = 60
CONTROL, SHIFT = 2, 8


class Chromium:
    """One tab, which notes each request that it makes and each error or dialog that it shows."""

    def __init__(self):
        self.profile = tempfile.mkdtemp()
        flags = FLAGS + [f"--user-data-dir={self.profile}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")  # it will not start as root otherwise
        # Chromium reads descriptor 3 and writes descriptor 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread = b""
        self.last_id = 0
        self.session = {}
        self.events = []
        self.call("Browser.grantPermissions",
                  permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(1200, 800)

    def close(self):
        self.session = {}
        self.send("Browser.close")
        self.process.communicate(timeout=PATIENCE_SECONDS)
        shutil.rmtree(self.profile, ignore_errors=True)

    def send(self, method, **params):
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": params, **self.session}
        assert self.process.stdin
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()

    def receive(self):
        assert self.process.stdout
        while b"\0" not in self.unread:
            if not select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0]:
                raise TimeoutError("Chromium does not answer")
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            if not more:
                raise RuntimeError("Chromium has exited")
            self.unread += more
        text, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(text)
        if message.get("method") == "Page.javascriptDialogOpening":
            raise RuntimeError(f"the page opened a dialog: {message['params']}")
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.send(method, **params)
        while (message := self.receive()).get("id") != self.last_id:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, url):
        self.events.clear()
        self.call("Page.navigate", url=url)
        self.await_load()

    def reload(self):
        # The browser hears of a new address a moment after the page has set it.
        address = self.evaluate("location.href")
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.address() != address:
            if time.monotonic() > deadline:
                raise TimeoutError(f"Chromium's address never became {address}")
        self.events.clear()
        self.call("Page.reload")
        self.await_load()

    def address(self):
        history = self.call("Page.getNavigationHistory")
        return history["entries"][history["currentIndex"]]["url"]

    def await_load(self):
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def travel(self, steps):
        """Goes back or forward within the page."""
        self.evaluate(f"new Promise(done => {{ onpopstate = () => done(); history.go({steps}); }})")

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                           awaitPromise=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["exceptionDetails"])
        return answer["result"].get("value")

    def settle(self):
        self.evaluate(
            "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def hover(self, x, y):
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)

    def button(self, kind, x, y):
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def click(self, x, y):
        self.button("mousePressed", x, y)
        self.button("mouseReleased", x, y)

    def drag(self, x, to_x, y):
        self.button("mousePressed", x, y)
        self.button("mouseMoved", (x + to_x) / 2, y)
        self.button("mouseMoved", to_x, y)
        self.button("mouseReleased", to_x, y)

    def press(self, *keys, modifiers=0, commands=()):
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, modifiers=modifiers,
                      commands=commands)

    def clipboard(self):
        return self.evaluate("navigator.clipboard.readText()")

    def type(self, text):
        self.call("Input.insertText", text=text)

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
