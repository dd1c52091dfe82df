//! `cardlaw add` and `cardlaw new --from`. Every repository here is made by its test, on the local disk.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::*;

const RAIN: &str = r#"import std.plays.
import cards from "clouds.csv".
rule "Rain": after Play(_, _) then Originator.Score += 1.
"#;

const RAIN_TEST: &str = r#"define game "Trial" for 2 players.
import "rain.law".
define phases Start, Main until P1.Score > 5, End.
Play(_, _) is allowed.
scenario "A play scores":
    given "Cloud" in P1.Hand.
    do Play(P1, "Cloud").
    expect P1.Score > 0.
"#;

const RECORD: &str = "game/bundles/rain/origin.json";

/// A folder with a new game in `game`, and a bundle in `rain`.
struct Desk(TempDir);

impl Desk {
    fn new() -> Desk {
        let desk = Desk(TempDir::new().unwrap());
        assert_eq!(run_in(desk.0.path(), &["new", "game"], "").status, 0);
        desk.write("rain/rain.law", RAIN);
        desk.write("rain/rain.test.law", RAIN_TEST);
        desk.write("rain/clouds.csv", "Name,Image\nCloud,art/cloud.svg\n");
        desk.write("rain/art/cloud.svg", "<svg xmlns='http://www.w3.org/2000/svg'/>\n");
        desk.write("rain/LICENSE", "Anyone may use this.\n");
        desk.write("rain/build.sh", "");
        desk.write("rain/.private/notes.law", "");
        desk
    }

    fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    fn write(&self, file: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), text).unwrap();
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn append(&self, file: &str, text: &str) {
        self.write(file, self.read(file) + text + "\n");
    }

    /// Runs a command in the game's folder. Its words are parted by spaces.
    fn run(&self, command: &str) -> Ran {
        run_in(&self.path("game"), &command.split(' ').collect::<Vec<_>>(), "")
    }

    /// The report on the first bundle, from a command that ends with this status.
    fn add(&self, arguments: &str, status: i32) -> Value {
        let ran = self.run(&format!("add --json {arguments}"));
        assert_eq!(ran.status, status, "{arguments}: {}{}", ran.out, ran.err);
        ran.json()["bundles"][0].clone()
    }

    fn snapshot(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let entries = walkdir::WalkDir::new(self.path("game")).into_iter().map(|entry| entry.unwrap().into_path());
        entries.filter(|path| path.is_file()).map(|path| (path.clone(), fs::read(path).unwrap())).collect()
    }

    /// The command must end with this status, say these words, and leave every file of the game as it was.
    fn assert_refused(&self, arguments: &str, status: i32, words: &str) {
        let (before, ran) = (self.snapshot(), self.run(&format!("add {arguments}")));
        let said = ran.out + &ran.err;
        assert!(ran.status == status && said.contains(words), "{arguments}: {}: {said}", ran.status);
        assert!(self.snapshot() == before, "{arguments} changed a file");
    }

    fn git(&self, script: &str) -> String {
        let git =
            "git() { command git -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false \"$@\"; }";
        let ran = shell(self.0.path(), &format!("set -e; {git}; {script}"));
        assert_eq!(ran.status, 0, "{script}: {}", ran.err);
        ran.out.trim().to_owned()
    }
}

