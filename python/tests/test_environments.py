import multiprocessing
import pickle
import random
import sys
import threading
import time

import numpy as np
import pytest

import cardlaw


def play(state, decisions, dice):
    for _ in range(decisions):
        if not state.is_over:
            state.apply(dice.choice(state.legal_actions() or [outcome for outcome, _ in state.chance_outcomes()]))
    return state


def test_every_example_has_a_mask_and_named_parts(example):
    environment = cardlaw.Environment(example)
    state = play(environment.start(1), 1, random.Random(1))
    mask, observation = state.mask(), state.observation(0)
    assert (mask.dtype, mask.shape) == (np.bool_, (environment.action_count,))
    assert np.flatnonzero(mask).tolist() == state.legal_actions()
    parts = environment.split(observation)
    assert observation.dtype == np.float32 and parts["seat"][0] == 1
    assert np.array_equal(np.concatenate([part.ravel() for part in parts.values()]), observation)
    assert len(parts) == len(environment.observation_parts)


@pytest.mark.parametrize("explicit_chance", [False, True])
def test_a_state_is_pickled_with_its_redeals(explicit_chance):
    environment, dice = (
        cardlaw.Environment("hearts", perfect_recall=True, explicit_chance=explicit_chance),
        random.Random(0),
    )
    state = play(play(environment.start(5), 70, dice).redeal(2, 9), 3, dice)
    again = pickle.loads(pickle.dumps(state))
    assert (again.table(), again.information_state(2)) == (state.table(), state.information_state(2))


def test_a_resumed_state_is_pickled_with_its_position():
    position = cardlaw.load("monster-lab").scenario("A busy turn")
    state = play(cardlaw.Environment(position.game, players=position.players).resume(position), 2, random.Random(0))
    assert pickle.loads(pickle.dumps(state)).position().save() == state.position().save()


def test_a_batch_gives_arrays_of_its_games():
    environment = cardlaw.Environment("leduc")
    batch, paid = environment.batch(50, seed=1), 0
    step = batch.observe()
    for _ in range(10):
        assert np.array_equal(step.observations[-1], batch[-1].observation()) and step.players[3] == batch[3].player
        assert np.array_equal(environment.split(step.observations)["seat"].argmax(1), step.players)
        step = batch.step(step.masks.argmax(1).astype(np.uint8))
        assert step.rewards.shape == (50, 2) and not step.rewards[~step.finished].any() and not step.cut_off.any()
        paid += np.abs(step.rewards).sum()
    assert environment.batch(50, observations=False).observe().observations.shape == (50, 0)
    assert paid > 0 and len(list(batch)) == 50
    with pytest.raises(TypeError, match="one integer for each game"):
        batch.step(batch.random_actions() + 0.5)


def test_a_batch_lets_other_threads_run():
    batch, ticks, is_done = cardlaw.Environment("hearts").batch(2000), [], threading.Event()

    def tick():
        while not is_done.is_set():
            ticks.append(None)
            time.sleep(0)

    actions, interval, ticker = batch.random_actions(), sys.getswitchinterval(), threading.Thread(target=tick)
    batch.step(actions)
    # The lock is then never taken away, so the other thread runs only if a step gives it up.
    sys.setswitchinterval(1000)
    try:
        ticker.start()
        before = len(ticks)
        for _ in range(50):
            batch.step(batch.random_actions())
        assert len(ticks) > before
    finally:
        is_done.set()
        sys.setswitchinterval(interval)
        ticker.join()


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_batch_refuses_a_forked_process_and_does_not_hang():
    batch = cardlaw.Environment("leduc").batch(4)

    def child():
        with pytest.raises(cardlaw.RequestError, match="another process"):
            batch.observe()

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    assert process.exitcode == 0


def test_a_search_that_gives_up_is_an_error():
    rules = """define game "Vast" for 1 player.
define zone Table.
define state Main.
define transition Start to Main.
after Transition(_, Main) then
    move Input.Deck to State.General.Table.
    P1 picks 1 or more Cards in State.General.Table such that Cards.Top is empty.
Card (40):
    Name: Cat
"""
    with pytest.raises(cardlaw.Fault, match="gave up") as raised:
        cardlaw.Environment(cardlaw.load_files({"game.law": rules})).start()
    assert raised.value.diagnostics[0].line == 7


def test_a_redeal_warns_of_the_secret_values_that_it_cannot_draw():
    with pytest.warns(RuntimeWarning, match="State.Seepage"):
        cardlaw.Environment("colony", memory=True).start().redeal(0, 0)
