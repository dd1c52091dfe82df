//! What `simulate` counts, compares and writes.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

const RACE: &str = r#"define game "<Race>" for 2 players.
import std.plays.
define option Lead (Number) = 0.
define option Unused (Number) = 0.
define state Main.
define transition Start to Main.
define property Card.Worth (Number) = 0.
after Transition(_, Main) then { shuffle Input.Deck. deal 2 from Input.Deck. P2.Score = Lead. }
Play(_, _) is allowed.
rule "No duds": Play(_, Card.Worth < 0) is not allowed.
rule "No giants": Play(_, Card.Worth > Originator.Score + 99) is not allowed.
rule "Jackpot": after Play(_, _) when Originator.Score > 99 then Originator.HasWon = true.
after Play(_, _) then
    Originator.Score += Card.Worth.
    if Originator is P2 then transition to End else ActivePlayer = P2.
Card:
    Name: =1+1
    Worth: 9
Card (2):
    Name: <script>alert(1)</script>
    Worth: 1
Card:
    Name: Dud
    Worth: -1
"#;

fn simulate(folder: &tempfile::TempDir, flags: &str) -> Value {
    ask(folder, &format!("simulate . {flags}"))
}

fn read(folder: &tempfile::TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

#[test]
fn cards_and_rules_are_counted_only_when_asked_for() {
    let folder = game_folder(RACE);
    let (plain, report) = (simulate(&folder, "--games 200"), simulate(&folder, "--games 200 --stats"));
    assert!(plain.get("cards").is_none() && plain["wins"] == report["wins"]);
    let best = &report["cards"][0];
    assert_eq!(json!([best["name"], best["drawn"], best["wins_when_played"]["rate"]]), json!(["=1+1", 200, 1.0]));
    assert_eq!(report["never_playable"], json!(["Dud"]));
    assert_eq!(report["blocks"][0]["count"], 200);
    for (list, rule) in [("never_fired", "\"Jackpot\""), ("never_blocked", "\"No giants\"")] {
        assert!(matches!(&report[list].as_array().unwrap()[..], [only] if only.as_str().unwrap().starts_with(rule)));
    }
    assert_eq!(report["endings"], json!([{ "name": "from Main to End", "count": 200 }]));
}

#[test]
fn a_comparison_tells_a_change_from_noise() {
    let folder = game_folder(RACE);
    let wins = |change: &str| {
        simulate(&folder, &format!("--games 200 --compare {change}"))["comparison"]["differences"][0].clone()
    };
    let (changed, same) = (wins("Lead=20"), wins("Unused=1"));
    assert_eq!(json!([changed["variant"], changed["beyond_noise"], same["beyond_noise"]]), json!([0.0, true, false]));
    assert_eq!(same["base"], same["variant"]);
}

#[test]
fn a_run_splits_over_jobs_and_threads() {
    let folder = game_folder(RACE);
    simulate(&folder, "--games 300 --threads 1 --bots search:3,random --stats --csv all.csv");
    simulate(&folder, "--games 100 --threads 3 --bots search:3,random --stats --csv first.csv");
    simulate(&folder, "--games 200 --first-game 100 --threads 2 --bots search:3,random --stats --csv rest.csv");
    assert_eq!(
        read(&folder, "all.csv"),
        read(&folder, "first.csv") + read(&folder, "rest.csv").split_once('\n').unwrap().1
    );
    assert_eq!(read(&folder, "all.csv").lines().count(), 301);
}

#[test]
fn card_names_stay_text() {
    let folder = game_folder(RACE);
    simulate(&folder, "--games 50 --report page.html --csv rows.csv");
    let (page, rows) = (read(&folder, "page.html"), read(&folder, "rows.csv"));
    assert!(
        page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("<Race") && !page.contains("//")
    );
    assert!(rows.contains(",'=1+1") && !rows.contains(",="));
}

#[test]
fn the_report_leaves_out_nothing_that_changes_its_meaning() {
    let folder = game_folder(RACE.replace("Card.Worth < 0", "Card.Worth < Unused"));
    let summary = simulate(&folder, "--games 200 --set Lead=8 --compare Unused=2 --report page.html");
    let (page, variant) = (read(&folder, "page.html"), &summary["comparison"]);
    assert!(variant["stalled"].as_u64().unwrap() > 0 && summary["shared_wins"].as_u64().unwrap() > 0, "{summary}");
    for wanted in [
        "--set Lead=8".to_owned(),
        format!("The win was shared in {}", summary["shared_wins"]),
        format!("The variant has {} stalled", variant["stalled"]),
        format!("These scores are of the {} pairs", variant["scored_pairs"]),
    ] {
        assert!(page.contains(&wanted), "{wanted}: {page}");
    }
    let summary = simulate(&folder, "--games 200 --set Lead=8 --set Dud.Copies=4 --report page.html");
    let share = summary["endings"][0]["count"].as_f64().unwrap() / 2.0;
    assert!(
        share < 100.0
            && read(&folder, "page.html")
                .contains(&format!(r#"<rect width="{share:.1}%" height="100%" rx="2"/></svg><span>{share:.1}%"#))
    );
}

#[test]
fn a_card_takes_a_setting_as_an_option_does() {
    let folder = game_folder(RACE);
    let wins = |setting: &str| simulate(&folder, &format!("--games 50 --set {setting}"));
    assert_eq!((&wins("Lead=0")["stalled"], wins("Dud.Copies=9")["stalled"] == 0), (&json!(0), false));
    assert_eq!(simulate(&folder, "--games 50 --stats --set Dud.Worth=2")["never_playable"], json!([]));
    for (setting, cause) in [
        ("Dudd.Worth=2", "did you mean `Dud`"),
        ("Dud.Wroth=2", "did you mean `Worth`"),
        ("Dud.Worth=two", "two"),
        ("Dud.Copies=-1", "whole number"),
    ] {
        let ran = run_in(folder.path(), &["simulate", ".", "--set", setting], "");
        assert!(ran.status == 2 && ran.err.contains(cause), "{}", ran.err);
    }
    assert_eq!(simulate(&folder, "--games 5 --set Dud.Copies=0")["games"], 5);
    assert!(run(&["legal", "battler", "--set", "Eel.Copies=3"]).err.contains("the deck lists say how many"));
    let options = cardlaw::Options::default().set("Penny.Description", "8 Coins.");
    let save = cardlaw::Game::load_with("builder", &options).unwrap().start(2, 0).unwrap().save();
    assert!(cardlaw::Position::load(&save).unwrap().why("buy island").unwrap().legal);
}

#[test]
fn rows_do_not_replace_a_card_sheet() {
    let folder = game_folder(RACE);
    fs::write(folder.path().join("cards.csv"), "Name\nDud\n").unwrap();
    for (flag, earlier) in [("--csv", "rows.csv"), ("--report", "page.html")] {
        let status = |file: &str| run_in(folder.path(), &["simulate", ".", "--games", "5", flag, file], "").status;
        assert_eq!([status("cards.csv"), status("game.law"), status(earlier)], [2, 2, 0]);
    }
    assert_eq!(read(&folder, "cards.csv"), "Name\nDud\n");
}

#[test]
fn a_stall_comes_with_its_cause_and_a_save() {
    let folder = game_folder(RACE.replace("Worth: 1\n", "Worth: -1\n"));
    let ran = run_in(folder.path(), &["simulate", ".", "--games", "20"], "");
    assert!(ran.err.contains("No duds") && ran.err.contains("race-1.save.json"), "{}", ran.err);
    let position = cardlaw::Position::load_file(folder.path().join("race-1.save.json")).unwrap();
    assert!(matches!(position.status(), cardlaw::Status::Stalled(_)));
}

#[test]
fn a_spreadsheet_keeps_the_accents_and_every_digit_of_a_seed() {
    let folder = game_folder(RACE.replace("=1+1", "Dûd"));
    for _ in 0..2 {
        simulate(&folder, "--games 20 --stats --csv rows.csv");
    }
    let rows = read(&folder, "rows.csv");
    assert!(rows.starts_with("\u{feff}game,seed,") && rows.contains("Dûd"), "{rows}");
    let seed = rows.lines().nth(1).unwrap().split(',').nth(1).unwrap();
    let digits = cardlaw_solver::seed_of_game(0, 0).to_string();
    assert!(seed.parse::<f64>().is_err() && seed.replace('_', "") == digits, "{seed}");
    let dealt = |seed: &str| run(&["legal", "hearts", "--seed", seed]).out;
    assert!(dealt(seed) == dealt(&digits) && dealt(seed) != dealt("0"));
}

#[cfg(unix)]
#[test]
fn ctrl_c_reports_the_games_so_far() {
    use std::process::{Command, Stdio};
    let folder = game_folder(RACE);
    let mut command = Command::new(BINARY);
    command.args(["simulate", ".", "--games", "99999999999", "--csv", "rows.csv", "--json"]).current_dir(folder.path());
    let child = command.stdout(Stdio::piped()).spawn().unwrap();
    let is_growing = |entry: fs::DirEntry| entry.metadata().unwrap().len() > 4_000;
    for _ in (0..3_000).take_while(|_| !fs::read_dir(folder.path()).unwrap().flatten().any(is_growing)) {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let report: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(report["interrupted"], true);
    assert_eq!(report["games"], read(&folder, "rows.csv").lines().count() - 1);
}

const BINS: &str = r#"define game "Bins" for 1 player.
define zone Grip for each Player, dealt to.
define zone Heap.
define phases Start, Main until Heap.Count is 2, End.
Card:
    Name: Junk
    Worth: 1
Card:
    Name: Gem
    Worth: 6
define property Card.Worth (Number) = 0.
redefine property Player.Score (Decimal).
after Transition(_, Main) then deal 2 from Input.Deck.
define operation Bin(Originator (Player), Card (Item)) is Move(Originator, Card, empty, Originator.Grip, Heap).
define operation Discard(Originator (Player), Cards (list of Card in Originator.Grip)):
    move Cards to Heap.
    Originator.Score += Cards.Sum(Card.Worth) / 4.0.
Bin(_, "Junk") is allowed and Discard(_, not Cards.Contains("Junk")) is allowed.
define plays { Discard }
"#;

#[test]
fn a_game_says_which_moves_are_plays_and_a_later_file_changes_a_card() {
    let folder = game_folder(BINS);
    std::fs::write(folder.path().join("cheap.law"), "Card:\n    Name: Gem\n    Worth: 3\n").unwrap();
    let simulate = |more: &[&str]| {
        run_in(folder.path(), &[&["simulate", ".", "--games", "4", "--json"], more].concat(), "").json()
    };
    let summary = simulate(&["--stats"]);
    let played = |name: &str| {
        summary["cards"].as_array().unwrap().iter().find(|card| card["name"] == name).unwrap()["played"].clone()
    };
    assert_eq!((played("Junk").as_f64(), played("Gem").as_f64()), (Some(0.0), Some(4.0)));
    assert_eq!(summary["mean_scores"][0], 1.5);
    assert_eq!(simulate(&["--with", "cheap.law"])["mean_scores"][0], 0.75);
}
