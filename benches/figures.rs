//! The figures of `docs/speed.md`. Run it with `cargo bench`, on a machine that is doing nothing else.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use cardlaw::Game;
use serde_json::Value;

const RUNS: usize = 3;
const HEARTS: &str = "hearts --set PlayTo=0 --set FirstPass=1";

fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cardlaw"));
    command.args(["simulate", "--json"]).args(arguments.split(' '));
    command
}

/// In seconds.
fn fastest<T>(runs: usize, mut work: impl FnMut() -> T) -> f64 {
    let time = |_| {
        let started = Instant::now();
        work();
        started.elapsed().as_secs_f64()
    };
    (0..runs).map(time).fold(f64::MAX, f64::min)
}

fn simulate(arguments: &str) -> (f64, Value) {
    let mut output = Vec::new();
    let seconds = fastest(RUNS, || output = command(arguments).output().expect("cardlaw runs").stdout);
    (seconds, serde_json::from_slice(&output).expect("simulate answers in JSON"))
}

fn rates() {
    println!("| Game | Games a second | Microseconds a decision |\n|---|---|---|");
    let games = [
        (HEARTS, 10_000),
        ("oh-hell --players 4 --set Tricks=10", 10_000),
        ("crazy-eights --players 4", 10_000),
        ("monster-lab", 50),
        ("duel", 50),
        ("colony", 2_000),
        ("rummy", 30),
    ];
    for (game, games) in games {
        let (seconds, report) = simulate(&format!("{game} --games {games} --threads 1"));
        let decisions = report["decisions"].as_f64().unwrap_or(f64::NAN);
        println!("| `{game}` | {:.0} | {:.1} |", f64::from(games) / seconds, 1e6 * seconds / decisions);
    }
}

/// The two take turns, so that a busy moment on the machine spoils a pair and not the median.
fn threads() {
    let time = |threads: u32| fastest(1, || command(&format!("{HEARTS} --games 30000 --threads {threads}")).output());
    let mut ratios = [(); 15].map(|()| time(1) / time(2));
    ratios.sort_by(f64::total_cmp);
    println!("\nTwo threads are {:.2} times as fast as one (from {:.2} to {:.2}).", ratios[7], ratios[0], ratios[14]);
}

/// In megabytes, where Linux tells it.
fn peak_memory(arguments: &str) -> Option<u64> {
    let mut child = command(arguments).stdout(Stdio::null()).spawn().ok()?;
    let mut peak = None;
    while child.try_wait().ok()?.is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        peak = peak
            .max(status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok()));
        std::thread::sleep(Duration::from_millis(1));
    }
    peak.map(|kilobytes: u64| kilobytes / 1_000)
}

fn loading() {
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
}

/// An endless game with five cards in play or in hand, and the rest, with their rules, in the deck.
fn large_game(cards: usize) -> String {
    let card = |number: usize| {
        format!(
            "Card:\n    Name: C{number}\n    Worth: {}\n    Rules: Play(Owner, Card.Worth > this.Worth + 9) is not allowed.\n    Event: Play(_, _)\n        Owner.Score += 1.\n    Effect: move this to Owner.Hand.\n",
            number % 7
        )
    };
    let rules = "define game \"Large\" for 1 player.
define zone Hand for each Player, visible to Owner.
define zone Field for each Player, in play.
define property Card.Worth (Number) = 0.
define operation Play(Originator (Player), Card (Item)) is Move(Originator, Card, empty, Originator.Hand, Originator.Field).
define state Main.
define transition Start to Main.
after Transition(_, Main) then deal 5 from Input.Deck.
Play(_, _) is allowed and Use(_, Card is in Originator.Field, _) is allowed.
";
    rules.to_owned() + &(0..cards).map(card).collect::<String>()
}

fn scaling() -> std::io::Result<()> {
    println!("\n| Cards | Microseconds a decision |\n|---|---|");
    for cards in [100, 1_000, 10_000] {
        let file = tempfile::Builder::new().suffix(".law").tempfile()?;
        std::fs::write(&file, large_game(cards))?;
        let time =
            |decisions: u64| simulate(&format!("{} --games 1 --max-decisions {decisions}", file.path().display())).0;
        // A million more decisions, so that loading and set-up cancel out.
        println!("| {cards} | {:.1} |", time(1_000_001) - time(1));
    }
    Ok(())
}

/// Loading, setting up and 200 decisions, at a size and at ten times that.
fn growth() -> std::io::Result<()> {
    println!("\n| Game | 2,000 | 20,000 |\n|---|---|---|");
    let repeated = |count: usize, line: &str| -> String {
        (0..count).map(|number| line.replace('@', &number.to_string())).collect()
    };
    let folder = tempfile::tempdir()?;
    let game = folder.path().join("game.law");
    for kind in ["cards with rules, in the deck", "rows of a sheet", "cards in play, each triggered", "named rules"] {
        print!("| {kind} |");
        for size in [2_000, 20_000] {
            let more = match kind {
                "rows of a sheet" => {
                    "import cards from \"cards.csv\".\ndefine operation Wait(Originator (Player)).\nWait(_) is allowed."
                        .to_owned()
                }
                "cards in play, each triggered" => {
                    repeated(size, "Card:\n    Name: W@\n    Event: Use(_, _, _)\n        Owner.Score += 1.\n")
                        + "define zone Yard for each Player, in play.\nafter Play(_, _) then move Input.Deck to P1.Yard."
                }
                "named rules" => repeated(size, "rule \"R@\": when P1.Score < -@ then Use(_, _, _) is not allowed.\n"),
                _ => String::new(),
            };
            std::fs::write(&game, large_game(if more.is_empty() { size } else { 5 }) + &more)?;
            std::fs::write(game.with_file_name("cards.csv"), "Name,Worth\n".to_owned() + &repeated(size, "S@,@\n"))?;
            let arguments = format!("{} --games 1 --threads 1 --max-decisions 200", game.display());
            let (seconds, report) = simulate(&arguments);
            assert_eq!(report["decisions"], 200, "{kind}");
            print!(" {seconds:.2} s, {} MB |", peak_memory(&arguments).unwrap_or_default());
        }
        println!();
    }
    Ok(())
}

fn main() -> std::io::Result<()> {
    rates();
    threads();
    for games in [10_000, 100_000] {
        let peak = peak_memory(&format!("{HEARTS} --games {games}"));
        println!("{games} games of Hearts peak at {} MB.", peak.unwrap_or_default());
    }
    loading();
    scaling()?;
    growth()
}
