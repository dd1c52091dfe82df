//! Games as environments: action ids and observations here, and the rest in its modules.

mod batches;
mod chance;
mod redeals;

use std::collections::{BTreeMap, BTreeSet};

use cardlaw::env::{Environment, Reward, Settings, State, Turn};
use cardlaw::{Error, Game, Value};
use cardlaw_solver::RandomBot;

use crate::support::*;

fn environment(game: &Game, change: impl FnOnce(&mut Settings)) -> Environment {
    let mut settings = Settings::default();
    change(&mut settings);
    Environment::new(game, &settings).unwrap()
}

fn from_text(text: &str) -> Game {
    Game::from_text(text).unwrap_or_else(|error| panic!("{error}"))
}

fn example_games() -> impl Iterator<Item = Game> {
    examples().into_iter().map(|path| Game::load(&path).unwrap())
}

/// These use every form of the language, and many of them stall or fail on purpose.
fn language_games() -> impl Iterator<Item = Game> {
    law_files("tests/language").into_iter().filter_map(|path| Game::load(path.to_str().unwrap()).ok())
}

fn any_action(state: &State, dice: &mut RandomBot) -> Option<u32> {
    let actions: Vec<u32> = state.legal_actions().chain(state.chance_outcomes().iter().map(|(id, _)| *id)).collect();
    (!actions.is_empty()).then(|| actions[dice.choose(actions.len())])
}

fn parts(state: &State, seat: usize) -> BTreeMap<String, Vec<f32>> {
    let row = state.observation(seat).unwrap();
    let part = |own: cardlaw::env::Part| (own.name, row[own.start..][..own.shape.iter().product()].to_vec());
    state.environment().observation_parts().into_iter().map(part).collect()
}

/// Gives how many decisions were compared.
fn assert_in_step(game: &Game, players: usize, seed: u64) -> usize {
    let [plain, remembering] =
        [false, true].map(|memory| environment(game, |own| (own.players, own.memory) = (Some(players), Some(memory))));
    let (Ok(mut position), Ok(mut state), Ok(mut other)) =
        (game.start(players, seed), plain.start(seed), remembering.start(seed))
    else {
        return 0;
    };
    let mut dice = RandomBot::new(seed);
    for decision in 0..150 {
        let Some(action) = any_action(&state, &mut dice) else { return decision };
        let listed: BTreeMap<u32, String> =
            position.legal_moves().into_iter().map(|own| (own.id.unwrap(), own.text)).collect();
        let numbered: BTreeMap<u32, String> =
            state.legal_actions().map(|id| (id, state.action_text(id).unwrap())).collect();
        assert_eq!((&listed, listed.len()), (&numbered, position.legal_moves().len()), "{}", game.name());
        let name = plain.action_name(action).unwrap();
        assert!(name.starts_with("spare") || name.split('(').next() == listed[&action].split('(').next(), "{name}");
        if decision % 10 == 3 {
            let seat = dice.choose(players);
            let with_memory = parts(&other, seat);
            assert!(parts(&state, seat).iter().all(|(name, numbers)| *numbers == with_memory[name]), "{}", game.name());
        }
        let played = position.play(&listed[&action]);
        if let Err(error) = state.apply(action).and(other.apply(action)) {
            assert!(played.is_err() || position.to_move().is_none() || error.headline().contains("gave up"), "{error}");
            return decision;
        }
    }
    assert_eq!(state.position().unwrap().save(), position.save());
    150
}

#[test]
fn a_state_plays_the_same_game_as_a_position_and_every_move_has_its_own_id() {
    for game in example_games() {
        let compared: usize =
            game.players().rev().cycle().zip(0..3).map(|(players, seed)| assert_in_step(&game, players, seed)).sum();
        assert!(compared >= 3, "{}", game.name());
    }
    let compared: usize = language_games().map(|game| assert_in_step(&game, *game.players().end(), 1)).sum();
    assert!(compared > 2_000, "{compared}");
}

#[test]
fn an_id_names_a_card_and_counts_seats_from_the_one_that_decides() {
    let game = Game::load("go-fish").unwrap();
    let fish = environment(&game, |own| own.players = Some(3));
    let (mut position, mut dice, mut askers) = (game.start(3, 5).unwrap(), RandomBot::new(0), BTreeSet::new());
    while play_at_random(&mut position, &mut dice).is_some() {
        for listed in position.legal_moves() {
            let [Value::Seat(asker), Value::Seat(asked), Value::Tag(rank)] = &listed.arguments[..] else { continue };
            assert_eq!(
                fish.action_name(listed.id.unwrap()).unwrap(),
                format!("Ask(+{}, {rank})", (asked + 3 - asker) % 3)
            );
            askers.insert(*asker);
        }
    }
    assert_eq!(askers.len(), 3);
}

