import pickle

import pytest
from pettingzoo.test import api_test, seed_test

import cardlaw


# PettingZoo spares only its own card games these, by their names.
@pytest.mark.filterwarnings("ignore:Observation space for each agent probably", "ignore:Action mask numpy array is all")
def test_every_example_passes_the_api_test_and_the_seed_test(example):
    game = cardlaw.load(example)
    api_test(cardlaw.pettingzoo.env(game), num_cycles=300)
    seed_test(lambda: cardlaw.pettingzoo.env(game), num_cycles=100)


def test_each_agent_is_paid_once_and_sees_only_its_own_mask():
    env, paid = cardlaw.pettingzoo.env("leduc", render_mode="ansi"), {}
    env.reset(seed=1)
    assert not env.observe("player_1")["action_mask"].any()
    assert env.render() == cardlaw.load("leduc").start(seed=1).table()
    assert pickle.loads(pickle.dumps(env)).render() == env.render()
    for agent in env.agent_iter():
        observation, reward, terminated, _, _ = env.last()
        paid[agent] = paid.get(agent, 0) + reward
        env.step(None if terminated else observation["action_mask"].argmax())
    assert list(paid.values()) == env.unwrapped.game_state.position().scores != [0, 0]


def test_a_long_game_is_truncated():
    env = cardlaw.pettingzoo.env("hearts", max_decisions=1)
    env.reset(seed=0)
    env.step(env.last()[0]["action_mask"].argmax())
    assert all(env.truncations.values()) and not any(env.terminations.values())
