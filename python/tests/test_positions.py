import copy
import json
import pickle
import random
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import cardlaw

COMMAND = Path(sys.executable).with_name("cardlaw")

FAULTY = """define game "<b>Faulty</b>" for 1 player.
import std.hands.
define operation Divide(Originator (Player)): Originator.Score = 1 / Originator.Score.
define state Main.
define transition Start to Main.
after Transition(_, Main) then deal 1 from Input.Deck.
Divide(_) is allowed.
Card:
    Name: "<script>Señor"
    Description: "\\"><img src=x>"
"""


def command(*arguments):
    return subprocess.run([COMMAND, *arguments], capture_output=True, encoding="utf-8", check=False)


def test_every_example_plays_undoes_forks_and_pickles(example):
    position, dice = cardlaw.load(example).start(seed=3), random.Random(3)
    first = position.view(0)
    for _ in range(25):
        if position.is_over:
            break
        move = dice.choice(position.legal_moves())
        assert position.why(move).legal
        forks = [position.fork(), copy.deepcopy(position)]
        for own, given in zip([position, *forks], [move, move.text, move.id], strict=True):
            own.play(given)
        assert all(fork.history == position.history for fork in forks)
    assert position._repr_html_().startswith("<div>") and str(position)
    again = pickle.loads(pickle.dumps(position))
    assert again.view(0) == position.view(0)
    while again.undo():
        pass
    assert again.view(0) == first


def test_the_command_is_installed_and_opens_a_save_from_python():
    position = cardlaw.load("oh-hell", options={"Tricks": 2}).start(4, 2**64 - 1)
    position.play("bid 1")
    position.save_file(Path("a save.json"))
    listed = json.loads(command("legal", "--load", "a save.json", "--json").stdout)["moves"]
    assert [(own["text"], own["id"]) for own in listed] == [(own.text, own.id) for own in position.legal_moves()]
    assert cardlaw.Position.load_file("a save.json").history == ["Bid(P1, 1)"]
    assert command("--version").stdout.split() == ["cardlaw", cardlaw.__version__]
    assert [command("why", "leduc", move).returncode for move in ("raise", "Raise(P2)", "dance")] == [0, 1, 2]


def test_ctrl_c_ends_the_command():
    with subprocess.Popen([COMMAND, "pipe", "leduc"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as pipe:
        pipe.stdin.write(b'{"cmd": "new"}\n')
        pipe.stdin.flush()
        assert json.loads(pipe.stdout.readline())["ok"]
        pipe.send_signal(signal.SIGINT)
        assert pipe.wait() == -signal.SIGINT


def test_ctrl_c_ends_a_simulation():
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        cardlaw.load("hearts").simulate(10**12)


def test_an_illegal_move_carries_its_explanation_to_another_process():
    position = cardlaw.load("oh-hell").start(4, 1)
    with pytest.raises(cardlaw.IllegalMove) as raised:
        position.play("bid 12")
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.explanation == position.why("bid 12") and str(error) == str(error.explanation)
    assert error.explanation.reasons[0].rule == "Bid what you hold" and position.history == []


def test_mistakes_and_faults_have_their_places():
    with pytest.raises(cardlaw.RulesError) as raised:
        cardlaw.load_files({"game.law": FAULTY.replace("Originator.Score =", "Originator.Scroe =")})
    assert [(own.file, own.line) for own in raised.value.diagnostics] == [("game.law", 3)]
    assert raised.value.code == raised.value.diagnostics[0].code == "unknown-name"
    position = cardlaw.load_files({"game.law": FAULTY}).start()
    with pytest.raises(cardlaw.Fault, match="division by zero") as fault:
        position.play("divide")
    assert fault.value.code == "arithmetic"
    assert position.status == "failed" and position.undo() and position.status == "deciding"


@pytest.mark.parametrize(
    "ask",
    [
        lambda game: cardlaw.load("herts"),
        lambda game: cardlaw.Game.from_json("{}"),
        lambda game: cardlaw.Position.load("{"),
        lambda game: game.start(3),
        lambda game: game.start(seed=-1),
        lambda game: game.scenario("None such"),
        lambda game: game.simulate(bots=[]),
        lambda game: game.start().view(-1),
        lambda game: game.start().view(2),
        lambda game: game.start().play(-1),
        lambda game: game.start().choose("search:0"),
        lambda game: cardlaw.Environment(game, player=2),
        lambda game: cardlaw.Environment(game, places=10**9),
        lambda game: cardlaw.Environment(game).start().apply(99),
        lambda game: cardlaw.Environment(game).batch(0),
    ],
)
def test_a_request_that_makes_no_sense_says_so_briefly(ask):
    with pytest.raises(cardlaw.RequestError) as raised:
        ask(cardlaw.load("leduc"))
    assert 10 < len(str(raised.value)) < 500 and raised.value.diagnostics


def test_a_file_in_another_encoding_loads_with_a_warning():
    with pytest.warns(cardlaw.MisreadWarning, match="not UTF-8"):
        game = cardlaw.load_files({"game.law": FAULTY.encode("cp1252")})
    assert game.cards[0]["name"] == "<script>Señor"


def test_a_pickled_game_outlives_its_file():
    Path("game.law").write_text(FAULTY, encoding="utf-8")
    pickled = pickle.dumps(cardlaw.load(Path(".")))
    Path("game.law").unlink()
    assert pickle.loads(pickled).start().legal_moves()[0].arguments == [0]


def test_a_notebook_shows_text_as_text_and_no_hidden_card():
    html = cardlaw.load_files({"game.law": FAULTY}).start()._repr_html_()
    assert "&lt;script&gt;Señor" in html and not any(tag in html for tag in ("<script", "<img", "<b>Faulty"))
    position = cardlaw.load("leduc").start(deck=["KS", "JH"])
    assert [card in position.show(1)._repr_html_() for card in ("KS", "JH")] == [False, True]


def test_scenarios_queries_and_simulations_are_the_commands():
    game = cardlaw.load("monster-lab")
    assert game.test() == json.loads(command("test", "monster-lab", "--json").stdout)["scenarios"]
    position = game.scenario("A busy turn")
    assert len(position.query("X is in P1.Hand")) > 0
    assert (position.query("P1.Score >= 0"), position.query("P1.Score < 0")) == ([{}], [])
    ours = cardlaw.load("leduc").simulate(50, seed=4)
    assert ours["wins"] == json.loads(command("simulate", "leduc", "--games=50", "--seed=4", "--json").stdout)["wins"]
