"""Decisions a second at random Hearts, one deal a game, beside OpenSpiel's C++ Hearts. Run it on an idle machine.

The two take turns, and each figure is the median of seven runs. Dealing is timed, and only the players' decisions count.
"""

import random
import statistics
import time
from collections.abc import Callable
from functools import partial

import pyspiel
from open_spiel.python import observation

import cardlaw

ROUNDS = 7
GAMES = 3_000
BATCH = 512
STEPS = 2_000

GAME = cardlaw.load("hearts", options={"PlayTo": 0, "FirstPass": 1})
HEARTS = cardlaw.Environment(GAME)
REMEMBERING = cardlaw.Environment(GAME, memory=True)
THEIRS = pyspiel.load_game("hearts")
# It fills the only tensor that their Hearts has, far sooner than `information_state_tensor` makes a list of it.
OBSERVER = observation.make_observation(THEIRS, observation.INFO_STATE_OBS_TYPE)


def our_loop(observes: bool, environment: cardlaw.Environment) -> int:
    decisions = 0
    for seed in range(GAMES):
        state = environment.start(seed)
        while not state.is_over:
            if observes:
                state.observation()
            state.apply(random.choice(state.legal_actions()))
            decisions += 1
    return decisions


def deal_theirs() -> pyspiel.State:
    """A shuffled list deals far sooner than asking each chance node for its outcomes."""
    state, deck = THEIRS.new_initial_state(), list(range(52))
    random.shuffle(deck)
    # The first outcome is the direction of passing.
    for outcome in [1, *deck]:
        state.apply_action(outcome)
    return state


def their_loop(observes: bool, deal: Callable[[], pyspiel.State]) -> int:
    decisions = 0
    for _ in range(GAMES):
        state = deal()
        while not state.is_terminal():
            if observes:
                OBSERVER.set_from(state, state.current_player())
            state.apply_action(random.choice(state.legal_actions()))
            decisions += 1
    return decisions


def our_batch(observes: bool, threads: int | None) -> int:
    batch = HEARTS.batch(BATCH, threads=threads, observations=observes)
    for _ in range(STEPS):
        batch.step(batch.random_actions())
    return BATCH * STEPS


def rate(run: Callable[[], int]) -> float:
    started = time.perf_counter()
    return run() / (time.perf_counter() - started)


def main() -> None:
    for observes in (False, True):
        runs: dict[str, Callable[[], int]] = {
            "pyspiel, a loop": partial(their_loop, observes, deal_theirs),
            "pyspiel, a loop from one deal": partial(their_loop, observes, deal_theirs().clone),
            "cardlaw, a loop": partial(our_loop, observes, HEARTS),
            "cardlaw, a loop with memory": partial(our_loop, observes, REMEMBERING),
            "cardlaw, a batch on one thread": partial(our_batch, observes, 1),
            "cardlaw, a batch on all cores": partial(our_batch, observes, None),
        }
        rounds = [{name: rate(run) for name, run in runs.items()} for _ in range(ROUNDS)]
        print("With an observation" if observes else "With no observation")
        for name in runs:
            print(f"  {name:<32}{statistics.median(own[name] for own in rounds):>12,.0f}")


if __name__ == "__main__":
    main()
