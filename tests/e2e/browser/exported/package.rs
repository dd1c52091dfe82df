//! The JavaScript package, under Node and its type checker. `tests/package/` has the scripts.

use std::fs;
use std::path::Path;
use std::process::Command;

use cardlaw::{Bot, Game};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{run, try_export};
use crate::support::{examples, root};

/// A project that has installed the package, with one of the scripts.
fn project(script: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    // The second run replaces the first.
    for _ in 0..2 {
        let ran = try_export(folder.path(), &["--package", "node_modules/cardlaw"]);
        assert_eq!(ran.status, 0, "{}", ran.err);
    }
    fs::copy(root().join("tests/package").join(script), folder.path().join(script)).unwrap();
    folder
}

fn assert_runs(folder: &TempDir, command: &str) -> String {
    let ran = run(Command::new("sh").args(["-c", command]), folder.path());
    assert_eq!(ran.status, 0, "{}{}", ran.out, ran.err);
    ran.out
}

#[test]
#[ignore = "needs the engine and Node; .ci/run installs them and runs it"]
fn it_does_what_its_types_say() {
    let folder = project("api.mjs");
    assert_runs(&folder, "node api.mjs");
    let flags = "--allowJs --checkJs --strict --noEmit --target es2023 --module nodenext --maxNodeModuleJsDepth 0";
    assert_runs(&folder, &format!("npx --yes --package typescript@7.1.2 tsc {flags} api.mjs"));
}

const MOST_MOVES: usize = 300;
/// Only so many moves are searched for, since that is slow.
const SEARCHED: usize = 12;

/// JavaScript does not tell 2.0 from 2.
fn with_floats(value: &Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(values) => values.iter().map(with_floats).collect(),
        Value::Object(fields) => fields.iter().map(|(name, value)| (name.clone(), with_floats(value))).collect(),
        other => other.clone(),
    }
}

/// What `games.mjs` does.
fn play(example: &str) -> Value {
    let game = Game::load(example).unwrap();
    let mut position = game.start(*game.players().start(), u64::MAX - 7).unwrap();
    while position.to_move().is_some() && position.moves_made() < MOST_MOVES {
        let bot: Bot = if position.moves_made() < SEARCHED { "search:4" } else { "random" }.parse().unwrap();
        let chosen = position.choose(&bot, position.start().seed).unwrap();
        position.play(&chosen.text).unwrap();
    }
    let moves: Vec<&str> = position.history().map(|(_, text)| text).collect();
    json!({ "moves": moves, "view": position.view(0).unwrap() })
}

#[test]
#[ignore = "needs the engine and Node; .ci/run installs them and runs it"]
fn every_example_goes_as_it_does_in_the_library() {
    let played = assert_runs(&project("games.mjs"), &format!("node games.mjs {MOST_MOVES} {SEARCHED}"));
    let played: Value = serde_json::from_str(&played).unwrap();
    for example in examples() {
        let name = Path::new(&example).file_name().unwrap().to_str().unwrap();
        assert_eq!(with_floats(&played[name]), with_floats(&play(&example)), "{example}");
    }
}
