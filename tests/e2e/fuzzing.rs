//! A short, seeded run of the fuzz targets.

#[path = "../fuzz/targets.rs"]
mod targets;

use std::fs;

use cardlaw_solver::RandomBot;
use targets::{TARGETS, mutated};

use crate::support::*;

/// Edited as a person might, and then perhaps damaged as a disk might.
fn spoilt(text: &str, chance: &mut RandomBot) -> Vec<u8> {
    let edit = |text: String, _| mutated(&text, chance.choose(8) as u8, [(); 2].map(|()| chance.choose(1 << 16)));
    let mut bytes = (0..2).fold(text.to_owned(), edit).into_bytes();
    for _ in 0..chance.choose(3).min(bytes.len()) {
        let at = chance.choose(bytes.len());
        bytes[at] = chance.choose(256) as u8;
    }
    bytes
}

#[test]
fn spoilt_files_and_mutated_games_cause_no_panic() {
    let (games, saves) = ([law_files("tests/language"), law_files("tests/mistakes")].concat(), entries("tests/saves"));
    let chance = &mut RandomBot::new(8);
    for (name, target) in TARGETS {
        let mut sound = 0;
        for _ in 0..300 {
            let samples = if name == "saves" { &saves } else { &games };
            let sample = fs::read_to_string(&samples[chance.choose(samples.len())]).unwrap();
            let input = if name == "play" {
                (0..7).map(|_| chance.choose(256) as u8).collect()
            } else {
                spoilt(&sample, chance)
            };
            let outcome = std::panic::catch_unwind(|| target(&input));
            sound += usize::from(outcome.unwrap_or_else(|_| panic!("{name}: {}", input.escape_ascii())));
        }
        // An input that is refused at once tests little.
        let floor = if name == "play" { 100 } else { 5 };
        assert!(sound >= floor, "{name}: only {sound} of 300 inputs were sound");
    }
}
