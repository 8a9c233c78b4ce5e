"""The page, in headless Chromium."""

import time

import browser
import pytest
from processes import wait_until
from tables import files
from watching import Pipes, serving

MARKUP = "<img src=x onerror=alert(1)><b>"
COLUMNS = "s STRING, ms BIGINT, ts AS TO_TIMESTAMP_LTZ(ms, 3), WATERMARK FOR ts AS ts"
SCRIPT = f"""{files(f"`{MARKUP}`", COLUMNS, "fast")} {files("slow", COLUMNS, "slow")}
    CREATE VIEW v AS SELECT * FROM `{MARKUP}` UNION ALL SELECT * FROM slow;
    SELECT s AS `{MARKUP}`, COUNT(*) AS n
    FROM TABLE(TUMBLE(TABLE v, DESCRIPTOR(ts), INTERVAL '1' SECOND))
    GROUP BY window_start, window_end, s"""


@pytest.fixture
def page(tmp_path):
    with browser.open_page(tmp_path / "profile") as opened:
        yield opened


def test_the_page_shows_a_job(weir, page):
    now = int(time.time()) * 1000
    with Pipes(weir) as pipes:
        fast, slow = pipes.open("fast"), pipes.open("slow")
        with serving(weir, SCRIPT, "--checkpoint-dir=state") as server:
            page.open(server.url)
            until = server.job.until
            until(lambda: page.texts("#health") == ["Healthy"])
            assert page.texts("#rejects") == ["No record has been set aside."]

            fast.write(f"{MARKUP}\u202e,{now - 900_000}\n{MARKUP},never\nb,{now}\n".encode())
            slow.write(f"c,{now - 600_000}\n".encode() * 2)
            until(lambda: page.texts("#holder") == ["slow holds the watermark back by 10 min"])
            until(lambda: page.texts("#results td")[1:] == [MARKUP + "\\u202e", "1"])
            until(lambda: page.texts("#rejects .data") == [f"{MARKUP},never"])
            until(lambda: len(page.texts("#throughput .curve")) == 2 and page.texts("#lag .curve"))
            assert page.texts("#results th") == ["At", MARKUP, "n"]
            assert page.texts("#checkpoints td")[-1] == "committed"

            cards = [card.split("\n") for card in page.texts(".operator")]
            assert cards[0][:5] == [f"Scan {MARKUP}", "rows in", "3", "rows out", "2"]
            assert len(page.texts("#graph path")) == len(cards) - 1
            page.click(".operator")
            assert page.texts("#detail")[0].startswith(f"Scan {MARKUP} (filesystem fast, csv)")

            assert page.texts("main img, td b") == [] and page.complaints == []
            assert all(url.startswith(server.url) for url in page.requested_urls)
            server.job.stop()
    wait_until(lambda: page.texts("#health") == ["No answer"])
    assert page.texts("#rejects .data") == [f"{MARKUP},never"]
