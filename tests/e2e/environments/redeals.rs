//! Redealing for a seat, and that nothing a seat is given depends on a secret.

use super::*;
use crate::twin_games::{play_on, twins};

fn as_seen(state: &State, seat: usize) -> (Vec<f32>, String, Vec<u32>) {
    let legal = state.legal_actions().filter(|_| state.turn() == Turn::Seat(seat)).collect();
    (state.observation(seat).unwrap(), state.information_state(seat).unwrap(), legal)
}

#[test]
fn games_that_differ_only_in_secrets_give_the_same_ids_observations_and_redeals() {
    let game = Game::load(root().join("tests/secrets/chance.law").to_str().unwrap()).unwrap();
    let (recalling, mut true_twins) = (environment(&game, |own| own.perfect_recall = true), 0);
    for seed in 0..8 {
        let (mut pair, mut dice) = (twins(&game, seed), RandomBot::new(seed));
        for _ in 0..8 {
            let [mut first, mut second] = pair.each_ref().map(|twin| recalling.resume(twin).unwrap());
            assert_eq!(as_seen(&first, 0), as_seen(&second, 0), "seed {seed}");
            true_twins += usize::from(first.table_text(None).unwrap() != second.table_text(None).unwrap());
            let [first, second] = [&mut first, &mut second].map(|state| state.redeal(0, 9).unwrap());
            assert_eq!(as_seen(&first, 1), as_seen(&second, 1), "seed {seed}");
            assert_eq!(first.table_text(None).unwrap(), second.table_text(None).unwrap(), "seed {seed}");
            play_on(&mut pair, &mut dice);
        }
    }
    assert!(true_twins >= 50, "{true_twins}");
}

#[test]
fn a_redeal_looks_the_same_to_its_seat_and_plays_on() {
    for game in example_games() {
        let recalling = environment(&game, |own| own.perfect_recall = true);
        let (mut state, mut dice, mut changed) = (recalling.start(4).unwrap(), RandomBot::new(4), 0);
        for decision in 0..60 {
            let Turn::Seat(deciding) = state.turn() else { break };
            let seat = if decision % 3 == 2 { dice.choose(recalling.players()) } else { deciding };
            let mut dealt =
                state.redeal(seat, decision).unwrap_or_else(|error| panic!("{}, {decision}: {error}", game.name()));
            assert_eq!(as_seen(&dealt, seat), as_seen(&state, seat), "{}, {decision}", game.name());
            changed += usize::from(dealt.table_text(None).unwrap() != state.table_text(None).unwrap());
            for _ in 0..6 {
                any_action(&dealt, &mut dice).into_iter().for_each(|action| dealt.apply(action).unwrap());
            }
            assert!(dealt.position().is_err());
            if decision == 20 {
                assert_eq!(
                    as_seen(&recalling.resume(&state.position().unwrap()).unwrap(), seat),
                    as_seen(&state, seat)
                );
            }
            state.apply(any_action(&state, &mut dice).unwrap()).unwrap();
        }
        assert!(changed > 0 || game.cards().len() < 3, "{}", game.name());
    }
}

#[test]
fn a_redeal_is_even_among_the_cards_that_could_be_there() {
    let game = Game::load("leduc").unwrap();
    let leduc = environment(&game, |own| own.memory = Some(true));
    let (mut state, mut held) = (leduc.resume(&game.start_with_deck(2, 0, &["KS", "JH"]).unwrap()).unwrap(), [0.0; 6]);
    for seed in 0..1_000 {
        let dealt = state.redeal(0, seed).unwrap();
        held.iter_mut().zip(&parts(&dealt, 1)["me.Hand.cards"]).for_each(|(total, count)| *total += count);
    }
    for (card, times) in game.cards().iter().zip(held) {
        assert!(if card.name == "KS" { times == 0.0 } else { (160.0..240.0).contains(&times) }, "{held:?}");
    }
}