const MARKED: &str = r#"define game "Marked" for 1 player.
import std.hands.
define property Card.Mark (Number) = 0.
define state Main.
define transition Start to Main.
after Transition(_, Main) then
    shuffle Input.Deck.
    deal 3 from Input.Deck.
    P1.Hand.Top.Mark = 1.
    P1.Hand.Bottom.Mark = 3.
define operation Score(Originator (Player), Card (Item)): { Originator.Score = Card.Mark. Originator.HasWon = true. }
Score(_, Card where Card is in Originator.Hand) is allowed.
Card (3):
    Name: Cat
"#;

#[test]
fn unlike_copies_take_spare_ids_by_where_they_lie_and_not_by_how_the_shuffle_went() {
    let marked = environment(&from_text(MARKED), |_| {});
    for seed in 0..12 {
        let state = marked.start(seed).unwrap();
        let outcome = |id: u32| {
            let mut fork = state.clone();
            fork.apply(id).unwrap();
            (marked.action_name(id).unwrap(), fork.rewards()[0])
        };
        let expected =
            [("Score(Cat)", 1.0), ("spare 1", 0.0), ("spare 2", 3.0)].map(|(name, score)| (name.to_owned(), score));
        assert_eq!(state.legal_actions().map(outcome).collect::<Vec<_>>(), expected);
        assert_eq!(parts(&state, 0)["me.Hand.places"][..8], [1.0, 1.0, 1.0, 0.0, 1.0, 3.0, 0.0, 0.0]);
    }
    let refusal = environment(&from_text(MARKED), |own| own.spare_actions = Some(1)).start(0).unwrap_err();
    assert!(refusal.to_string().contains("set `spare_actions` to 2 or more"), "{refusal}");
}

#[test]
fn an_observation_counts_what_the_view_shows() {
    for game in example_games() {
        let (names, remembering) = (game.cards(), environment(&game, |own| own.memory = Some(true)));
        let (mut state, mut dice) = (remembering.start(2).unwrap(), RandomBot::new(2));
        for _ in 0..40 {
            let mut fork = state.clone();
            let Some(Ok(())) = any_action(&state, &mut dice).map(|action| fork.apply(action)) else { break };
            state = fork;
        }
        let seat = remembering.players() - 1;
        let (view, parts) = (state.position().unwrap().seat_view(seat).unwrap(), parts(&state, seat));
        let mut compared = 0;
        for zone in view.seats[seat].zones.iter().filter(|zone| zone.parent.is_none()) {
            assert_eq!(parts[&format!("me.{}.count", zone.name)], [(zone.cards.len() + zone.hidden) as f32]);
            for (ending, is_seen) in [("cards", true), ("known", false)] {
                let Some(counts) = parts.get(&format!("me.{}.{ending}", zone.name)) else { continue };
                let count = |card: &cardlaw::view::Card| {
                    zone.cards.iter().filter(|own| own.name == card.name && own.seen == is_seen).count()
                };
                assert_eq!(
                    *counts,
                    names.iter().map(|card| count(card) as f32).collect::<Vec<_>>(),
                    "{}: {}",
                    game.name(),
                    zone.name
                );
                compared += 1;
            }
        }
        for (name, value) in &view.seats[seat].values {
            if let Value::Number(number) = value {
                assert_eq!(parts[&format!("me.{name}")][0], *number as f32, "{}: {name}", game.name());
                compared += 1;
            }
        }
        assert!(compared > 0 || view.seats[seat].zones.is_empty(), "{}", game.name());
    }
}

#[test]
fn a_hint_is_observed_as_the_cards_that_it_rules_out() {
    let game = Game::load("hanabi").unwrap();
    let (hanabi, cards) = (environment(&game, |_| {}), game.cards());
    let mut state = hanabi.start(1).unwrap();
    let hint = state.legal_actions().find(|&id| hanabi.action_name(id).unwrap() == "Hint(+1, One)").unwrap();
    let hand = state.position().unwrap().seat_view(0).unwrap().seats[1].zone("Hand").unwrap().cards.clone();
    state.apply(hint).unwrap();
    let is_one = |card: &cardlaw::view::Card| card.values["Value"] == Value::Tag("One".to_owned());
    for (held, ruled_out) in hand.iter().zip(parts(&state, 1)["me.Hand.hints"].chunks(cards.len())) {
        assert_eq!(
            ruled_out,
            cards.iter().map(|card| f32::from(is_one(card) != is_one(&held.printed))).collect::<Vec<_>>()
        );
    }
    assert!(!parts(&state, 1).contains_key("me.Hand.cards"));
}

