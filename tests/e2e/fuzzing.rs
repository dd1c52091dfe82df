//! A short, seeded run of each fuzz target.

#[path = "../fuzz/targets/mod.rs"]
mod targets;

use cardlaw_solver::RandomBot;
use targets::TARGETS;
use targets::games::mutated;

/// Edited as a person might, and then perhaps damaged as a disk might.
fn spoilt(seed: &[u8], chance: &mut RandomBot) -> Vec<u8> {
    let mut bytes = seed.to_owned();
    for _ in 0..chance.choose(3) {
        let Ok(text) = str::from_utf8(&bytes) else { break };
        bytes = mutated(text, chance.choose(8) as u8, [(); 2].map(|()| chance.choose(1 << 16))).into_bytes();
    }
    for _ in 0..chance.choose(3).min(bytes.len()) {
        let at = chance.choose(bytes.len());
        bytes[at] = chance.choose(256) as u8;
    }
    bytes
}

/// An input that is refused at once tests little, so at least `fewest_sound` must reach the target's last stage.
fn fuzz(name: &str, runs: usize, fewest_sound: usize) {
    let target = TARGETS.iter().find(|target| target.name == name).unwrap();
    let (seeds, chance, mut sound) = ((target.seeds)(), &mut RandomBot::new(8), 0);
    for _ in 0..runs {
        let input = spoilt(&seeds[chance.choose(seeds.len())], chance);
        let outcome = std::panic::catch_unwind(|| (target.run)(&input));
        sound += usize::from(outcome.unwrap_or_else(|_| panic!("{name}: {}", input.escape_ascii())));
    }
    assert!(sound >= fewest_sound, "{name}: only {sound} of {runs} inputs were sound");
}

#[test]
fn spoilt_files_and_mutated_games_cause_no_panic() {
    for name in ["lexer", "parser", "checker", "saves"] {
        fuzz(name, 300, 5);
    }
    fuzz("play", 300, 100);
}

#[test]
fn spoilt_card_texts_are_refused_or_played() {
    fuzz("card-text", 80, 8);
}

#[test]
fn spoilt_deck_lists_are_refused_or_dealt() {
    fuzz("deck-lists", 200, 20);
}

#[test]
fn a_refused_request_changes_nothing_at_the_table() {
    fuzz("table", 100, 30);
}

#[test]
fn a_spoilt_bot_is_refused_or_plays_legal_moves() {
    fuzz("bots", 200, 20);
}

#[test]
fn compiled_code_agrees_with_the_evaluator() {
    fuzz("compiler", 250, 200);
}
