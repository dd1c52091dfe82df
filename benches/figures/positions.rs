//! What a Rust program pays to load a game, and to fork, question and undo a position.

use std::collections::BTreeSet;
use std::io;
use std::process::Command;

use cardlaw::{Game, Position, Status};
use cardlaw_solver::RandomBot;

use crate::measure::{RUNS, fastest, memory_of};

/// Plays the first legal move each time.
fn play_on(position: &mut Position, moves: usize) {
    for _ in 0..moves {
        let first = position.legal_moves().into_iter().next().expect("the game goes on");
        position.play(&first.text).expect("a listed move is legal");
    }
}

fn hearts_after(moves: usize) -> Position {
    let options = cardlaw::Options::default().set("PlayTo", "1000");
    let mut position = Game::load_with("hearts", &options).and_then(|game| game.start(4, 1)).expect("Hearts starts");
    play_on(&mut position, moves);
    position
}

pub fn forks() -> io::Result<()> {
    const FORKS: usize = 10_000;
    let (resident, mut kept) = (|| memory_of(std::process::id(), "VmRSS:").unwrap_or_default(), Vec::new());
    for moves in [0, 32, 63] {
        let (position, before) = (hearts_after(moves), resident());
        // Every fork is kept to the end, so that none reuses another's memory.
        let seconds = fastest(1, || kept.push(vec![position.clone(); FORKS]));
        let (size, time) = ((resident() - before) as f64 / FORKS as f64, 1e6 * seconds / FORKS as f64);
        println!("A fork of Hearts after {moves} moves, with its log, takes {size:.1} KB and {time:.1} microseconds.");
        kept.iter_mut().rev().take(1).flatten().for_each(|fork| play_on(fork, 1));
        println!("With a move of its own, it takes {:.1} KB.", (resident() - before) as f64 / FORKS as f64);
    }
    Ok(())
}

pub fn undo() -> io::Result<()> {
    // An undo plays forward from a checkpoint, so each figure is a mean over the gap between two of those.
    const MOVES: usize = 16;
    // The same point in the same kind of deal, so that the same kinds of move are played forward.
    for first in [6, 738] {
        let (mut position, mut seconds) = (hearts_after(first), 0.0);
        for _ in 0..MOVES {
            let mut undo = |_| {
                let seconds = fastest(1, || position.undo());
                play_on(&mut position, 1);
                seconds
            };
            seconds += (0..20).map(&mut undo).fold(f64::MAX, f64::min);
            play_on(&mut position, 1);
        }
        println!("An undo in Hearts takes {:.0} microseconds from move {first} on.", 1e6 * seconds / MOVES as f64);
    }
    Ok(())
}

fn examples() -> Vec<String> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).expect("there are examples");
    let mut names: Vec<String> = folder.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}

/// A random game, up to move 500 or its last decision, with the moves that were made.
fn long_game(game: &Game, seed: u64) -> (Position, Vec<String>) {
    let (mut position, mut bot) = (game.start(*game.players().start(), seed).expect("it starts"), RandomBot::new(seed));
    let mut made = Vec::new();
    while let Some(mut moves) = Some(position.legal_moves()).filter(|moves| !moves.is_empty() && made.len() < 500) {
        made.push(moves.swap_remove(bot.choose(moves.len())).text);
        position.play(&made[made.len() - 1]).expect("a listed move is legal");
    }
    if position.legal_moves().is_empty() && position.undo() {
        made.pop();
    }
    (position, made)
}

/// Each kind of question is asked by the deciding seat, about the last 40 moves and their cards, and 20 rules.
pub fn questions() -> io::Result<()> {
    println!(
        "\n| Slowest `why` in, ms | Moves made | A move | A card | A rule | A value | A line |\n|---|---|---|---|---|---|---|"
    );
    for name in examples() {
        let game = Game::load(&name).expect("an example loads");
        let (mut position, made) =
            (0..8).map(|seed| long_game(&game, seed)).max_by_key(|(_, made)| made.len()).expect("there are seeds");
        let Status::Deciding(seat) = position.status() else { continue };
        let recent = || made.iter().rev().take(40);
        let own =
            |text: &String| text.split_once('(').map(|(name, rest)| format!("{name}(P{}{}", seat + 1, &rest[2..]));
        let cards: Vec<String> = recent().filter_map(|text| text.split('"').nth(1).map(str::to_owned)).collect();
        let listed = Command::new(env!("CARGO_BIN_EXE_cardlaw")).args(["rules", &name, "--json"]).output()?;
        let listed: serde_json::Value = serde_json::from_slice(&listed.stdout)?;
        let rules = listed["rules"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|rule| rule["rule"].as_str().map(str::to_owned));
        let rules: Vec<String> = rules.collect::<BTreeSet<_>>().into_iter().take(20).collect();
        let values =
            cards.iter().take(3).map(|card| format!("\"{card}\".Type")).chain(["P1.Score".to_owned()]).collect();
        let kinds =
            [recent().filter_map(own).collect(), cards, rules, values, vec![format!("line {}", made.len() / 2 + 1)]];
        let slowest = |texts: Vec<String>| {
            let times = texts.iter().map(|text| fastest(RUNS, || position.why_as(seat, text)));
            format!("{:.1}", 1e3 * times.fold(0.0, f64::max))
        };
        println!("| {name} | {} | {} |", made.len(), kinds.map(slowest).join(" | "));
    }
    Ok(())
}

pub fn loading() -> io::Result<()> {
    println!("\n| Example | Loading, ms |\n|---|---|");
    for name in examples() {
        println!("| {name} | {:.1} |", 1e3 * fastest(RUNS, || Game::load(&name)));
    }
    let (sheet, folder) = (include_str!("../../examples/battler/cards.csv"), tempfile::tempdir()?);
    let rows =
        sheet.lines().skip(4).cycle().take(1_000).enumerate().map(|(number, row)| format!("No. {number} {row}\n"));
    std::fs::write(
        folder.path().join("cards.csv"),
        sheet.split_inclusive('\n').take(4).map(str::to_owned).chain(rows).collect::<String>(),
    )?;
    let rules = "define game \"Texts\" for 2 players. import std.battler.\ncards do what they say.\nimport cards from \"cards.csv\" ignoring \"House\".";
    std::fs::write(folder.path().join("game.law"), rules)?;
    let load = fastest(RUNS, || Game::load(&folder.path().to_string_lossy()).expect("the sheet loads"));
    println!("| a sheet of 1,000 card texts | {:.1} |", 1e3 * load);
    Ok(())
}
