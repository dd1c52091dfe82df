//! The programs that must run unchanged, those that must not load, and the tests written in the language.

use std::fs;

use crate::support::*;

#[test]
fn the_acceptance_programs_pass() {
    assert_eq!(assert_scenarios_pass("tests/acceptance"), 24);
}

#[test]
fn each_rejected_program_gives_the_error_that_its_first_line_describes() {
    let files = law_files("tests/acceptance/rejected");
    assert_eq!(files.len(), 12);
    for file in files {
        let text = fs::read_to_string(&file).unwrap();
        let promise = text.lines().next().unwrap().strip_prefix("// error on line ").unwrap();
        let (line, mention) = promise.split_once("; its message or help mentions: ").unwrap();
        let ran = run(&["check", "--json", file.to_str().unwrap()]);
        let report = ran.json();
        let [error] = &report["diagnostics"].as_array().unwrap()[..] else { panic!("{}: {report}", file.display()) };
        assert_eq!((ran.status, error["line"].to_string()), (1, line.to_owned()), "{report}");
        assert!(format!("{}{}", error["message"], error["help"]).contains(mention), "{report}");
    }
}

#[test]
fn the_language_scenarios_pass() {
    assert!(assert_scenarios_pass("tests/language") > 0);
}

#[test]
fn every_standard_bundle_is_clean_and_has_scenarios_that_pass() {
    for bundle in run(&["bundles", "--json"]).json()["bundles"].as_array().unwrap() {
        let name = bundle["name"].as_str().unwrap().strip_prefix("std.").unwrap();
        assert_eq!(run(&["check", &format!("stdlib/{name}.law")]).last_line(), "0 errors, 0 warnings");
        assert!(root().join(format!("stdlib/{name}.test.law")).exists(), "{name} has no scenarios");
        assert_eq!(run(&["bundles", name]).out, fs::read_to_string(root().join(format!("stdlib/{name}.law"))).unwrap());
    }
    assert!(assert_scenarios_pass("stdlib") > 0);
}

#[test]
fn every_example_is_clean_and_passes_its_scenarios() {
    for example in entries("examples") {
        let name = example.file_name().unwrap().to_str().unwrap();
        assert_eq!(run(&["check", name]).last_line(), "0 errors, 0 warnings");
        assert!(assert_scenarios_pass(name) > 0);
    }
}

#[test]
fn a_file_gives_the_same_game_however_it_was_saved() {
    let text = fs::read_to_string(root().join("tests/acceptance/tricks.law")).unwrap().replace("tiny", "très petit");
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [Vec<u8>; 6] = [
        text.replace('\n', "\r\n").into(),
        format!("\u{feff}{text}").into(),
        text.replace("    ", "\t").trim_end().into(),
        text.replace("    ", "  ").replace('\n', " \n").into(),
        text.chars().map(|letter| letter as u8).collect(),
        utf16,
    ];
    for bytes in forms {
        assert_eq!(assert_scenarios_pass(game_folder(bytes).path().to_str().unwrap()), 4);
    }
}
