//! A stranger's game or save reads nothing else and gives the terminal no orders, and a failing output harms nothing.

#![cfg(unix)]

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const CODES: &str = "\x1b]0;title\x07\x1b[2J\u{9b}2J\x08";

#[test]
fn a_game_reads_only_rules_and_sheets() {
    for import in [
        r#"import "private.txt"."#,
        r#"import decks from "private.txt"."#,
        r#"import decks from "decks/../private.txt"."#,
        r#"import cards from "private.txt"."#,
        r#"import "link.law"."#,
        r#"import cards from "link.csv"."#,
    ] {
        let folder = game_folder(import);
        fs::write(folder.path().join("private.txt"), "Name\nswordfish").unwrap();
        for link in ["link.law", "link.csv"] {
            std::os::unix::fs::symlink("private.txt", folder.path().join(link)).unwrap();
        }
        for arguments in [["check", "game.law"], ["check", "."], ["fmt", "."]] {
            let ran = run_in(folder.path(), &arguments, "");
            assert!(ran.err.contains("only of `.law` files") && !ran.err.contains("swordfish"), "{import} {}", ran.err);
        }
    }
}

fn leduc_save() -> Value {
    serde_json::from_str(&cardlaw::Game::load("leduc").unwrap().start(2, 1).unwrap().save()).unwrap()
}

#[test]
fn a_save_reads_nothing_outside_itself() {
    let (folder, mut save) = (game_folder(""), leduc_save());
    save["rules"]["files"][0]["text"] = format!("import \"{}\".", folder.path().join("game.law").display()).into();
    let refusal = cardlaw::Position::load(&save.to_string()).unwrap_err().to_string();
    assert!(refusal.contains("the save does not hold it"), "{refusal}");
}

#[test]
fn no_control_code_reaches_the_terminal() {
    let folder = game_folder(format!("define game \"{CODES}\" for 1 player.\n{CODES}"));
    fs::write(folder.path().join(format!("{CODES}.law")), "define  state A.").unwrap();
    let edits = [
        ("/scenario", json!(CODES)),
        ("/deck", json!([CODES])),
        ("/moves", json!([CODES])),
        ("/moves", json!([format!("debug: tell Players \"{CODES}\".")])),
        ("/rules/options", json!([[CODES, CODES], ["Ante", CODES]])),
        ("/rules/files/0/name", json!(CODES)),
        ("/rules/files/0", json!({ CODES: 1 })),
    ];
    let mut script = "export CLICOLOR_FORCE=1; exec 2>&1; $0 check .; $0 check . --json; $0 fmt --check .".to_owned();
    for (number, (place, value)) in edits.into_iter().enumerate() {
        let mut save = leduc_save();
        *save.pointer_mut(place).unwrap() = value;
        fs::write(folder.path().join(format!("{number}.json")), save.to_string()).unwrap();
        script += &format!("; $0 replay {number}.json; $0 replay {number}.json --json; $0 rules --load {number}.json");
    }
    let shown = shell(folder.path(), &script).out;
    let is_colour = |code: &str| {
        code.trim_start_matches(|letter: char| letter.is_ascii_digit() || "[;".contains(letter)).starts_with('m')
    };
    assert!(shown.contains('\x1b') && shown.split('\x1b').skip(1).all(is_colour), "{shown:?}");
    assert!(!shown.contains(['\x07', '\x08', '\u{9b}']) && !shown.contains("panicked"), "{shown:?}");
    assert!(!shell(folder.path(), "CLICOLOR_FORCE=1 NO_COLOR=1 $0 check . 2>&1").out.contains('\x1b'));
}

#[test]
fn a_closed_pipe_or_a_full_disk_gives_no_panic_and_spoils_no_save() {
    let folder = tempfile::tempdir().unwrap();
    let earlier = leduc_save().to_string();
    fs::write(folder.path().join("kept.json"), &earlier).unwrap();
    for command in
        ["rules duel", "test leduc", "play leduc --people 0", "simulate leduc", "replay kept.json", "completions bash"]
    {
        let ran = shell(folder.path(), &format!("$0 {command} | true; $0 {command} > /dev/full"));
        assert!(ran.status == 2 && !ran.err.contains("panicked"), "{command}: {}", ran.err);
    }
    let ran = shell(folder.path(), "ulimit -f 1; printf 'raise\\nsave kept.json\\n' | $0 play leduc");
    assert!(
        ran.status == 2 && ran.out.contains("cannot write") && ran.err.contains("could not be saved"),
        "{}{}",
        ran.out,
        ran.err
    );
    assert_eq!(fs::read_to_string(folder.path().join("kept.json")).unwrap(), earlier);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
