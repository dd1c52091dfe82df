//! However a command is ended, a person's game is kept, and nothing else is left behind.

#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::*;
use crate::table::Table;

fn files(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn moves_in(file: &Path) -> Value {
    serde_json::from_slice::<Value>(&fs::read(file).unwrap()).unwrap()["moves"].take()
}

fn send(signal: &str, child: &Child) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
}

#[test]
fn no_signal_loses_a_game() {
    for (signal, status) in [("INT", Some(130)), ("TERM", Some(130)), ("KILL", None)] {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new(BINARY);
        command.args(["play", "leduc", "--people", "2", "--bots", "random"]).current_dir(folder.path());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut input, screen) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        writeln!(input, "raise\nraise").unwrap();
        let mut prompts = screen.lines().filter(|line| line.as_ref().unwrap().contains(", your move"));
        assert!(prompts.nth(2).is_some());
        send(signal, &child);
        let ended = child.wait_with_output().unwrap();
        assert_eq!((ended.status.code(), files(folder.path())), (status, vec!["leduc-hold-em-1.save.json".to_owned()]));
        assert_eq!(moves_in(&folder.path().join("leduc-hold-em-1.save.json")), json!(["Raise(P1)", "Raise(P2)"]));
        let resumption = "`cardlaw play --load leduc-hold-em-1.save.json --people 2 --bots random`";
        assert_eq!(String::from_utf8(ended.stderr).unwrap().contains(resumption), status.is_some());
    }
}

#[test]
fn a_game_that_ends_or_is_saved_elsewhere_leaves_no_other_file() {
    for (typed, left) in [
        ("raise\nfold\n", &[][..]),
        ("raise\nsave mine.json\nquit\n", &["mine.json"]),
        ("raise\nsave leduc-hold-em-1.save.json\nquit\n", &["leduc-hold-em-1.save.json"]),
        ("raise\nsave\nfold\n", &["leduc-hold-em-1.save.json"]),
        ("raise\nraise\nundo\ncall\nquit\n", &["leduc-hold-em-1.save.json"]),
    ] {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(run_in(folder.path(), &["play", "leduc", "--people", "2"], typed).status, 0);
        assert_eq!(files(folder.path()), left, "{typed}");
    }
}

#[test]
fn the_table_keeps_a_game_from_its_first_move_to_its_last() {
    let folder = tempfile::tempdir().unwrap();
    let mut table = Table::open(folder.path(), &["leduc", "--people", "2"]);
    table.act(json!({ "cmd": "sit" }));
    assert!(files(folder.path()).is_empty());
    table.play("raise");
    // Dropping a table kills it.
    drop(table);
    assert_eq!(moves_in(&folder.path().join("leduc-hold-em-1.save.json")), json!(["Raise(P1)"]));

    let mut table = Table::open(folder.path(), &["--load", "leduc-hold-em-1.save.json", "--people", "2"]);
    table.ask(json!({ "cmd": "designer", "on": true }));
    table.play("raise");
    assert_eq!(files(folder.path()).len(), 2);
    table.play("fold");
    assert_eq!(files(folder.path()), ["leduc-hold-em-1.save.json"]);
}

/// Waits until a run has written more than so many bytes of rows, and gives how many.
#[cfg(target_os = "linux")]
fn rows_beyond(folder: &Path, bytes: u64) -> u64 {
    for _ in 0..6_000 {
        let sizes = fs::read_dir(folder).unwrap().filter_map(|entry| Some(entry.ok()?.metadata().ok()?.len()));
        match sizes.max().filter(|size| *size > bytes) {
            Some(size) => return size,
            None => std::thread::sleep(std::time::Duration::from_millis(10)),
        }
    }
    panic!("the run has stopped");
}

#[cfg(target_os = "linux")]
#[test]
fn under_nohup_a_run_outlives_a_logout_and_one_that_is_terminated_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new("nohup");
    command.args([
        BINARY,
        "simulate",
        "leduc",
        "--games",
        "99999999999",
        "--threads",
        "1",
        "--csv",
        "rows.csv",
        "--json",
    ]);
    let child = command.current_dir(folder.path()).stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
    rows_beyond(folder.path(), 0);
    send("HUP", &child);
    rows_beyond(folder.path(), rows_beyond(folder.path(), 0) + 1_000_000);
    send("TERM", &child);
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), files(folder.path())), (Some(143), vec!["rows.csv".to_owned()]));
    assert_eq!(serde_json::from_slice::<Value>(&ended.stdout).unwrap()["interrupted"], true);
}

#[test]
fn a_signal_at_the_prompt_gives_the_terminal_back_as_it_was() {
    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
    use rustix::termios::{LocalModes, tcgetattr};

    let (folder, master) = (tempfile::tempdir().unwrap(), openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap());
    grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
    let name = ptsname(&master, Vec::new()).unwrap().into_string().unwrap();
    let terminal = fs::File::options().read(true).write(true).open(name).unwrap();
    let echoes = || tcgetattr(&terminal).unwrap().local_modes.contains(LocalModes::ECHO | LocalModes::ICANON);
    let mut command = Command::new(BINARY);
    command.args(["play", "leduc"]).current_dir(folder.path()).env("TERM", "xterm").stderr(Stdio::null());
    let mut child = command.stdin(terminal.try_clone().unwrap()).stdout(terminal.try_clone().unwrap()).spawn().unwrap();
    let mut screen = BufReader::new(fs::File::from(master)).split(b'>');
    assert!(screen.any(|shown| shown.unwrap().ends_with(b"P1")) && !echoes());
    send("TERM", &child);
    assert!(child.wait().unwrap().code() == Some(130) && echoes());
}
