//! What is fuzzed. Each target takes any bytes, and must neither panic nor hang.

mod bots;
mod card_text;
pub mod compiler;
mod deck_lists;
pub mod games;
mod table;

use std::path::{Path, PathBuf};

use cardlaw::{Position, Status};
use cardlaw_solver::RandomBot;

pub struct Target {
    pub name: &'static str,
    /// Gives whether the input was sound enough to reach the last stage.
    pub run: fn(&[u8]) -> bool,
    /// Inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const TARGETS: [Target; 10] = [
    Target { name: "lexer", run: games::lexer, seeds: games::source_seeds },
    Target { name: "parser", run: games::parser, seeds: games::source_seeds },
    Target { name: "checker", run: games::checker, seeds: games::source_seeds },
    Target { name: "saves", run: games::saves, seeds: games::save_seeds },
    Target { name: "play", run: games::play, seeds: games::play_seeds },
    Target { name: "card-text", run: card_text::run, seeds: card_text::seeds },
    Target { name: "deck-lists", run: deck_lists::run, seeds: deck_lists::seeds },
    Target { name: "table", run: table::run, seeds: table::seeds },
    Target { name: "bots", run: bots::run, seeds: bots::seeds },
    Target { name: "compiler", run: compiler::run, seeds: compiler::seeds },
];

fn project() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().find(|folder| folder.join("stdlib").is_dir()).unwrap().to_owned()
}

/// The bytes of each file with this ending in one of the project's folders, in the order of their names.
fn files_in(folder: &str, ending: &str) -> Vec<Vec<u8>> {
    let mut files: Vec<_> = project().join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|own| own == ending));
    files.sort();
    files.iter().map(|file| std::fs::read(file).unwrap()).collect()
}

/// Seeds for a target that reads its input as a series of choices.
fn random_bytes(inputs: usize, length: usize) -> Vec<Vec<u8>> {
    let mut chance = RandomBot::new(1);
    (0..inputs).map(|_| (0..length).map(|_| chance.choose(256) as u8).collect()).collect()
}

/// A message may quote the input, but must pass none of its control codes on to a terminal.
fn assert_printable(message: &str) {
    assert!(!message.contains(['\x1b', '\r', '\x07', '\u{9b}']), "{}", message.escape_debug());
}

fn play_on(mut position: Position, decisions: usize) {
    let (mut bot, mut earlier) = (RandomBot::new(0), String::new());
    for decision in 0..decisions {
        let Status::Deciding(seat) = position.status() else { break };
        let moves = position.legal_moves();
        let text = &moves[bot.choose(moves.len())].text;
        if decision % 8 == 0 {
            position.view(seat).unwrap();
            assert!(position.why(text).is_ok_and(|answer| answer.legal), "{text} is listed");
            drop(position.why_as(seat, &earlier));
        }
        assert!(matches!(position.play(text), Ok(()) | Err(cardlaw::Error::Fault(_))), "{text} is listed");
        earlier.clone_from(text);
    }
    position.why_stalled();
    position.undo();
}
