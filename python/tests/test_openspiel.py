import pickle

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy, rl_environment
from open_spiel.python.algorithms import exploitability, ismcts, mcts

import cardlaw


@pytest.fixture(scope="module")
def leduc():
    return cardlaw.openspiel.load("leduc", zero_sum=True)


def past_chance(state, dice):
    while state.is_chance_node():
        state.apply_action(dice.choice([outcome for outcome, _ in state.chance_outcomes()]))
    return state


def test_every_example_passes_the_random_sim_test(example):
    game = cardlaw.openspiel.load(example, max_decisions=60)
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)


def test_leduc_has_its_known_information_states_and_nash_conv(leduc):
    pyspiel.random_sim_test(leduc, num_sims=20, serialize=True, verbose=False)
    uniform = policy.TabularPolicy(leduc)
    assert len(uniform.states) == 936
    assert exploitability.nash_conv(leduc, uniform) == pytest.approx(4.747222222, abs=1e-9)


def test_the_python_search_plays_hearts_from_resampled_states():
    game, dice = cardlaw.openspiel.load(cardlaw.load("hearts", options={"PlayTo": 0})), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, dice), 10.0, 5, random_state=dice)
    state = past_chance(game.new_initial_state(), dice)
    while not state.is_terminal():
        player = state.current_player()
        sample = state.resample_from_infostate(player, pyspiel.UniformProbabilitySampler(0, 0.0, 1.0))
        assert sample.information_state_string(player) == state.information_state_string(player)
        assert sample.legal_actions() == state.legal_actions()
        state.apply_action(bot.step(state))
    assert sum(state.returns()) in (-26, -78)


def test_a_clone_starts_no_game_and_a_resampled_state_is_serialised(leduc):
    assert leduc.new_initial_state().clone()._progress.state is None
    state = past_chance(leduc.new_initial_state(), np.random.RandomState(0))
    sample = state.resample_from_infostate(0, lambda: 0.7)
    assert str(pickle.loads(pickle.dumps(sample))) == str(sample) != str(state)
    assert str(pickle.loads(pickle.dumps(leduc)).new_initial_state()) == str(leduc.new_initial_state())


def test_it_is_registered_and_fits_the_rl_environment():
    step = rl_environment.Environment(pyspiel.load_game("cardlaw(game=euchre)")).reset()
    assert len(step.observations["info_state"][0]) == cardlaw.Environment("euchre", memory=True).observation_size


def test_a_game_that_is_not_zero_sum_cannot_be_played_as_one():
    state = cardlaw.openspiel.load(cardlaw.load("hearts", options={"PlayTo": 0}), zero_sum=True).new_initial_state()
    with pytest.raises(ValueError, match="zero-sum"):
        while True:
            state.apply_action(state.legal_actions()[0])
