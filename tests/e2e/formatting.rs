//! `cardlaw fmt`.

use std::fs;
use std::path::{Path, PathBuf};

use cardlaw_lang::editing::format;
use cardlaw_lang::ids::FileId;
use cardlaw_lang::syntax::parse_file;
use cardlaw_solver::RandomBot;

use crate::support::*;

const UNTIDY: &str = "

define   game “Untidy”  for 2 players .   // one
define zone Hand for each Player,visible to Owner. // two\t



define tag Suit {Clubs,
Hearts
  }
define property Player.Life (Number)=-1+2*3.
define operation Heal(Originator (Player) ,Amount (Number from 0 to 2))
 written \"heal {Amount}\":
\tif Amount>0 and
\tOriginator.Life<5:{Originator.Life+=Amount.}
\t\t// ends the block
// about the rule
Heal( _,_ )is   not
  allowed.
Card (2):
  Name:   Old  Guard   /* three
     four */
  Rules:
   Heal(_,1)is allowed.";

#[test]
fn there_is_one_layout() {
    let folder = game_folder(UNTIDY.replace('\n', "\r\n"));
    let fmt = |arguments: &[&str]| run_in(folder.path(), &[&["fmt"], arguments].concat(), UNTIDY);
    assert_eq!((fmt(&["--check", "."]).status, fmt(&["."]).status, fmt(&["--check", "game.law"]).status), (1, 0, 0));
    assert_eq!(fmt(&["-"]).out, fs::read_to_string(folder.path().join("game.law")).unwrap());
    insta::assert_snapshot!(fmt(&["-"]).out);
}

#[test]
fn a_file_with_errors_is_left_untouched() {
    let folder = game_folder("define   zone Hand\ndefine state A.");
    let ran = run_in(folder.path(), &["fmt", "game.law"], "");
    assert!(ran.status == 2 && ran.err.contains("no full stop"), "{}", ran.err);
    assert_eq!(fs::read_to_string(folder.path().join("game.law")).unwrap(), "define   zone Hand\ndefine state A.");
}

#[test]
fn the_bundles_and_examples_are_formatted() {
    let ran = run(&["fmt", "--check", "stdlib", "examples", "src/cli/template.law"]);
    assert_eq!(ran.status, 0, "{}{}", ran.out, ran.err);
}

fn every_file() -> Vec<PathBuf> {
    examples().iter().map(String::as_str).chain(["stdlib", "tests/language"]).flat_map(law_files).collect()
}

/// The syntax tree with its places left out, and the words of the comments.
fn meaning(text: &str) -> Option<(String, Vec<&str>)> {
    let mut problems = Vec::new();
    let parsed = parse_file(FileId(0), text, &mut problems);
    let tree = format!("{:?}", parsed.sentences);
    let unplaced = tree.split("Span {").map(|part| part.split_once('}').map_or(part, |(_, rest)| rest)).collect();
    problems
        .is_empty()
        .then(|| (unplaced, parsed.comments.iter().flat_map(|span| text[span.range()].split_whitespace()).collect()))
}

/// A few outermost sentences of a file, with white space, comments and braces thrown in anywhere.
fn ruffled(file: &Path, chance: &mut RandomBot) -> String {
    let text = fs::read_to_string(file).unwrap();
    let paragraphs: Vec<&str> = text.split("\n\n").collect();
    let mut text = paragraphs[chance.choose(paragraphs.len())].replace("    ", ["\t", "  ", "     "][chance.choose(3)]);
    for _ in 0..=chance.choose(4) {
        let gaps: Vec<usize> = text.match_indices([' ', '\n', ',', '(', ')']).map(|(at, _)| at).collect();
        let extras = [
            "  ",
            "\n",
            "\n\n\n",
            "\n          ",
            " /* a */ ",
            " // b\n   ",
            "\n// c\n",
            " /* d\n   e */ ",
            "\t",
            " { stop. } ",
        ];
        let (at, extra) =
            (gaps.get(chance.choose(gaps.len().max(1))).copied().unwrap_or(0), extras[chance.choose(extras.len())]);
        text.insert_str(at, extra);
    }
    text
}

#[test]
fn formatting_is_stable_and_changes_no_meaning() {
    let (files, mut chance, mut formatted) = (every_file(), RandomBot::new(1), 0);
    for _ in 0..6_000 {
        let text = ruffled(&files[chance.choose(files.len())], &mut chance);
        let Some(before) = meaning(&text) else { continue };
        let once = format(FileId(0), &text).unwrap_or_else(|refusal| panic!("{refusal:?}\n{text}"));
        assert!(meaning(&once) == Some(before), "{text}\n----\n{once}");
        assert_eq!(format(FileId(0), &once).as_ref(), Ok(&once), "{text}");
        formatted += 1;
    }
    assert!(formatted > 2_000, "{formatted}");
}
