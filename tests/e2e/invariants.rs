//! Seeded random play of every example and acceptance game, checked at each decision.

use std::collections::BTreeSet;

use cardlaw::{Error, Game, Position};
use cardlaw_solver::RandomBot;

use crate::support::*;

fn games() -> Vec<String> {
    entries("examples")
        .into_iter()
        .chain(law_files("tests/acceptance"))
        .map(|path| path.display().to_string())
        .collect()
}

/// A move like one that has been seen, with one argument taken from another.
fn crossed(seen: &[String], bot: &mut RandomBot) -> String {
    let mut parts =
        || seen[bot.choose(seen.len())].trim_end_matches(')').split(", ").map(str::to_owned).collect::<Vec<_>>();
    let (mut own, other) = (parts(), parts());
    let at = bot.choose(own.len());
    own[at] = other.get(at).unwrap_or(&own[at]).clone();
    own.join(", ") + ")"
}

/// Gives whether `text` named a move and was refused.
fn assert_three_ways_agree(position: &mut Position, listed: &[String], text: &str) -> bool {
    let answer = match position.why(text) {
        Err(Error::Request(_)) if !listed.iter().any(|known| known == text) => return false,
        answer => answer.unwrap(),
    };
    let is_listed = listed.iter().any(|known| known == text || *known == answer.text);
    // A twin of a listed copy is legal too, and is written with a place.
    assert!(answer.legal == is_listed || (answer.legal && text.contains(" in ")), "{text}: {answer}");
    assert_eq!(position.clone().play(text).is_ok(), answer.legal, "{text}: {answer}");
    assert!(
        !answer.reasons.is_empty() && answer.reasons.iter().all(|reason| !reason.message.ends_with(": ")),
        "{answer}"
    );
    !answer.legal
}

#[test]
fn a_move_is_listed_exactly_when_it_is_accepted_and_why_calls_it_legal() {
    let mut refusals = 0;
    for game in games().iter().map(|path| Game::load(path).unwrap()) {
        for (seed, players) in (0..6).zip(game.players().cycle()) {
            let (mut position, mut bot, mut seen) =
                (game.start(players, seed).unwrap(), RandomBot::new(seed), Vec::new());
            for _ in 0..120 {
                let listed: Vec<String> = position.legal_moves().into_iter().map(|legal| legal.text).collect();
                if listed.is_empty() {
                    assert_eq!(position.why_stalled().is_empty(), position.status() == cardlaw::Status::Finished);
                    break;
                }
                assert_eq!(listed.iter().collect::<BTreeSet<_>>().len(), listed.len(), "{listed:?}");
                seen.extend(listed.clone());
                for text in listed.iter().cloned().chain((0..6).map(|_| crossed(&seen, &mut bot))).collect::<Vec<_>>() {
                    refusals += usize::from(assert_three_ways_agree(&mut position, &listed, &text));
                }
                position.play(&listed[bot.choose(listed.len())]).unwrap();
            }
        }
    }
    assert!(refusals > 1_000, "only {refusals} refusals were tried");
}

#[test]
fn random_games_of_every_example_neither_err_nor_stall() {
    for example in entries("examples").iter().map(|path| path.to_str().unwrap()) {
        for players in Game::load(example).unwrap().players() {
            let report =
                run(&["simulate", example, "--games", "12", "--players", &players.to_string(), "--json"]).json();
            assert_eq!((&report["errors"], &report["stalled"]), (&0.into(), &0.into()), "{report}");
            assert_ne!(report["finished"], 0, "{report}");
        }
    }
}
