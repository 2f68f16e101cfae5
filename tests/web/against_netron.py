"""Prints the seconds until Chromium shows a model: python against_netron.py PAGE MODEL."""

import json
import sys
import time
from pathlib import Path

import netron
from browser import chromium
from selenium.webdriver import Chrome

# Netron may ask a question first, which is answered at once. Its offer to cancel is not taken.
NETRON_IS_DONE = """
    const button = document.querySelector("#message-button");
    if (button?.onclick && button.innerText !== "Cancel") button.click();
    return !!document.querySelector(".node")?.getAttribute("transform");
"""
# Netron takes minutes for a large graph, and a lower bound is enough for the target.
PATIENCE = 60


def seconds_until(browser: Chrome, address: str, condition: str) -> float:
    start = time.perf_counter()
    browser.get(address)
    while not browser.execute_script(condition):
        if time.perf_counter() - start > PATIENCE:
            return PATIENCE
        time.sleep(0.05)
    browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
    return time.perf_counter() - start


def main(page: str, model: str) -> None:
    with chromium() as browser:
        browser.set_script_timeout(PATIENCE)
        browser.get("data:text/html,started")
        ours = seconds_until(browser, Path(page).as_uri(), "return !!document.querySelector('svg')")
        host, port = netron.start(model, address=("127.0.0.1", 0), browse=False)
        theirs = seconds_until(browser, f"http://{host}:{port}", NETRON_IS_DONE)
        netron.stop()
    print(json.dumps({"page": ours, "netron": theirs}))


if __name__ == "__main__":
    main(*sys.argv[1:])
