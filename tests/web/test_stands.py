"""The server, on real sockets."""

import json
import socket
from dataclasses import replace
from types import SimpleNamespace
from urllib.parse import urlsplit

import ifaddr
import pytest
from viewer_kit import bars_on, fetch, piece_of, write_pdf, write_score

from follower.errors import FollowerError
from follower.events import (
    ChoosePiece,
    Commanded,
    GoTo,
    LookAt,
    NextPage,
    Pause,
    PreviousPage,
    StateChanged,
    TurnSpread,
    TurnTo,
)
from follower.position import State
from follower.web.http.access import Access
from follower.web.server import Viewer
from follower.web.state.client_view import ENGRAVING, PREVIEW_BARS

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.fixture(scope="module")
def duet(tmp_path_factory):
    return piece_of(write_score(tmp_path_factory.mktemp("duet") / "duet.xml", parts=("Flute", "Cello")))


@pytest.fixture
def with_pdf(duet, tmp_path):
    return piece_of(duet.path, write_pdf(tmp_path / "own.pdf", 6), names=["-", "1", "13", "25", "37", "-"])


def test_each_stand_turns_its_own_pages_a_bar_ahead(serve, watch, duet):
    daemon = serve(duet, show_part="cello")
    part, score = watch(daemon), watch(daemon, show="Score")
    assert part.until("piece", shown="Part: Cello")
    _, part_ends = bars_on(daemon, part.until("pages", folder=bool), 1)
    _, score_ends = bars_on(daemon, score.until("pages", folder=bool), 1)
    assert score_ends < part_ends

    daemon.play(score_ends - 1, 3.0)
    score.until("place", bar=score_ends - 1)
    assert score.known["pages"]["pictures"] == [1]
    daemon.play(score_ends, 0.5)
    score.until("pages", pictures=[2])
    part.until("place", bar=score_ends)
    assert part.known["pages"]["pictures"] == [1]


def test_a_hand_turn_wins_and_tells_the_tracker(serve, watch, duet):
    daemon = serve(duet)
    stand, other = watch(daemon), watch(daemon)
    first, last = bars_on(daemon, stand.until("pages", folder=bool), 2)
    stand.send(turn=1)
    assert daemon.command() == LookAt(range(first, last + 1))
    daemon.play(2)
    assert stand.until("place", bar=2) and other.until("place", bar=2)
    assert (stand.known["pages"]["pictures"], other.known["pages"]["pictures"]) == ([2], [1])


def test_the_daemons_commands_move_the_stands(serve, watch, duet):
    daemon = serve(duet)
    stand = watch(daemon)
    stand.until("pages", folder=bool)
    forward, back = Commanded(NextPage()), Commanded(PreviousPage())
    for event, picture in [(forward, 2), (forward, 3), (back, 2), (Commanded(GoTo("1"), 1), 1)]:
        daemon.send(event)
        stand.until("pages", pictures=[picture])
    assert daemon.commands.empty()


def test_a_new_layout_keeps_the_place(serve, watch, duet):
    daemon = serve(duet)
    stand = watch(daemon)
    old = stand.until("pages", folder=bool)["folder"]
    daemon.play(30)
    stand.set_up(layout="two", width=30)
    pages = stand.until("pages", folder=lambda folder: folder != old)
    left, right = (bars_on(daemon, pages, picture) for picture in pages["pictures"])
    assert left[0] <= 30 <= right[1]


def test_pdf_stands_share_the_daemons_page(serve, watch, with_pdf):
    daemon = serve(with_pdf)
    single, double = watch(daemon), watch(daemon, layout="two")
    assert single.until("pages", pictures=[2]) and double.until("pages", pictures=[2, 3])
    daemon.turn_to(5)
    assert single.until("pages", pictures=[5]) and double.until("pages", pictures=[4, 5])
    double.send(turn=-1)
    assert daemon.command() == TurnSpread(-1, 2)
    assert single.until("pages", pictures=[2])
    single.send(turn=-1)
    assert double.until("pages", pictures=[1])


def test_an_untaught_pdf_says_that_it_turns_only_by_hand(serve, watch, duet, tmp_path):
    daemon = serve(piece_of(duet.path, write_pdf(tmp_path / "own.pdf", 6)))
    stand = watch(daemon)
    stand.send(turn=1)
    assert "--teach" in stand.until("status", page="2 / 6")["notice"]


