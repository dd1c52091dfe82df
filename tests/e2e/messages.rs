//! Snapshots of what a designer reads. Each shows its source beside the message.
//!
//! After a deliberate change, run with `INSTA_UPDATE=always` and read the diff.

use std::fs;

use crate::support::*;

fn name(file: &std::path::Path) -> &str {
    file.file_stem().unwrap().to_str().unwrap()
}

#[test]
fn check_explains_each_mistake() {
    for file in law_files("tests/mistakes") {
        let ran = run(&["check", "--all", &format!("tests/mistakes/{}.law", name(&file))]);
        insta::assert_snapshot!(format!("check_{}", name(&file)), ran.err + &ran.out);
    }
}

/// A comment `// ask: COMMAND | ARGUMENT | …` under a scenario is run on the position where that scenario ends.
#[test]
fn why_explains_each_verdict() {
    for file in law_files("tests/explanations") {
        let (text, path) = (fs::read_to_string(&file).unwrap(), format!("tests/explanations/{}.law", name(&file)));
        let (mut scenario, mut transcript) = ("", String::new());
        for line in text.lines().map(str::trim) {
            scenario = line.strip_prefix("scenario \"").map_or(scenario, |rest| rest.trim_end_matches("\":"));
            let Some(asked) = line.strip_prefix("// ask: ") else { continue };
            let words: Vec<&str> = asked.split(" | ").collect();
            let ran = run(&[&[words[0], &path, "--scenario", scenario], &words[1..]].concat());
            transcript += &format!("=== {scenario}: {asked} (status {})\n{}{}\n", ran.status, ran.out, ran.err);
        }
        insta::assert_snapshot!(format!("why_{}", name(&file)), transcript);
    }
}

/// A program may rely on a code, so none is renamed or dropped without the manual showing it.
#[test]
fn the_manual_lists_every_error_code() {
    let manual = fs::read_to_string(root().join("docs/errors.md")).unwrap();
    let tables = manual.split_once("\n## ").unwrap().1;
    let listed: Vec<&str> = tables.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
    assert_eq!(listed, cardlaw::ErrorCode::ALL.iter().map(|code| code.name()).collect::<Vec<_>>());
}

#[test]
fn a_program_is_told_each_errors_code() {
    let folder = game_folder("import std.nothing.\n");
    assert_eq!(ask(&folder, "check .")["diagnostics"][0]["code"], "unknown-bundle");

    let mut pipe = Pipe::open("leduc");
    assert_eq!(pipe.ask(serde_json::json!({ "cmd": "undo" }))["code"], "wrong-moment");
    pipe.must(serde_json::json!({ "cmd": "new" }));
    assert_eq!(pipe.ask(serde_json::json!({ "cmd": "play", "move": "Raise(P2)" }))["code"], "illegal-move");
    assert_eq!(pipe.send(b"{")["code"], "bad-request");

    assert_eq!(cardlaw::Game::load("no-such-game").err().unwrap().code(), cardlaw::ErrorCode::UnknownGame);
    assert_eq!(cardlaw::Error::request("no", "yes").code(), cardlaw::ErrorCode::BadRequest);
}

#[test]
fn a_quick_fix_mends_its_mistake() {
    let sound = "define game \"G\" for 2 players.\nimport std.hands.\ndefine property Card.Weight (Number).\n";
    for (right, wrong) in [("(Number).", "(Number)"), ("Number", "Numbr"), ("import", "Import"), ("hands", "hnads")] {
        let text = sound.replace(right, wrong);
        let request = cardlaw_lang::Request { root: "game.law".to_owned(), ..Default::default() };
        let found = cardlaw_lang::load(&cardlaw::Sources::default().text("game.law", &text), &request).err().unwrap();
        let fix = found.diagnostics.iter().find_map(|one| cardlaw_lang::editing::fix(one, &found.sources));
        let (span, replacement) = fix.unwrap_or_else(|| panic!("{wrong}: {:?}", found.diagnostics));
        assert_eq!(format!("{}{replacement}{}", &text[..span.range().start], &text[span.range().end..]), sound);
    }
}
