//! How long a move takes to reach every page of a shared table, on loopback.

use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};
use tungstenite::{Message, connect};

const SEATS: usize = 8;
const WATCHERS: usize = 20;
const MOVES: usize = 400;

/// No example seats eight.
const GAME: &str = r#"define game "Eights" for 8 players.
import std.deck.
import std.tricks.
import std.scoring.
redefine property State.IsGameOver (Boolean) is false.
define transition Start to Deal.
define transition Deal to TrickPlay.
after Transition(_, Deal) then { deal 6 from State.General.Draw. transition to TrickPlay. }
after Transition(_, Scoring) then for Player in Players: Player.Score += Player.TricksWon.
"#;

pub fn table() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("game.law"), GAME)?;
    let mut command = Command::new(env!("CARGO_BIN_EXE_cardlaw"));
    command.args([
        "table",
        ".",
        "--no-open",
        "--json",
        "--seed",
        "1",
        "--share",
        "127.0.0.1",
        "--people",
        &SEATS.to_string(),
    ]);
    let mut server = command.current_dir(folder.path()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut line = String::new();
    server.stdout.take().map(|out| BufReader::new(out).read_line(&mut line)).transpose()?;
    let times = time_moves(&serde_json::from_str(&line)?);
    server.kill().and_then(|()| server.wait())?;
    let mut times = times.map_err(|error| io::Error::other(error.to_string()))?;
    times.sort_by(f64::total_cmp);
    let (median, slowest) = (times[MOVES / 2], times[MOVES - 1]);
    println!("{SEATS} seats and {WATCHERS} watchers, {MOVES} moves: median {median:.1} ms, slowest {slowest:.1} ms");
    Ok(())
}

/// In milliseconds, from sending each move until the last page has the whole of its table.
fn time_moves(links: &Value) -> Result<Vec<f64>, Box<dyn std::error::Error>> {
    let seats = (1..=SEATS).map(|seat| &links["seats"][format!("P{seat}")]);
    let urls: Vec<&str> = seats.chain([&links["watch"]; WATCHERS]).filter_map(Value::as_str).collect();
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    let ask = |url: &str, command: Value| {
        agent.post(format!("{url}command")).send_json(command)?.body_mut().read_json::<Value>()
    };
    let mut sockets = Vec::new();
    for url in &urls {
        sockets.push(connect(format!("{}socket", url.replacen("http", "ws", 1)))?.0);
    }
    let (mut times, mut seat) = (Vec::new(), 0);
    for _ in 0..MOVES {
        seat = loop {
            let deciding = ask(urls[seat], json!({ "cmd": "look" }))?["scene"]["deciding"].clone();
            match deciding.as_str().ok_or("the game is over")?[1..].parse::<usize>()? - 1 {
                next if next == seat => break seat,
                next => seat = next,
            }
        };
        // A link takes only so many requests a second.
        std::thread::sleep(std::time::Duration::from_millis(40));
        let table = ask(urls[seat], json!({ "cmd": "look" }))?;
        let play = json!({ "cmd": "play", "version": table["version"], "move": table["scene"]["moves"][0]["text"] });
        let started = Instant::now();
        std::thread::scope(|scope| -> Result<(), tungstenite::Error> {
            scope.spawn(|| ask(urls[seat], play));
            for socket in &mut sockets {
                while !matches!(socket.read()?, Message::Text(text) if text.contains(r#""story":{"#)) {}
            }
            times.push(started.elapsed().as_secs_f64() * 1000.0);
            Ok(())
        })?;
    }
    Ok(times)
}