fn files(report: &Value) -> Vec<&str> {
    report["files"].as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn an_added_bundle_is_tested_and_recorded_and_is_then_a_part_of_the_game() {
    let desk = Desk::new();
    desk.append("rain/rain.law", "Card:\n      Name:   Drizzle");
    let report = desk.add("../rain", 0);
    assert_eq!(files(&report), ["LICENSE", "art/cloud.svg", "clouds.csv", "rain.law", "rain.test.law"]);
    assert_eq!(report["scenarios"][0]["passed"], true);
    assert_eq!(report["imports"], json!([r#"import "bundles/rain/rain.law"."#]));
    let record: Value = serde_json::from_str(&desk.read(RECORD)).unwrap();
    assert_eq!(record["from"], json!({ "source": "../rain" }));
    desk.assert_refused("../rain", 2, "`cardlaw add --update rain` updates it");

    desk.append("game/game.law", &format!("\n{}", report["imports"][0].as_str().unwrap()));
    fs::remove_dir_all(desk.path("rain")).unwrap();
    assert_eq!(desk.run("check .").last_line(), "0 errors, 0 warnings");
    assert_eq!(desk.run("test .").last_line(), "2 passed, 0 failed");
    assert_eq!(desk.run("test bundles/rain").last_line(), "1 passed, 0 failed");
    assert_eq!(desk.run("fmt .").last_line(), "0 of 1 file changed");
    assert_eq!(desk.run("fmt --check bundles/rain").last_line(), "1 of 2 files would change");
    desk.assert_refused("--update", 2, "there is no folder or file `../rain`");

    let game = cardlaw::Game::load(desk.path("game").to_str().unwrap()).unwrap();
    assert_eq!(game.images()["Cloud"].read().unwrap().0, "image/svg+xml");
    let position = game.start(2, 1).unwrap();
    let export = cardlaw::table::Export::new(&position, &cardlaw::Seating::default(), false).unwrap();
    fs::remove_dir_all(desk.path("game")).unwrap();
    assert!(export.position().unwrap().game().texts().iter().any(|(name, _)| name == "bundles/rain/rain.law"));
    assert_eq!(cardlaw::Position::load(&position.save()).unwrap().legal_moves(), position.legal_moves());
}

#[test]
fn one_file_brings_its_imports_its_art_its_scenarios_and_its_licence() {
    let desk = Desk::new();
    desk.write("rain/snow.law", "");
    desk.write("rain/photos/holiday.png", "");
    let report = desk.add("../rain/rain.law --name wet", 0);
    assert_eq!(files(&report), ["LICENSE", "art/cloud.svg", "clouds.csv", "rain.law", "rain.test.law"]);
    assert_eq!(report["imports"], json!([r#"import "bundles/wet/rain.law"."#]));

    let report = desk.add(&root().join("examples/battler/game.law").display().to_string(), 0);
    assert_eq!(files(&report), ["cards.csv", "decks/ash.txt", "decks/tide.txt", "game.law", "scenarios.law"]);
    assert!(report["with_game"].to_string().contains("game"), "{report}");
}

#[test]
fn an_update_keeps_every_edit() {
    let desk = Desk::new();
    desk.write("rain/old.law", "");
    desk.add("../rain", 0);
    assert_eq!(desk.add("--update", 0)["status"], "up_to_date");

    // A checkout on Windows is no edit.
    desk.write("game/bundles/rain/rain.law", format!("\u{feff}{}", RAIN.replace('\n', "\r\n")));
    desk.write(RECORD, format!("\u{feff}{}", desk.read(RECORD).replace('\n', "\r\n")));
    desk.append("game/bundles/rain/clouds.csv", "Fog,");
    desk.write("game/bundles/rain/.ideas/hail.md", "Hail?");
    fs::remove_file(desk.path("game/bundles/rain/LICENSE")).unwrap();
    desk.append("rain/rain.law", "// Second edition.");
    fs::rename(desk.path("rain/old.law"), desk.path("rain/new.law")).unwrap();
    let changes = json!({
        ".ideas/hail.md": "kept", "LICENSE": "kept", "clouds.csv": "kept",
        "new.law": "added", "old.law": "removed", "rain.law": "changed",
    });
    assert_eq!(desk.add("--update bundles/rain/", 0)["files"], changes);
    assert_eq!(desk.read("game/bundles/rain/rain.law"), desk.read("rain/rain.law"));
    assert_eq!(desk.read("game/bundles/rain/.ideas/hail.md"), "Hail?");
    assert!(!desk.path("game/bundles/rain/old.law").exists() && !desk.path("game/bundles/rain/LICENSE").exists());

    for (card, kept_as) in [("Sleet,", "clouds.csv.mine"), ("Mist,", "clouds.csv.mine.mine")] {
        let mine = desk.read("game/bundles/rain/clouds.csv");
        desk.append("rain/clouds.csv", card);
        desk.assert_refused("--update rain", 1, "conflict  clouds.csv");
        assert_eq!(desk.add("--update rain --force", 0)["set_aside"], json!([kept_as]));
        assert_eq!(desk.read(&format!("game/bundles/rain/{kept_as}")), mine);
        assert_eq!(desk.read("game/bundles/rain/clouds.csv"), desk.read("rain/clouds.csv"));
        desk.append("game/bundles/rain/clouds.csv", "Dew,");
    }
    assert_eq!(fs::read_dir(desk.path("game/bundles")).unwrap().count(), 1);
}

#[test]
fn a_bundle_that_fails_or_breaks_the_game_is_taken_only_by_force() {
    let desk = Desk::new();
    let failing = RAIN.replace("+= 1", "-= 1");
    desk.write("rain/rain.law", &failing);
    desk.assert_refused("../rain", 1, "FAILED A play scores");
    desk.write("rain/rain.law", RAIN);
    desk.write("rain/untested.law", "define zone.");
    desk.assert_refused("../rain", 1, "untested.law:1");
    fs::remove_file(desk.path("rain/untested.law")).unwrap();

    desk.add("../rain", 0);
    desk.append("game/game.law", r#"import "bundles/rain/rain.law"."#);
    desk.write("rain/rain.law", &failing);
    desk.assert_refused("--update", 1, "does not pass");
    for harm in
        ["define state Playing.", r#"define state Dry. Play(_, _) where Card.Name is not "Cloud" is not allowed."#]
    {
        desk.write("rain/rain.law", format!("{RAIN}{harm}\n"));
        desk.assert_refused("--update", 1, "breaks what worked before");
    }
    assert_eq!(desk.add("--update --force", 0)["broken"]["scenarios"][0]["passed"], false);
    assert_eq!(desk.read("game/bundles/rain/rain.law"), desk.read("rain/rain.law"));
}

#[test]
fn a_repository_is_taken_at_a_branch_a_tag_or_a_commit() {
    let desk = Desk::new();
    desk.write("all/COPYING", "Anyone may use all of these.\n");
    let first = desk.git(
        "rm rain/LICENSE; mv rain all/; cd all; git init -q -b main; git add .; git commit -qm One; git tag v1; git rev-parse HEAD",
    );
    let address = format!("file://{}", desk.path("all").display());
    let report = desk.add(&format!("{address} --path rain"), 0);
    assert_eq!((&report["commit"], &report["has_licence"]), (&json!(first), &json!(true)));

    desk.append("all/rain/rain.law", "// Second edition.");
    let second = desk.git("cd all; git commit -qam Two; git rev-parse HEAD");
    desk.append("all/rain/rain.law", "// This is not committed.");
    assert_eq!(desk.add("../all --path rain --ref v1 --name tagged", 0)["commit"], first);
    assert_eq!(
        desk.add(&format!("{address} --path rain/rain.law --ref {} --name pinned", &first[..8]), 0)["commit"],
        first
    );
    let updates = desk.run("add --update --json").json();
    let statuses: Vec<&Value> = updates["bundles"].as_array().unwrap().iter().map(|own| &own["status"]).collect();
    assert_eq!(statuses, ["up_to_date", "updated", "up_to_date"]);
    assert!(desk.read(RECORD).contains(&second) && desk.read("game/bundles/rain/rain.law").ends_with("edition.\n"));
    assert_eq!(desk.add("--update tagged --ref main", 0)["files"], json!({ "rain.law": "changed" }));

    desk.assert_refused(&format!("{address} --ref v9"), 2, "v9");
    desk.assert_refused(&format!("{address} --ref abcdef12"), 2, "has no commit `abcdef12`");
    desk.assert_refused(&format!("{address} --ref=--help"), 2, "starts with `-`");
    desk.assert_refused("--name dash -- --depth=1:x", 2, "starts with `-`");
    desk.assert_refused(&format!("{address} --path ../game --name up"), 2, "stays within it");
    desk.assert_refused(&format!("{address}-missing"), 2, "git could not fetch");
}

#[cfg(unix)]
#[test]
fn git_may_be_missing_or_want_a_password() {
    let desk = Desk::new();
    // With this PATH the real git cannot run, so the address is never contacted.
    let add =
        || shell(&desk.path("game"), "PATH=$PWD/../bin $0 add https://me:secret@host.invalid/rain.git </dev/null");
    assert!(add().err.contains("`git`, which is not installed"), "{}", add().err);
    desk.write("bin/git", "#!/bin/sh\necho \"fatal: no password; prompts $GIT_TERMINAL_PROMPT; $*\" >&2; exit 128\n");
    shell(desk.0.path(), "chmod +x bin/git");
    let ran = add();
    assert!(ran.status == 2 && ran.err.contains("prompts 0") && ran.err.contains("in a terminal"), "{}", ran.err);
    assert!(!ran.err.contains("secret"), "{}", ran.err);
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_source_is_copied_or_imported() {
    let desk = Desk::new();
    desk.write("private.law", "// Mine alone.");
    shell(
        &desk.path("rain"),
        "ln -s ../private.law out.law; ln -s .private/notes.law hid.law; ln -s .. up; ln -s LICENSE NOTICE",
    );
    desk.write("rain/home.test.law", "import \"../game/game.law\".\nscenario \"At home\": expect true.\n");
    let report = desk.add("../rain", 0);
    assert_eq!(files(&report), ["LICENSE", "NOTICE", "art/cloud.svg", "clouds.csv", "rain.law", "rain.test.law"]);
    let left_out: Vec<&Value> = report["left_out"].as_array().unwrap().iter().map(|own| &own["file"]).collect();
    assert_eq!(left_out, ["hid.law", "home.test.law", "out.law"]);

    let absolute = desk.path("private.law").display().to_string();
    for import in ["../private.law", "art/../../private.law", &absolute, "out.law", "up/private.law"] {
        desk.write("rain/rain.law", format!("{RAIN}import \"{import}\".\n"));
        desk.assert_refused("--update --force", 2, "imports only from its own folder");
    }
    desk.assert_refused("../rain --name ../x", 2, "cannot be called");
    desk.assert_refused(".. --name all", 2, "one holds the other");
    desk.write("rain/rain.law", RAIN);
    shell(&desk.path("game/bundles/rain"), "ln -s ../../game.law mine.law");
    desk.assert_refused("--update", 2, "it is a link");
}

#[test]
fn a_wrong_source_or_record_is_named() {
    let desk = Desk::new();
    desk.assert_refused("--update", 2, "`cardlaw add SOURCE` adds a bundle");
    desk.assert_refused("../snow", 2, "is no folder, `.law` file or git address");
    desk.assert_refused("../rain/art", 2, "has no `.law` file");
    desk.assert_refused("../rain/clouds.csv", 2, "has no `.law` file");
    desk.assert_refused("../rain --game ../rain/art", 2, "there is no game in");

    desk.add("../rain", 0);
    desk.assert_refused("--update snow", 2, "the game has `rain`");
    let record = desk.read(RECORD);
    let edits = [
        (record.replace("\"source\"", "\"sauce\""), "unknown field `sauce`"),
        (record.replace("},", "}"), "at line 5"),
        (record.replace("\"LICENSE\": \"", "\"LICENSE\": \"x"), "no SHA-256 digest"),
    ];
    for (edited, words) in edits {
        desk.write(RECORD, edited);
        desk.assert_refused("--update", 2, words);
    }
    // A path in a record is never opened, so it cannot make an update remove a file of the game.
    desk.write(RECORD, record.replace("\"LICENSE\"", "\"../../game.law\""));
    desk.append("rain/rain.law", "// Second edition.");
    assert_eq!(desk.add("--update", 0)["files"], json!({ "rain.law": "changed" }));
    assert!(desk.path("game/game.law").exists());
}

#[test]
fn a_source_past_a_limit_is_refused() {
    let desk = Desk::new();
    let fill = |file: &str, bytes: u64| fs::File::create(desk.path(file)).unwrap().set_len(bytes).unwrap();
    fill("rain/art/huge.png", (16 << 20) + 1);
    desk.assert_refused("../rain", 2, "at most 16 MiB in one file, and `art/huge.png` has more");
    (0..5_000).for_each(|number| fill(&format!("rain/art/{number}.png"), 0));
    fill("rain/art/huge.png", 0);
    desk.assert_refused("../rain", 2, "at most 5000 files");
}

#[test]
fn every_example_and_genre_starts_a_game_that_checks_and_passes() {
    let folder = TempDir::new().unwrap();
    let here = |arguments: &[&str]| run_in(folder.path(), arguments, "");
    let wrong = here(&["new", "game", "--from", "chess"]);
    let lists = wrong.err.split_once("examples:").unwrap().1.replace("genres and other standard bundles:", ",");
    let choices: BTreeSet<&str> = lists.split(',').map(str::trim).collect();
    assert!(wrong.status == 2 && !folder.path().join("game").exists());
    for name in ["hearts", "duel", "builder", "battler", "tricks", "shedding", "issues", "climbing", "auctions"] {
        assert!(choices.contains(name), "{name}: {choices:?}");
    }

    let mut tested = Vec::new();
    for choice in choices {
        let name = format!("{choice}/My “{{Own}}” Game");
        let made = here(&["new", &name, "--from", choice, "--json"]).json();
        let main = fs::read_to_string(folder.path().join(made["file"].as_str().unwrap())).unwrap();
        // Several genres start from one example.
        if tested.contains(&main) {
            continue;
        }
        tested.push(main);
        let roots =
            cardlaw::Game::load_roots(folder.path().join(&name).to_str().unwrap(), &Default::default()).unwrap();
        let games: Vec<cardlaw::Game> = roots.iter().map(|root| root.clone().unwrap()).collect();
        assert_eq!((games[0].name(), cardlaw::Game::check(roots).unwrap()), ("My {Own} Game", Vec::new()), "{choice}");
        let scenarios: Vec<_> = games.iter().flat_map(|game| game.run_scenarios().unwrap()).collect();
        assert!(!scenarios.is_empty() && scenarios.iter().all(|scenario| scenario.passed), "{choice}");
    }
    assert!(folder.path().join("battler/My “{Own}” Game/decks/reef.txt").exists());
    for genre in ["climbing", "auctions"] {
        let report = here(&["simulate", &format!("{genre}/My “{{Own}}” Game"), "--games", "20", "--json"]).json();
        assert_eq!(report["finished"], 20, "{genre}");
    }

    fs::write(folder.path().join("cards.csv"), "Mine").unwrap();
    assert!(here(&["new", ".", "--from", "builder"]).err.contains("cards.csv` exists already"));
    assert!(!folder.path().join("game.law").exists());
}
