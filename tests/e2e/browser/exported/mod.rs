//! `cardlaw export`. All but the first test need a command that has the engine: the one that `CARDLAW_EXPORTER` names,
//! or this build's own with `--features export`.

mod editor;
mod keeping;
mod package;
mod playing;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::json;

use super::Browser;
use crate::support::{BINARY, Ran, game_folder, root};
use crate::table::GAME;

#[test]
#[cfg(not(feature = "export-if-possible"))]
fn a_build_without_the_engine_says_what_to_run() {
    let folder = tempfile::tempdir().unwrap();
    let ran = crate::support::run_in(folder.path(), &["export", "hearts"], "");
    assert_eq!(ran.status, 2);
    assert!(ran.err.contains("rustup") && ran.err.contains("--features"), "{}", ran.err);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

fn exporter() -> PathBuf {
    let own = cfg!(feature = "export-if-possible").then(|| BINARY.into());
    let named = std::env::var_os("CARDLAW_EXPORTER").map(|path| root().join(path));
    named.or(own).expect("set CARDLAW_EXPORTER, or test with `--features export`, or add `--skip exported`")
}

fn run(command: &mut Command, folder: &Path) -> Ran {
    let ran = command.current_dir(folder).env("NO_COLOR", "1").output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: ran.status.code().unwrap(), out: text(ran.stdout), err: text(ran.stderr) }
}

fn try_export(folder: &Path, arguments: &[&str]) -> Ran {
    run(Command::new(exporter()).arg("export").args(arguments), folder)
}

/// Gives the page's address.
fn export(folder: &Path, arguments: &[&str]) -> String {
    let answer = try_export(folder, &[arguments, &["--json"]].concat()).json();
    format!("file://{}", folder.join(answer["file"].as_str().unwrap()).display())
}

impl Browser {
    /// Clicks a button, and gives the file that that downloads.
    fn download(&self, selector: &str, text: &str, name: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        self.devtools("Browser.setDownloadBehavior", json!({ "behavior": "allow", "downloadPath": folder.path() }));
        self.click(selector, text);
        for _ in 0..600 {
            match fs::read_to_string(folder.path().join(name)) {
                Ok(text) if !text.is_empty() => return text,
                _ => std::thread::sleep(Duration::from_millis(50)),
            }
        }
        panic!("{name} is not downloaded");
    }

    fn reload(&self) {
        self.post("/refresh", json!({}));
    }

    /// The first move of [`GAME`], after which a pick is open.
    fn play_scout(&self) {
        self.click(".hand .card.playable", "Scout");
        self.click("[data-zone='P1 Field Gate'] .target.playable", "");
        self.find("#prompt", "Pick a card to throw away");
    }
}

#[test]
#[ignore = "needs the engine; .ci/run builds it and runs this"]
fn hearts_is_under_three_megabytes_and_replaces_only_an_export() {
    let folder = game_folder(GAME);
    let answer = try_export(folder.path(), &["hearts", "--editor", "--json"]).json();
    let size = fs::metadata(folder.path().join("hearts.html")).unwrap().len();
    assert_eq!(answer, json!({ "file": "hearts.html", "bytes": size }));
    assert!(size < 3_000_000, "{size} bytes");
    assert_eq!(try_export(folder.path(), &["leduc", "--out", "hearts.html"]).status, 0);

    fs::write(folder.path().join("index.html"), "<!doctype html>Mine").unwrap();
    let refused: [&[&str]; 7] = [
        &[".", "--out", "index.html"],
        &[".", "--out", "game.law"],
        &[".", "--out", "no/such.html"],
        &[".", "--people", "3"],
        &[".", "--package", "new"],
        &["--package", "."],
        &[],
    ];
    for arguments in refused {
        let ran = try_export(folder.path(), arguments);
        assert!(ran.status == 2 && ran.err.contains("error"), "{arguments:?}: {}", ran.err);
    }
    assert_eq!(fs::read_to_string(folder.path().join("index.html")).unwrap(), "<!doctype html>Mine");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
#[ignore = "needs the engine and Node; .ci/run installs them and runs it"]
fn the_examples_in_the_docs_that_need_the_engine_run() {
    for page in ["docs/web.md", "docs/tutorial.md"] {
        crate::docs::run_page(&root().join(page), &exporter(), "console engine");
    }
}
