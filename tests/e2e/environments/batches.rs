//! Many games in one step.

use cardlaw::env::Batch;
use cardlaw_solver::seed_of_game;

use super::*;

#[test]
fn a_batch_plays_the_games_that_single_states_would_on_any_number_of_threads() {
    let leduc = environment(&Game::load("leduc").unwrap(), |own| own.max_decisions = 6);
    let (size, actions) = (leduc.observation_size(), leduc.action_count());
    for threads in [1, 3] {
        let mut batch = Batch::new(&leduc, 101, 5, Some(threads)).unwrap();
        let mut singles: Vec<(u64, State)> =
            (0..101).map(|number| (number, leduc.start(seed_of_game(5, number)).unwrap())).collect();
        let (mut observations, mut masks, mut endings) =
            (vec![9.0; 101 * size], vec![true; 101 * actions], BTreeSet::new());
        for _ in 0..12 {
            let (seats, chosen) = (batch.observe(&mut observations, &mut masks).unwrap().seats, batch.random_actions());
            let outcomes = batch.step(&chosen, &mut [], &mut []).unwrap();
            for (at, (number, state)) in singles.iter_mut().enumerate() {
                assert_eq!(state.turn(), Turn::Seat(seats[at]));
                assert_eq!(observations[at * size..][..size], state.observation(seats[at]).unwrap());
                assert!((0..actions as u32).filter(|&id| masks[at * actions + id as usize]).eq(state.legal_actions()));
                state.apply(chosen[at]).unwrap();
                let ending = (outcomes.finished[at], outcomes.cut_off[at]);
                assert_eq!(ending, (state.turn() == Turn::Finished, state.turn() == Turn::CutOff));
                assert!(outcomes.rewards[at * 2..][..2].iter().map(|&own| f64::from(own)).eq(state.rewards()));
                endings.insert(ending);
                if ending != (false, false) {
                    *number += 101;
                    *state = leduc.start(seed_of_game(5, *number)).unwrap();
                }
            }
        }
        assert_eq!(endings.len(), 3);
    }
}

#[test]
fn one_illegal_action_leaves_the_whole_batch_as_it_was() {
    let leduc = environment(&Game::load("leduc").unwrap(), |_| {});
    let mut batch = Batch::new(&leduc, 3, 0, Some(1)).unwrap();
    let mut actions = batch.random_actions();
    assert!(batch.step(&actions[..2], &mut [], &mut []).is_err() && batch.step(&actions, &mut [0.0], &mut []).is_err());
    actions[2] = 99;
    assert!(batch.step(&actions, &mut [], &mut []).unwrap_err().headline().starts_with("in game 2 of the batch"));
    assert!(batch.states().all(|state| state.history().is_empty()));
    for (size, threads) in [(0, None), (usize::MAX, None), (1, Some(0)), (1, Some(usize::MAX))] {
        assert!(matches!(Batch::new(&leduc, size, 0, threads), Err(Error::Request(_))));
    }
}
