//! How fast whole games are played.

use std::io;

use crate::measure::Build;

const HEARTS: &str = "hearts --set PlayTo=0 --set FirstPass=1";

/// Long enough for loading not to count.
const SECONDS_A_RUN: f64 = 1.0;

fn examples() -> Vec<String> {
    let raced = [HEARTS, "oh-hell --players 4 --set Tricks=10", "crazy-eights --players 4"];
    let others =
        ["hanabi", "gin-rummy", "monster-lab", "colony", "duel", "klondike --with openspiel", "rummy", "holdem"];
    let search = format!("{HEARTS} --bots search:200");
    let builders = ["builder", "builder --bots Money,random"];
    raced.into_iter().chain(others).chain(builders).chain([&search[..]]).map(str::to_owned).collect()
}

fn on_one_thread(game: &str, games: u64) -> String {
    format!("{game} --threads 1 --games {games}")
}

/// The shorter run is taken from the longer, so that loading and compiling cancel out.
fn instructions_a_decision(build: &Build, game: &str, games: u64) -> Option<f64> {
    let (few, many) = (build.count(&on_one_thread(game, games))?, build.count(&on_one_thread(game, 3 * games))?);
    Some((many.0 - few.0) / (many.1 - few.1))
}

/// The two runs take turns, so that a busy moment on the machine spoils a pair and not the median.
fn ratios<const PAIRS: usize>(mut ratio: impl FnMut() -> f64) -> [f64; PAIRS] {
    let mut ratios = [(); PAIRS].map(|()| ratio());
    ratios.sort_by(f64::total_cmp);
    ratios
}

pub fn rates(games: &[String]) -> io::Result<()> {
    let (this, other) = (Build::this(), Build::against());
    let more = if other.is_some() { " Times as fast | Times fewer instructions |" } else { "" };
    println!("\n| Game | Games a second | Microseconds a decision | Instructions a decision |{more}");
    println!("{}|", "|---".repeat(if other.is_some() { 6 } else { 4 }));
    let shown =
        |figure: Option<f64>, places: usize| figure.map_or("no valgrind".into(), |own| format!("{own:.places$}"));
    for game in if games.is_empty() { examples() } else { games.to_vec() } {
        let mut doubling = (0..).map(|power| 1 << power);
        let games = doubling.find(|&games| this.run(&on_one_thread(&game, games)).0 > SECONDS_A_RUN / 2.0).unwrap_or(1);
        let (arguments, counted) = (on_one_thread(&game, games), games.div_ceil(32));
        let ((seconds, decisions), count) = (this.best_run(&arguments), instructions_a_decision(&this, &game, counted));
        print!("| `{game}` | {:.0} | {:.2} | {} |", games as f64 / seconds, 1e6 * seconds / decisions, shown(count, 0));
        if let Some(other) = &other {
            let [_, _, median, ..] = ratios::<5>(|| other.run(&arguments).0 / this.run(&arguments).0);
            let fewer = instructions_a_decision(other, &game, counted).zip(count).map(|(theirs, ours)| theirs / ours);
            print!(" {median:.1} | {} |", shown(fewer, 1));
        }
        println!();
    }
    Ok(())
}

pub fn threads() -> io::Result<()> {
    let time = |threads: u32| Build::this().run(&format!("{HEARTS} --games 30000 --threads {threads}")).0;
    let ratios = ratios::<15>(|| time(1) / time(2));
    println!("\nTwo threads are {:.2} times as fast as one (from {:.2} to {:.2}).", ratios[7], ratios[0], ratios[14]);
    Ok(())
}

pub fn memory() -> io::Result<()> {
    for (game, games) in [(HEARTS, 10_000), (HEARTS, 100_000), ("duel", 200)] {
        let peak = Build::this().peak_memory(&format!("{game} --games {games}"));
        println!("{games} games of `{game}` peak at {} MB.", peak.unwrap_or_default());
    }
    Ok(())
}