#[test]
fn rewards_are_scores_or_wins_and_more_is_always_better() {
    let game = Game::load_with("hearts", &cardlaw::Options::default().set("PlayTo", "0")).unwrap();
    let [by_score, by_win] = [None, Some(Reward::Win)].map(|reward| {
        let (mut state, mut dice) =
            (environment(&game, |own| own.reward = reward).start(3).unwrap(), RandomBot::new(3));
        while let Some(action) = any_action(&state, &mut dice) {
            assert_eq!(state.rewards(), [0.0; 4]);
            state.apply(action).unwrap();
        }
        state
    });
    let end = by_score.position().unwrap();
    assert_eq!(by_score.rewards(), end.exact_scores().iter().map(|score| -score).collect::<Vec<_>>());
    assert_eq!(
        by_win.rewards(),
        (0..4).map(|seat| if end.winners().contains(&seat) { 1.0 } else { -1.0 }).collect::<Vec<_>>()
    );
}

#[test]
fn an_action_that_is_not_legal_changes_nothing_and_a_long_game_is_cut_off() {
    let leduc = environment(&Game::load("leduc").unwrap(), |own| (own.max_decisions, own.memory) = (1, Some(false)));
    let mut state = leduc.start(0).unwrap();
    let (before, legal) = (state.observation(0).unwrap(), state.legal_actions().collect::<Vec<_>>());
    for action in (0..9).chain([u32::MAX]).filter(|action| !legal.contains(action)) {
        assert!(matches!(state.apply(action), Err(Error::Request(_))));
    }
    assert_eq!((state.observation(0).unwrap(), state.history()), (before, &[][..]));
    assert!(state.observation(2).is_err() && state.information_state(0).is_err() && state.redeal(0, 0).is_err());
    state.apply(legal[0]).unwrap();
    assert_eq!((state.turn(), state.legal_actions().len()), (Turn::CutOff, 0));
}

#[test]
fn a_stall_a_fault_and_a_search_that_gives_up_are_errors() {
    let go = "define game \"Odd\" for 1 player.\ndefine property Card.Worth (Number) = 1.\nGo(Originator.Score is 0) is allowed.
Card (40):\n    Name: Cat\ndefine zone Table.\ndefine operation Go(Originator (Player)):\n    ";
    let endings = [
        ("P1.Score = 1.", "stalled"),
        ("P1.Score = 1 / P1.Score.", "division by zero"),
        (
            "move Input.Deck to State.General.Table.\n    P1 picks 1 or more Cards in State.General.Table such that Cards.Top is empty.",
            "gave up",
        ),
    ];
    for (effect, words) in endings {
        let mut state = environment(&from_text(&format!("{go}{effect}")), |_| {}).start(0).unwrap();
        let error = state.apply(any_action(&state, &mut RandomBot::new(0)).unwrap()).unwrap_err();
        assert!(matches!(error, Error::Fault(_)) && error.headline().contains(words), "{error}");
        assert_eq!((state.turn(), state.legal_actions().len()), (Turn::Failed, 0));
    }
}

#[test]
fn a_state_resumes_from_a_scenario_or_from_a_save() {
    let roots = Game::load_roots("monster-lab", &Default::default()).unwrap();
    let game = Game::holding_scenario(&roots, "A busy turn").unwrap();
    let position = game.begin(cardlaw::Start::scenario("A busy turn")).unwrap();
    let lab = environment(game, |own| own.players = Some(position.players()));
    for mut own in [position.clone(), cardlaw::Position::load(&position.save()).unwrap()] {
        let mut state = lab.resume(&own).unwrap();
        let last = state.legal_actions().last().unwrap();
        state.apply(last).and(own.play_id(last)).unwrap();
        assert_eq!(state.position().unwrap().save(), own.save());
    }
    assert!(lab.resume(&Game::load("leduc").unwrap().start(2, 0).unwrap()).is_err());
}

#[test]
fn a_bid_of_nothing_is_observed_apart_from_no_bid() {
    let spades = environment(&Game::load("spades").unwrap(), |_| {});
    let mut state = spades.start(0).unwrap();
    let (Turn::Seat(seat), Some(nil)) = (state.turn(), state.legal_actions().next()) else { panic!() };
    assert_eq!((&*spades.action_name(nil).unwrap(), &parts(&state, seat)["me.Bid"][..]), ("Bid(0)", &[0.0, 0.0][..]));
    state.apply(nil).unwrap();
    assert_eq!(parts(&state, seat)["me.Bid"], [0.0, 1.0]);
}
