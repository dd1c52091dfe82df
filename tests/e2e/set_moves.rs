//! A move that takes a set is the same whether it is named whole or built.

use cardlaw::{Game, Position};
use cardlaw_solver::RandomBot;

use crate::support::*;

/// Every set that can be built pick by pick from here.
fn built(position: &mut Position, found: &mut Vec<Vec<String>>, picked: &mut Vec<String>) {
    let answers: Vec<_> =
        position.legal_moves().into_iter().filter(|own| matches!(&*own.operation, "Pick" | "Done")).collect();
    found.extend(answers.is_empty().then(|| picked.clone()));
    for answer in
        answers.iter().filter(|own| own.args.get(1).is_none_or(|card| Some(card) > picked.last())).collect::<Vec<_>>()
    {
        let before = picked.len();
        picked.extend(answer.args.get(1).cloned());
        position.play(&answer.text).unwrap();
        built(position, found, picked);
        position.undo();
        picked.truncate(before);
    }
}

#[test]
fn the_sets_that_can_be_built_are_those_that_can_be_named() {
    let game = Game::load(root().join("stdlib/climbing.test.law").to_str().unwrap()).unwrap();
    let (mut bot, mut legal_sets) = (RandomBot::new(1), 0);
    for seed in 0..6 {
        let mut position = game.start(3, seed).unwrap();
        while let cardlaw::Status::Deciding(seat) = position.status() {
            let hand = position.view(seat).unwrap()["seats"][seat]["zones"][0]["cards"].clone();
            let mut hand: Vec<String> =
                hand.as_array().unwrap().iter().map(|card| card["name"].as_str().unwrap().to_owned()).collect();
            hand.sort();
            let subset = |bits: usize| {
                (0..hand.len()).filter(|at| bits >> at & 1 == 1).map(|at| hand[at].clone()).collect::<Vec<_>>()
            };
            let text = |set: &Vec<String>| format!("Lay(P{}, {set:?})", seat + 1);
            let mut named: Vec<_> =
                (1..1 << hand.len()).map(subset).filter(|set| position.why(&text(set)).unwrap().legal).collect();
            let (mut by_picks, mut found) = (position.clone(), Vec::new());
            if by_picks.play("lay").is_ok() {
                built(&mut by_picks, &mut found, &mut Vec::new());
            }
            named.sort();
            found.sort();
            assert_eq!(named, found);
            legal_sets += named.len();
            position
                .play(&if named.is_empty() { "pass".to_owned() } else { text(&named[bot.choose(named.len())]) })
                .unwrap();
        }
        assert_eq!(Position::load(&position.save()).unwrap().view(0).unwrap(), position.view(0).unwrap());
    }
    assert!(legal_sets > 200);
}

#[test]
fn functions_that_fan_out_over_a_set_load() {
    let mut rules = "define game \"Fan\" for 1 player.
import std.deck.
import std.hands.
define phases Start, Main until P1.Score > 0, End.
define operation Lay(Originator (Player), Cards (list of Card in Originator.Hand)).
Lay(_, Step12(Cards)) is allowed.
define function Step0(Cards (list of Card)) (Boolean): return Cards.Count is 1.
"
    .to_owned();
    for step in 1..=12 {
        let calls = vec![format!("Step{}(Cards)", step - 1); 14].join(" or ");
        rules += &format!("define function Step{step}(Cards (list of Card)) (Boolean): return {calls}.\n");
    }
    assert_eq!(run_in(game_folder(rules).path(), &["check", "."], "").last_line(), "0 errors, 0 warnings");
}