def test_a_set_list_is_engraved_ahead_and_keeps_the_chosen_part(serve, watch, duet, tmp_path):
    second = piece_of(write_score(tmp_path / "b.xml", 8, parts=("Horn", "Oboe", "Cello"), title="Second"))
    daemon = serve(duet, second)
    stand = watch(daemon, show="Part: Cello")
    first_folder = stand.until("pages", folder=bool)["folder"]
    stand.send(piece=2)
    assert daemon.command() == ChoosePiece("2")
    daemon.play(40)
    daemon.begin(1)
    assert stand.until("piece", index=1)["shown"] == "Part: Cello"
    assert stand.until("pages", folder=bool)["folder"] != first_folder
    assert stand.known["place"]["bar"] is None
    daemon.begin(0)
    stand.until("piece", index=0)
    assert (stand.known["pages"]["folder"], stand.known["pages"]["pictures"]) == (first_folder, [1])


def test_a_long_score_shows_its_opening_first(serve, watch, tmp_path):
    daemon = serve(piece_of(write_score(tmp_path / "long.xml", 1500)))
    stand = watch(daemon, height=100)
    stand.until("pages", folder=bool)
    assert stand.known["status"]["notice"] == ENGRAVING
    assert bars_on(daemon, stand.known["pages"], 1) == (1, PREVIEW_BARS)
    stand.until("status", notice="")
    assert bars_on(daemon, stand.known["pages"], 1)[1] > PREVIEW_BARS


def test_a_score_that_cannot_be_engraved_falls_back_to_numbers(serve, watch, tmp_path):
    daemon = serve(piece_of(write_score(tmp_path / "s.xml")))
    (tmp_path / "s.xml").unlink()
    stand = watch(daemon)
    stand.until("status", notice=lambda notice: "cannot be engraved: no such file" in (notice or ""))
    daemon.play(3)
    assert stand.until("place", bar=3) and not stand.known["pages"]["folder"]


def test_nonsense_does_nothing(serve, watch, with_pdf):
    daemon = serve(with_pdf)
    stand = watch(daemon)
    setups = [
        {"show": "", "layout": layout, "width": width, "height": 9}
        for layout, width in [([], 9), ("one", float("nan"))]
    ]
    for message in [
        "{",
        "[" * 4000,
        "7",
        '{"turn": 5}',
        '{"piece": 9}',
        '{"begins": "3"}',
        *map(json.dumps, setups),
    ]:
        stand.send(message)
    stand.send(pause=True)
    assert daemon.command() == Pause()


def test_a_stalled_stand_delays_nobody(serve, watch, tmp_path):
    # Each change of piece sends the titles, so that long ones soon fill the socket.
    pieces = [piece_of(write_score(tmp_path / f"{name}.xml", 4)) for name in "ab"]
    daemon = serve(*(replace(piece, score=replace(piece.score, title="x" * 100_000)) for piece in pieces))
    stalled, stand = watch(daemon, show="Bar and beat"), watch(daemon, show="Bar and beat")
    stalled.until("piece", index=0)
    for change in range(1, 152):  # 30 MB, which no socket holds
        daemon.begin(change % 2)
        stand.until("piece", index=change % 2)
    daemon.play(3)
    assert stand.until("place", bar=3)
    assert stalled.until("place", bar=3)
    assert stalled.received < stand.received / 2


def test_other_sites_are_kept_out(serve, watch, with_pdf):
    daemon = serve(with_pdf)
    url, folder = daemon.viewer.url, watch(daemon).until("pages", folder=bool)["folder"]
    port = urlsplit(url).port
    status, headers, _ = fetch(url)
    assert status == 200
    assert "default-src 'none'; script-src 'self'" in headers["Content-Security-Policy"]
    assert headers["Cross-Origin-Resource-Policy"] == "same-origin"
    assert fetch(url, Host=f"localhost:{port}")[0] == 200
    assert fetch(f"{url}socket", Origin=url.rstrip("/"), **UPGRADE)[0] == 101
    for address in ("", "socket", "pdf/0/0/1/100x100"):
        for host in (f"other.test:{port}", f"127.0.0.1.other.test:{port}", "127.0.0.1:80; script-src *"):
            assert fetch(url + address, Host=host, **UPGRADE)[0] == 403
        for origin in ("http://other.test", f"http://127.0.0.1:{port + 1}", "null"):
            assert fetch(url + address, Origin=origin, **UPGRADE)[0] == 403
    for address in (
        "static/../server.py",
        f"{folder}/7/100x100",
        f"{folder[:-1]}1/1/100x100",
        "engraved/x/1/bars",
        "qr.svg",
    ):
        assert fetch(url + address)[0] in (403, 404)


