//! Runs the built command, and finds the project's games.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_cardlaw");

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {}{}", self.out, self.err))
    }

    pub fn last_line(&self) -> &str {
        self.out.lines().last().unwrap_or_default()
    }
}

pub fn run_in(folder: &Path, arguments: &[&str], input: &str) -> Ran {
    let mut command = Command::new(BINARY);
    command.args(arguments).current_dir(folder).env("NO_COLOR", "1");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.to_owned());
    // The game may end before its input does.
    std::thread::spawn(move || stdin.write_all(input.as_bytes()));
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().expect("no signal ends it"), out: text(output.stdout), err: text(output.stderr) }
}

/// In the script, `$0` is the command.
pub fn shell(folder: &Path, script: &str) -> Ran {
    let ran =
        Command::new("sh").args(["-c", script, BINARY]).current_dir(folder).env_remove("NO_COLOR").output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: ran.status.code().expect("no signal ends it"), out: text(ran.stdout), err: text(ran.stderr) }
}

/// The JSON of a command, whose words are parted by spaces.
pub fn ask(folder: &TempDir, command: &str) -> Value {
    run_in(folder.path(), &command.split(' ').chain(["--json"]).collect::<Vec<_>>(), "").json()
}

pub fn run(arguments: &[&str]) -> Ran {
    run_in(root(), arguments, "")
}

/// A folder whose `game.law` holds `text`.
pub fn game_folder(text: impl AsRef<[u8]>) -> TempDir {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("game.law"), text).unwrap();
    folder
}

/// The entries of one of the project's folders, sorted.
pub fn entries(folder: &str) -> Vec<PathBuf> {
    let mut entries: Vec<_> =
        std::fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries
}

pub fn law_files(folder: &str) -> Vec<PathBuf> {
    entries(folder).into_iter().filter(|path| path.extension().is_some_and(|extension| extension == "law")).collect()
}

pub fn assert_scenarios_pass(game: &str) -> usize {
    let ran = run(&["test", game]);
    assert_eq!(ran.status, 0, "{}{}", ran.out, ran.err);
    ran.last_line().strip_suffix(" passed, 0 failed").unwrap().parse().unwrap()
}

/// A running `cardlaw pipe`.
pub struct Pipe {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Pipe {
    pub fn open(game: impl AsRef<Path>) -> Pipe {
        let mut command = Command::new(BINARY);
        command.arg("pipe").arg(game.as_ref()).current_dir(root()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        Pipe { replies: BufReader::new(child.stdout.take().unwrap()), child }
    }

    pub fn send(&mut self, line: &[u8]) -> Value {
        let mut reply = String::new();
        self.child.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
        self.replies.read_line(&mut reply).unwrap();
        serde_json::from_str(&reply).unwrap()
    }

    pub fn ask(&mut self, request: Value) -> Value {
        self.send(request.to_string().as_bytes())
    }

    pub fn must(&mut self, request: Value) -> Value {
        let reply = self.ask(request);
        assert_eq!(reply["ok"], true, "{}", reply["error"]);
        reply
    }

    pub fn play(&mut self, text: impl Into<Value>) -> Value {
        self.must(json!({ "cmd": "play", "move": text.into() }))
    }
}

impl Drop for Pipe {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        self.child.wait().unwrap();
    }
}

pub fn examples() -> Vec<String> {
    entries("examples").iter().map(|path| path.display().to_string()).collect()
}

/// Makes a random move, and gives its text, unless the game is over.
pub fn play_at_random(position: &mut cardlaw::Position, bot: &mut cardlaw_solver::RandomBot) -> Option<String> {
    let mut moves = position.legal_moves();
    let text = (!moves.is_empty()).then(|| moves.swap_remove(bot.choose(moves.len())).text)?;
    position.play(&text).unwrap();
    Some(text)
}

/// What the search makes of the deciding seat's moves. Its seed is fixed.
pub fn advice(position: &cardlaw::Position, players: usize) -> String {
    let folder = tempfile::tempdir().unwrap();
    position.save_file(folder.path().join("save.json")).unwrap();
    let screen =
        run_in(folder.path(), &["play", "--load", "save.json", "--people", &players.to_string()], "hint\n").out;
    screen.split_once("Best first").unwrap().1.to_owned()
}
