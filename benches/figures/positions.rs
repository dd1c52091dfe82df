//! What a Rust program pays to load a game, and to fork, question and undo a position.

use std::io;

use cardlaw::{Game, Position};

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

pub fn loading() -> io::Result<()> {
    println!("\n| Example | Loading, ms | Slowest `why`, ms |\n|---|---|---|");
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).expect("there are examples");
    let mut names: Vec<String> = folder.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    for name in names {
        let (load, game) = (fastest(RUNS, || Game::load(&name)), Game::load(&name).expect("an example loads"));
        let mut position = game.start(*game.players().start(), 0).expect("an example starts");
        let (mut earlier, mut slowest) = (Vec::new(), 0.0f64);
        // A decision's first move is asked about there, and again at the later ones, where it is mostly illegal.
        while let Some(first) = position.legal_moves().into_iter().next().filter(|_| earlier.len() < 30) {
            earlier.push(first.text.clone());
            slowest = earlier.iter().map(|text| fastest(RUNS, || position.why(text))).fold(slowest, f64::max);
            position.play(&first.text).expect("a listed move is legal");
        }
        println!("| {name} | {:.1} | {:.1} |", 1e3 * load, 1e3 * slowest);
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
    println!("| a sheet of 1,000 card texts | {:.1} | |", 1e3 * load);
    Ok(())
}