def test_sharing_needs_the_token(serve, watch, with_pdf):
    daemon, other = serve(with_pdf, share=True), serve(with_pdf, share=True).viewer
    viewer, folder = daemon.viewer, watch(daemon).until("pages", folder=bool)["folder"]
    address = urlsplit(viewer.url)
    assert len(address.path) > 20
    assert viewer.url in viewer.invitation()
    assert fetch(f"{viewer.url}{folder}/1/100x100")[0] == 200
    assert fetch(viewer.url.rstrip("/"))[1]["Location"] == address.path
    assert fetch(viewer.url, Host="other.test")[0] == 403
    for prefix in ("/", urlsplit(other.url).path, address.path[:-2] + "/", "/%C3%A9/"):
        for rest in ("", "socket", "static/main.js", "pdf/0/0/1/100x100"):
            assert fetch(f"http://{address.netloc}{prefix}{rest}", **UPGRADE)[0] == 403


@pytest.mark.parametrize(("share", "host"), [(False, "127.0.0.1"), (True, "0.0.0.0")])
def test_only_sharing_listens_beyond_loopback(opened, share, host):
    assert opened(Access(0, share).socket).getsockname()[0] == host


def test_the_invitation_holds_the_network_link_and_its_qr_code(opened, monkeypatch):
    addresses = ["127.0.0.1", "172.17.0.1", ("fe80::1", 0, 0), "192.168.1.20"]
    adapter = ifaddr.Adapter("wifi", "wifi", [ifaddr.IP(address, 24, "wifi") for address in addresses])
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: [adapter])
    access = Access(0, share=True)
    opened(access.socket)
    assert access.network_links() == [access.link("192.168.1.20"), access.link("172.17.0.1")]
    assert access.link("192.168.1.20") in access.invitation()
    assert access.invitation().count("\N{FULL BLOCK}") > 100


def test_a_port_in_use_and_an_unknown_part_are_refused(serve, opened, duet):
    port = opened(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
    with pytest.raises(FollowerError, match=f"on port {port}: address already in use$"):
        serve(duet, port=port)
    with pytest.raises(FollowerError, match="no part 'tuba'"):
        serve(duet, show_part="tuba")


def test_pages_turn_by_hand_before_the_session_begins_and_after_it_ends(opened, watch, with_pdf):
    viewer, commands = opened(Viewer(0)), []
    stand = watch(SimpleNamespace(viewer=viewer))
    stand.until("status", state="stopped")
    output = viewer.show([with_pdf], commands.append, print)
    stand.until("status", state="preparing", page="2 / 6")
    stand.send(turn=1)
    stand.until("status", page="3 / 6")
    output.send([StateChanged(State.WAITING)])
    stand.until("status", state="waiting")
    output.close()
    stand.until("status", state="stopped")
    stand.send(turn=1)
    stand.until("status", page="4 / 6")
    assert commands == [TurnTo(3)]


def test_a_replaced_run_no_longer_reaches_the_stands(serve, watch, duet, with_pdf):
    daemon = serve(with_pdf)
    stand, old = watch(daemon, show="Part: Cello"), daemon.output
    other = watch(daemon)
    address = f"{daemon.viewer.url}{other.until('pages', folder=bool)['folder']}/2/100x100"
    assert fetch(address)[0] == 200
    with pytest.raises(FollowerError, match="no part"):
        daemon.viewer.show([duet], print, print, show_part="tuba")
    assert fetch(address)[0] == 200

    daemon.run(replace(duet, score=replace(duet.score, title="Next")))
    assert stand.until("piece", titles=["Next"])["shown"] == "Part: Cello"
    old.send([StateChanged(State.PAUSED)])
    old.close()
    daemon.play(3, sure=False, state=State.SEARCHING)
    assert stand.until("place", bar=3) and stand.known["status"]["state"] == "searching"
    assert fetch(address)[0] == 404


def test_only_the_stand_that_asked_is_told_of_a_refusal(serve, watch, duet):
    daemon = serve(duet)
    stand, other = watch(daemon, show="Bar and beat"), watch(daemon, show="Bar and beat")
    stand.send(goto="999")
    assert "no bar '999'" in stand.until("status", notice=bool)["notice"]
    daemon.play(2)
    assert other.until("place", bar=2) and not other.known["status"]["notice"]
