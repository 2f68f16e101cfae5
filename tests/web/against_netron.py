"""Prints the seconds until Chromium shows a model: python against_netron.py PAGE MODEL."""

import json
import sys
import time
from pathlib import Path

import netron
from browser import chromium
from selenium.webdriver import Chrome

# Netron first asks about cookies and about a large graph. The answers are given at once.
NETRON_IS_DONE = """
    if (document.body.classList.contains("notification"))
        document.querySelector("#message-button").click();
    return document.body.classList.contains("default") && !!document.querySelector(".node");
"""
PATIENCE = 600


def seconds_until(browser: Chrome, address: str, condition: str) -> float:
    start = time.perf_counter()
    browser.get(address)
    while not browser.execute_script(condition):
        if time.perf_counter() - start > PATIENCE:
            sys.exit(f"{address} showed no graph")
        time.sleep(0.02)
    browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
    return time.perf_counter() - start


def main(page: str, model: str) -> None:
    with chromium() as browser:
        browser.set_script_timeout(PATIENCE)
        browser.command_executor.client_config.timeout = PATIENCE
        browser.get("data:text/html,started")
        ours = seconds_until(browser, Path(page).as_uri(), "return !!document.querySelector('svg')")
        host, port = netron.start(model, address=("127.0.0.1", 0), browse=False)
        theirs = seconds_until(browser, f"http://{host}:{port}", NETRON_IS_DONE)
        netron.stop()
    print(json.dumps({"page": ours, "netron": theirs}))


if __name__ == "__main__":
    main(*sys.argv[1:])
