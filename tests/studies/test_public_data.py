import functools
import gzip
import hashlib
import http.server
import json
import threading

import pytest

from tests.studies.support import write_arff
from tests.support import SHARED, needs_shared
from winnowlab.cli.app import run
from winnowlab.core.errors import InputError
from winnowlab.studies import aeeem, public_data
from winnowlab.studies.public_data import Origin, PublicData, origins

CONTENT = b"a,b\n" * 1000


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if (content := self.server.files.get(self.path)) is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if self.server.breaks_off else content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """While it runs, the only public files are those that `publish` puts on it."""
    known = {}
    monkeypatch.setattr(public_data, "origins", lambda: known)
    monkeypatch.setenv("WINNOWLAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("WINNOWLAB_DATA", raising=False)
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:

        def publish(name, content, gunzip=False):
            server.files[f"/{name}"] = content
            url = f"http://127.0.0.1:{server.server_port}/{name}"
            known[name] = Origin("Made by us", url, hashlib.sha256(content).hexdigest(), gunzip)
            return url

        server.files, server.asked, server.breaks_off, server.publish = {}, [], False, publish
        threading.Thread(target=functools.partial(server.serve_forever, 0.01)).start()
        yield server
        server.shutdown()


def located(name, folder=None):
    return PublicData.within(folder).located(f"public:{name}")


@pytest.mark.parametrize("packed", [False, True])
def test_a_file_is_downloaded_once_and_again_if_its_copy_is_damaged(server, tmp_path, packed):
    server.publish("set/a.csv", gzip.compress(CONTENT) if packed else CONTENT, packed)
    assert [located("set/a.csv").read_bytes() for _ in range(2)] == [CONTENT] * 2
    assert len(server.asked) == 1
    for path in (tmp_path / "cache" / "set").iterdir():
        path.write_text("damaged")
    assert located("set/a.csv").read_bytes() == CONTENT


@pytest.mark.parametrize("fault", ["other content", "broken off", "gone", "no answer"])
def test_a_failed_download_names_its_cure_and_leaves_nothing(server, tmp_path, fault):
    url = server.publish("set/a.csv", CONTENT)
    server.breaks_off = fault == "broken off"
    if fault == "other content":
        server.files["/set/a.csv"] += b"!"
    elif fault == "gone":
        server.files.clear()
    elif fault == "no answer":
        server.shutdown()
        server.server_close()
    with pytest.raises(InputError) as raised:
        located("set/a.csv")
    assert all(part in str(raised.value) for part in ("set/a.csv ", url, "--data-dir"))
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_the_users_folder_comes_first(server, tmp_path, monkeypatch):
    for name in ("a.csv", "b.csv"):
        server.publish(name, CONTENT)
    (tmp_path / "a.csv").touch()
    assert located("a.csv", tmp_path) == tmp_path / "a.csv"
    monkeypatch.setenv("WINNOWLAB_DATA", str(tmp_path))
    assert [located("a.csv"), located("b.csv")] == [tmp_path / "a.csv", tmp_path / "cache" / "b.csv"]
    with pytest.raises(InputError, match="there is no folder"):
        located("a.csv", tmp_path / "misspelt")
    assert server.asked == ["/b.csv"]


def test_a_study_fetches_only_the_part_that_it_runs_and_shows_the_credit(server, tmp_path, capsys):
    for seed, name in enumerate("ab"):
        server.publish(f"set/{name}.arff", write_arff(tmp_path / "made.arff", seed).read_bytes())
    study = tmp_path / "study.toml"
    study.write_text('format = 1\ndata = "public:set/*.arff"\nmethods = "all"\nlearner = "naive_bayes"\nfolds = 2')
    assert run(["study", str(study), "--data", "b"]) == 0
    assert "Data: Made by us." in capsys.readouterr().out
    assert server.asked == ["/set/b.arff"]
    server.files.clear()
    assert run(["study", str(study)]) == 2
    assert "cannot download set/a.arff" in capsys.readouterr().err


@needs_shared
def test_the_addresses_and_checksums_are_the_published_ones():
    published = json.loads((SHARED / "data" / "origins.json").read_text())
    for name, origin in origins().items():
        assert (origin.url, origin.sha256) == (published[name]["url"], published[name]["sha256"])


@needs_shared
@pytest.mark.parametrize("name", aeeem.PARTS)
def test_two_downloads_are_joined_into_the_table_of_76_columns(server, name):
    for part in aeeem.PARTS[name]:
        server.publish(part, (SHARED / "data" / part).read_bytes())
    ours, theirs = (path.read_text().partition("@data") for path in (located(name), SHARED / "data" / name))
    assert ours[0].count("@attribute") == 77
    assert ours[2].split() == theirs[2].split()


@needs_shared
def test_tables_of_different_projects_are_not_joined():
    with pytest.raises(InputError, match="disagree"):
        aeeem.joined(SHARED / "data/aeeem/EQ.arff", SHARED / "data/aeeem/change-metrics/lucene.csv")