#[test]
fn a_player_who_did_not_follow_suit_is_redealt_none_of_it() {
    let game = Game::load("spades").unwrap();
    let (spades, cards) = (environment(&game, |own| own.memory = Some(true)), game.cards());
    let suit_of = |name: &str| cards.iter().find(|card| card.name == name).unwrap().values["Suit"].clone();
    let (mut position, mut dice, mut trick) = (game.start(4, 1).unwrap(), RandomBot::new(1), Vec::new());
    let (void, led) = loop {
        let chosen = position.legal_moves().swap_remove(dice.choose(position.legal_moves().len()));
        position.play_move(&chosen).unwrap();
        let [Value::Seat(seat), Value::Card(Some(card))] = &chosen.arguments[..] else { continue };
        trick.push(suit_of(card));
        let led = trick[(trick.len() - 1) / 4 * 4].clone();
        if led != suit_of(card) {
            break (*seat, led);
        }
    };
    let mut state = spades.resume(&position).unwrap();
    for seed in 0..50 {
        let hand = parts(&state.redeal((void + 1) % 4, seed).unwrap(), void).remove("me.Hand.cards").unwrap();
        assert!(cards.iter().zip(hand).all(|(card, count)| count == 0.0 || card.values["Suit"] != led));
    }
}

/// A game that is set up by these sentences, with its three cards in a hidden pile.
fn set_up_by(effect: &str) -> Environment {
    let rules = format!(
        "define game \"Small\" for 2 players.\nimport std.hands.\ndefine zone Pile, hidden.\ndefine zone Heap.
Card:\n    Name: Aa\nCard:\n    Name: Bb\nCard:\n    Name: Cc\ndefine state Main.\ndefine transition Start to Main.
define operation Go(Originator (Player)).\nGo(_) is allowed.
after Transition(_, Main) then\n    move Input.Deck to State.General.Pile.\n    shuffle State.General.Pile.\n    {effect}"
    );
    environment(&from_text(&rules), |own| own.perfect_recall = true)
}

#[test]
fn a_roll_that_a_seat_is_shown_is_in_its_information_state_and_outlasts_a_redeal() {
    for asking in ["tell P1 \"It is {Roll}\".\n    option for P1:", "option for P1 asking \"Keep {Roll}?\":"] {
        let game = set_up_by(&format!("let Roll = random 1 to 6.\n    {asking}\n        P1.Score = Roll."));
        let kept = |mut state: State| {
            let accept = state.legal_actions().next().unwrap();
            state.apply(accept).unwrap();
            parts(&state, 0)["me.Score"][0] as i64
        };
        let mut rolls = BTreeMap::new();
        for seed in 0..40 {
            let mut state = game.start(seed).unwrap();
            let roll = kept(state.clone());
            assert_eq!(kept(state.redeal(0, seed + 100).unwrap()), roll);
            assert_eq!(*rolls.entry(state.information_state(0).unwrap()).or_insert(roll), roll);
        }
        assert_eq!(rolls.len(), 6);
    }
}

#[test]
fn a_card_that_was_shuffled_back_is_in_no_hand_that_has_not_drawn() {
    let reshuffle = "move State.General.Pile.Top to P2.Hand.\n    move State.General.Pile to State.General.Heap.
    move State.General.Heap to State.General.Pile.\n    shuffle State.General.Pile.";
    for (draw, hands) in [("", 1), ("\n    move State.General.Pile.Top to P2.Hand.", 3)] {
        let mut state = set_up_by(&format!("{reshuffle}{draw}")).start(0).unwrap();
        let hand = |state: &State| format!("{:?}", parts(state, 1)["me.Hand.cards"]);
        let dealt: BTreeSet<String> = (0..60).map(|seed| hand(&state.redeal(0, seed).unwrap())).collect();
        assert!(dealt.contains(&hand(&state)) && dealt.len() <= hands && dealt.len() >= hands.min(2), "{dealt:?}");
    }
}

#[test]
fn a_seat_is_redealt_while_another_picks_among_cards_that_it_has_looked_at() {
    let pick = "P1 looks at State.General.Pile.Top(2).\n    P1 picks Card in State.General.Pile.Top(2).\n    move Card to P1.Hand.";
    let dealt = set_up_by(pick).start(0).unwrap().redeal(1, 0).unwrap();
    assert_eq!((dealt.turn(), dealt.legal_actions().len()), (Turn::Seat(0), 2));
}
