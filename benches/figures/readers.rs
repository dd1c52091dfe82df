//! What it costs to read card texts, deck lists, a page's requests and trained bots, at their usual size and at ten
//! times that. These are the figures of `docs/limits.md`.

use std::fs;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::measure::{Build, Cpu};

const RUNS: u32 = 20;
const REQUESTS: u32 = 500;

/// The milliseconds of one run, which must succeed.
fn cost(build: &Build, folder: &Path, arguments: &str) -> f64 {
    let before = Cpu::of(std::process::id()).children;
    for _ in 0..RUNS {
        let ran = build.bare().args(arguments.split(' ')).current_dir(folder).output().expect("cardlaw runs");
        assert!(ran.status.success(), "{arguments}: {}", String::from_utf8_lossy(&ran.stderr));
    }
    1e3 * (Cpu::of(std::process::id()).children - before) / f64::from(RUNS)
}

fn battler(build: &Build, folder: &Path, cards: &str) -> io::Result<f64> {
    let rules = "define game \"Texts\" for 2 players.\nimport std.battler.\ncards do what they say.\n";
    fs::write(folder.join("game.law"), format!("{rules}import cards from \"cards.csv\".\n"))?;
    fs::write(folder.join("cards.csv"), cards)?;
    Ok(cost(build, folder, "check game.law"))
}

/// The battler's own sheet, with each row so many times.
fn many_texts(build: &Build, folder: &Path, times: usize) -> io::Result<(String, f64)> {
    let sheet = include_str!("../../examples/battler/cards.csv");
    let copies = (1..times).flat_map(|copy| sheet.lines().skip(1).map(move |row| format!("C{copy} {row}\n")));
    let cards = sheet.to_owned() + &copies.collect::<String>();
    Ok((format!("{} cards", cards.lines().count() - 1), battler(build, folder, &cards)?))
}

fn long_texts(build: &Build, folder: &Path, times: usize) -> io::Result<(String, f64)> {
    let text = |card: usize| format!("Deal {card} damage to the enemy hero, then draw a card. ").repeat(times);
    let rows: String = (1..=64).map(|card| format!("C{card},Spell,\"{}\"\n", text(card))).collect();
    let words = text(1).split_whitespace().count();
    Ok((format!("{words} words each"), battler(build, folder, &format!("Name,Category,Description\n{rows}"))?))
}

fn deck_lists(build: &Build, folder: &Path, times: usize) -> io::Result<(String, f64)> {
    let (lists, names) = (4 * times, 11 * times);
    fs::create_dir_all(folder.join("decks"))?;
    for list in 0..lists {
        let lines: String = (0..names).map(|name| format!("2x card {}\n", name + list)).collect();
        fs::write(folder.join(format!("decks/{list}.txt")), lines)?;
    }
    let paths: Vec<String> = (0..lists).map(|list| format!("\"decks/{list}.txt\"")).collect();
    let cards: String = (0..64 * times).map(|name| format!("Card (0):\n    Name: Card {name}\n")).collect();
    let rules = "define game \"Lists\" for 2 players.\nimport std.deck_lists with MostCopies = 2.
define phases Start, Main until *.Deck is empty, End.\nDraw(_) is allowed.";
    fs::write(folder.join("game.law"), format!("{rules}\nimport decks from {}.\n{cards}", paths.join(", ")))?;
    Ok((format!("{lists} lists of {} cards", 2 * names), cost(build, folder, "check game.law")))
}

/// A bot for the builder, with each of its weights so many times. The copies are about things that the game lacks.
fn trained_bot(build: &Build, folder: &Path, times: usize) -> io::Result<(String, f64)> {
    let file = folder.join("bot.json");
    if !file.exists() {
        build.bare().args(["train", "builder", "--games", "5000", "--seed", "1", "--out"]).arg(&file).output()?;
    }
    let mut bot: Value = serde_json::from_slice(&fs::read(file)?)?;
    for (slot, rows) in bot["weights"].as_object().cloned().unwrap_or_default() {
        (1..times).for_each(|copy| bot["weights"][format!("{slot} {copy}")] = rows.clone());
    }
    let text = bot.to_string();
    fs::write(folder.join("large.json"), &text)?;
    let one_move = "simulate builder --games 1 --threads 1 --max-decisions 1 --bots large.json";
    Ok((format!("{} KB", text.len() / 1_000), cost(build, folder, one_move)))
}

/// One move in loose words, with its reply, in a hand of this size.
fn request(build: &Build, folder: &Path, times: usize) -> io::Result<(String, f64)> {
    let cards: String = (0..13 * times).map(|name| format!("Card:\n    Name: Card {name}\n")).collect();
    let rules = "define game \"Requests\" for 1 player.\nimport std.hands.
define operation Show(Originator (Player), Card (Item)).
define phases Start, Main until P1.Score > 0, End.
after Transition(_, Main) then move Input.Deck to P1.Hand.
Show(_, Card is in Originator.Hand) is allowed.";
    fs::write(folder.join("game.law"), format!("{rules}\n{cards}"))?;
    let mut command = build.bare();
    command.args(["table", "game.law", "--no-open", "--json"]).current_dir(folder);
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;

    let measured = (|| -> Result<f64, Box<dyn std::error::Error>> {
        let mut line = String::new();
        BufReader::new(server.stdout.as_mut().ok_or("it has no output")?).read_line(&mut line)?;
        let url =
            format!("{}command", serde_json::from_str::<Value>(&line)?["url"].as_str().ok_or("it has no address")?);
        let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
        let ask = |request: Value| agent.post(&url).send_json(request)?.body_mut().read_json::<Value>();
        let (mut table, before) = (ask(json!({ "cmd": "look" }))?, Cpu::of(server.id()).own);
        for _ in 0..REQUESTS {
            table = ask(json!({ "cmd": "play", "version": table["version"], "move": "show card 7" }))?;
        }
        Ok(1e3 * (Cpu::of(server.id()).own - before) / f64::from(REQUESTS))
    })();
    server.kill().and_then(|()| server.wait())?;
    Ok((format!("a hand of {}", 13 * times), measured.map_err(|error| io::Error::other(error.to_string()))?))
}

pub fn readers() -> io::Result<()> {
    type Reader = fn(&Build, &Path, usize) -> io::Result<(String, f64)>;
    let readers: [(&str, Reader); 5] = [
        ("`check` of the battler's card texts", many_texts),
        ("`check` of 64 longer texts", long_texts),
        ("`check` of deck lists", deck_lists),
        ("loading the builder and a trained bot, and one move", trained_bot),
        ("a move from the table's page, with its reply", request),
    ];
    let build = Build::against().unwrap_or_else(Build::this);
    println!("\n| What | Usual size | Time | Ten times that | Time |\n|---|---|---|---|---|");
    for (name, reader) in readers {
        let folder = tempfile::tempdir()?;
        print!("| {name} |");
        for times in [1, 10] {
            let (size, milliseconds) = reader(&build, folder.path(), times)?;
            print!(" {size} | {milliseconds:.0$} ms |", usize::from(milliseconds < 10.0));
        }
        println!();
    }
    Ok(())
}
