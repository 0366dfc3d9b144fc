"""How long a move and the bundled agents' replies take to show in the page, with animation off.

python benchmarks/play.py
"""

import shutil
import statistics
import subprocess
import sys

from stormenv.io import need

MOVES = 40
ONE_MOVE = """async () => {
  const [start, table] = [performance.now(), document.getElementById("in-play")];
  document.querySelector("#moves .move").click();
  do await new Promise(requestAnimationFrame); while (table.ariaBusy === "true");
  await new Promise(requestAnimationFrame);
  return document.querySelector("#moves .move") ? performance.now() - start : null;
}"""


def main() -> None:
    command = [sys.executable, "-c", "from stormagents.cli import main; main()", "play", "--no-browser", "--port", "0"]
    playwright = need("playwright.sync_api", "test-all").sync_playwright()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server, playwright as driver:
        try:
            address = next(iter(server.stdout or ())).split()[2]
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
            for game in ("royale", "chasers", "riders"):
                page = browser.new_page(reduced_motion="reduce")
                page.goto(address)
                page.get_by_label(game, exact=True).check()
                page.get_by_role("button", name="Start the game").click()
                page.locator("#in-play[aria-busy=false]").wait_for(timeout=180_000)
                times: list[float] = []
                while len(times) < MOVES and (milliseconds := page.evaluate(ONE_MOVE)):
                    times.append(milliseconds)
                print(f"{game}: median {statistics.median(times):.0f} ms, longest {max(times):.0f} of {len(times)}")
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
