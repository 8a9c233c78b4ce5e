"""Runs the examples of the README and of docs/. reader.py says how a page is played."""

import re
import shlex
import shutil

import pytest
from conftest import ROOT
from databases import PASSWORD, only
from kafka_cluster import Cluster
from long_commands import ARE_THE_TESTS, TRIALS, commands_of_the_docs, trial_of
from object_stores import seaweedfs
from processes import Running
from reader import PAGES, Reader, blocks_of, inline_code_of

pytestmark = pytest.mark.release

DOCS = ROOT / "docs"
WITH_OWN_TEST = [
    "connectors",
    "databases",
    "kafka",
    "partitioner",
    "remote-state",
    "running",
    "scale-out",
]


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


@pytest.fixture
def reader(weir):
    return Reader(weir)


def on_topics(kafka, **topics):
    renamed = {f"'topic' = '{shown}'": f"'topic' = '{own}'" for shown, own in topics.items()}
    return {"localhost:9092": kafka.servers, **renamed}


@each_of([page for page in PAGES if page.stem not in WITH_OWN_TEST])
def test_the_examples_of_a_page(reader, page):
    reader.play(page)


def test_connectors(weir, reader):
    weir.write("nginx/access.log", "GET /home\n")
    reader.play(DOCS / "connectors.md", {"/var/log/": ""})
    assert reader.rows["access"] == [{"line": "GET /home"}]


@only("postgres")
def test_databases(reader, db, monkeypatch):
    page = DOCS / "databases.md"
    (commits,) = [text for _, text in blocks_of(page.read_text()) if "weir_commits" in text]
    db.sql(commits, "CREATE TABLE totals (item TEXT PRIMARY KEY, n BIGINT)")
    monkeypatch.setenv("DB_PASSWORD", PASSWORD)
    reader.play(page, {"jdbc:postgresql://localhost/shop": db.url(), "'weir'": f"'{db.name}'"})
    assert db.sql("SELECT * FROM totals ORDER BY item") == [("cup", 1), ("tea", 2)]


@only("postgres")
def test_running(reader, db, monkeypatch):
    db.sql("CREATE TABLE customers AS SELECT 7::BIGINT AS id, 'Ada' AS name")
    monkeypatch.setenv("DB_PASSWORD", PASSWORD)
    monkeypatch.delenv("DB_HOST", raising=False)
    own = {"localhost}/shop": f"127.0.0.1:{db.server.port}}}/{db.name}", "'weir'": f"'{db.name}'"}
    reader.play(DOCS / "running.md", own)
    assert reader.rows["customers"] == [{"id": 7, "name": "Ada"}]


def test_kafka(weir, reader, kafka):
    shutil.copy(kafka.certificate, weir.folder / "ca.pem")
    clicks, events = kafka.topic(), kafka.topic()
    kafka.send(clicks, [{"value": '{"page": "/home"}', "timestamp": 1_772_355_612_000}])
    secure = {"localhost:9093": kafka.secure_servers, 'username="u"': 'username="admin"'}
    reader.play(DOCS / "kafka.md", on_topics(kafka, clicks=clicks, events=events) | secure)
    assert reader.rows["clicks"] == [{"page": "/home", "clicked_at": "2026-03-01 09:00:12Z"}]
    assert kafka.values(events) == ["a"]


def test_scale_out(weir, reader, kafka):
    page = DOCS / "scale-out.md"
    clicks, views = kafka.topic(2), kafka.topic()
    visits = enumerate(["/home", "/home", "/cart", "/home"])
    kafka.send(clicks, [{"value": f'{{"page": "{p}"}}', "partition": n % 2} for n, p in visits])
    reader.play(page, on_topics(kafka, clicks=clicks, views=views))

    command = next(code for code in inline_code_of(page) if code.startswith("weir run"))
    *flags, name = shlex.split(re.sub(r"s3://\S+", "mounted", command))[2:]
    script = (weir.folder / name).read_text()
    expected = {b"/home": b'{"page":"/home","n":3}', b"/cart": b'{"page":"/cart","n":1}'}
    with Running(weir, script, *flags) as first, Running(weir, script, *flags) as second:
        first.until(lambda: {m.key(): m.value() for m in kafka.read(views)} == expected)
        first.stop()
        second.stop()


@pytest.fixture
def kafka_with_agents(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("kafka"), agents=["jolokia", "prometheus"])
    yield cluster
    cluster.tool("stop")


def test_partitioner(reader, kafka_with_agents):
    kafka = kafka_with_agents
    events = kafka.topic(3)
    agents = {
        "http://{host}:8778/jolokia/": kafka.agent_url("jolokia"),
        "http://{host}:9404/metrics": kafka.agent_url("prometheus"),
    }
    reader.play(DOCS / "partitioner.md", on_topics(kafka, events=events) | agents)
    assert sorted(kafka.values(events)) == ["hello"] + ["smooth"] * 20 + ["strict"] * 20
    assert "metric" not in reader.notices


def test_remote_state(reader, tmp_path_factory):
    with seaweedfs(tmp_path_factory.mktemp("s3")) as store:
        reader.variables |= {
            "AWS_ENDPOINT_URL_S3": store.settings["s3.endpoint"],
            "AWS_ACCESS_KEY_ID": store.settings["s3.access-key"],
            "AWS_SECRET_ACCESS_KEY": store.settings["s3.secret-key"],
            "no_proxy": "*",
        }
        reader.play(DOCS / "remote-state.md")


def test_each_long_command_has_a_trial_and_each_trial_a_command():
    commands = commands_of_the_docs()
    assert [c for c in commands if c not in ARE_THE_TESTS and not trial_of(c)] == []
    assert [c for c in TRIALS if c not in commands] == []


def test_the_commands_and_flags_that_the_text_names_exist(weir):
    named = {code for page in PAGES for code in inline_code_of(page)}
    for words in [code.split() for code in named if re.match(r"weir [a-z]+( |$)", code)]:
        usage = weir.call("--help") if words[1] == "help" else weir.call("help", words[1])
        assert usage.status == 0, words
        assert [w for w in words if w.startswith("--") and w not in usage.stdout] == [], words


@each_of(PAGES)
def test_the_links_of_a_page(page):
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
            assert anchor in anchors, f"{path}#{anchor}"
