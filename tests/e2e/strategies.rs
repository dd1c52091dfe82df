//! `define bot`.

use serde_json::json;

use crate::support::*;

/// The score is the worth of the one card that is played.
const CHOICE: &str = r#"define game "Choice" for 1 player.
import std.plays.
define option Bold (Boolean) = true.
define phases Start, Main until Discard.Count is 1, End.
define property Card.Worth (Number) = 0.
define property Card.Risk (Decimal) = 0.0.
Card:
    Name: Low
    Worth: 1
    Risk: 0.5
Card:
    Name: Middle
    Worth: 2
    Risk: 0.25
Card:
    Name: High
    Worth: 4
    Risk: 3.0
after Transition(_, Main) then move Input.Deck to P1.Hand.
Play(_, _) is allowed.
after Play(_, _) then Originator.Score = Card.Worth.
// A game's own sentence may start as a bot's line does.
define operation Score(Originator (Player), Card (Item)) written "score {Card}".
after Transition(_, End) then score Discard.Top.
"#;

fn mean_score(rules: &str, lines: &str) -> f64 {
    let folder = game_folder(format!("{rules}define bot \"It\":\n    {}\n", lines.replace('|', "\n    ")));
    ask(&folder, "simulate . --bots it --games 200")["mean_scores"][0].as_f64().unwrap()
}

#[test]
fn lines_narrow_the_moves_in_their_order() {
    for (lines, worth) in [
        (r#"prefer Play(_, "Middle")."#, 2.0),
        (r#"prefer Play(_, Card.Worth > 9).|prefer Play(_, "Low").|prefer Play(_, "High")."#, 1.0),
        ("prefer Play(_, Card.Worth > 1).|prefer Play(_, Card) with the lowest Card.Worth.", 2.0),
        ("prefer Play(_, Card.Worth < 4) with the highest Card.Risk.", 1.0),
        (r#"avoid Play(_, "Low").|avoid Play(_, _).|avoid Play(_, "Middle")."#, 4.0),
        ("score Play(_, Card) as Card.Worth.|score Play(_, Card) as -Card.Risk.", 2.0),
        (r#"score Play(_, Card) as Card.Worth.|avoid Play(_, "High")."#, 2.0),
        (r#"when not Bold: prefer Play(_, "Low").|during Main: prefer Play(_, "High") when Bold."#, 4.0),
        (r#"prefer Move(_, "Low", _, _, Discard)."#, 1.0),
    ] {
        assert_eq!(mean_score(CHOICE, lines), worth, "{lines}");
    }
    let tied = mean_score(CHOICE, r#"avoid Play(_, "Middle")."#);
    assert!((2.0..3.0).contains(&tied), "{tied}");
}

#[test]
fn it_answers_picks_and_starts_sets() {
    let rules = CHOICE
        .replace("Play(_, _) is allowed.", "Play(_, \"Low\") is allowed and Lay(_, Cards.Count is 1) is allowed.")
        + "define operation Lay(Originator (Player), Cards (list of Card in Originator.Hand)): Play(Originator, Cards.Top).\n";
    assert_eq!(mean_score(&rules, "prefer Lay(_, _).|prefer Pick(_, Card) with the highest Card.Worth."), 4.0);
}

#[test]
fn a_bot_that_peeks_gets_only_a_guess() {
    let rules = CHOICE
        .replace("move Input.Deck to P1.Hand.", "{ move Input.Deck to Draw. shuffle Draw. }")
        .replace("Play(_, _) is allowed.", "Name(_, _) is allowed.")
        + "define property State.Next (Number) is Draw.Top.Worth.\n"
        + "define operation Name(Originator (Player), Worth (Number from 1 to 4)):\n    if Worth is State.Next then P1.Score = 1.\n    discard Draw.Top.\n";
    let peeks = [
        "State.Next",
        "Draw.Top(1).Sum(Card.Worth)",
        r#"(if "High".Depth is 0 then 4 else if "Low".Depth is 0 then 1 else 2)"#,
    ];
    for peek in peeks {
        let right = mean_score(&rules, &format!("prefer Name(_, Worth is {peek})."));
        assert!((0.2..0.5).contains(&right), "{peek}: {right}");
    }
    assert_eq!(
        mean_score(
            &rules.replace("shuffle Draw.", "shuffle Draw. P1 looks at Draw.Top."),
            "prefer Name(_, Worth is State.Next)."
        ),
        1.0
    );
}

#[test]
fn a_shortcut_gives_no_secret_away() {
    let rules = CHOICE
        .replace("move Input.Deck to P1.Hand.", "{ move Input.Deck to Draw. shuffle Draw. }")
        .replace("Play(_, _) is allowed.", "First(_) is allowed and Last(_) is allowed.")
        + "define operation Collect(Originator (Player), Amount (Number)): { P1.Score = Amount. discard Draw.Top. }\n"
        + "define operation First(Originator (Player)) is Collect(Originator, Draw.Top.Worth).\n"
        + "define operation Last(Originator (Player)) is Collect(Originator, Draw.Bottom.Worth).\n";
    let score = mean_score(&rules, "prefer Collect(_, Amount) with the highest Amount.");
    assert!((2.0..2.7).contains(&score), "{score}");
}

#[test]
fn a_fault_in_a_line_is_an_error_at_its_place() {
    let folder = game_folder(format!("{CHOICE}define bot \"Odd\": score Play(_, Card) as 1 / (Card.Worth - 2).\n"));
    for bot in ["Odd", "search:5+Odd"] {
        let ran = run_in(folder.path(), &["simulate", ".", "--bots", bot, "--games", "3"], "");
        assert!(
            ran.status == 1 && ran.out.contains("3 errors") && ran.err.contains("1 / (Card.Worth - 2)"),
            "{}",
            ran.err
        );
    }
    let ran = run_in(folder.path(), &["play", ".", "--people", "0", "--bots", "Odd"], "");
    assert!(ran.status == 2 && ran.err.contains("division by zero"), "{}", ran.err);
    let ran = run_in(folder.path(), &["simulate", ".", "--bots", "Oddd"], "");
    assert!(ran.status == 2 && ran.err.contains("did you mean `Odd`"), "{}", ran.err);
}

#[test]
fn a_games_own_bot_takes_the_place_of_a_bundles() {
    let folder = game_folder(CHOICE);
    std::fs::write(folder.path().join("idle.law"), "define bot \"Money\": avoid Buy(_, _).\n").unwrap();
    let wins = |flags: &str| ask(&folder, &format!("simulate builder --games 10 --bots {flags}"));
    assert_eq!(wins("Money,random")["wins"], json!([10, 0]));
    assert_eq!(wins("Money --with idle.law --max-decisions 60")["unfinished"], 10);
}
