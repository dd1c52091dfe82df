//! The search bot: it plays well, and does not cheat.

use serde_json::json;

use crate::support::*;

/// What `hint` says after these moves, with these cards on top of the first shuffle. It gives the whole result of a
/// search whose own seed is fixed.
fn hint(game: &str, players: usize, seed: u64, deck: &[&str], moves: &[&str]) -> String {
    let mut position = cardlaw::Game::load(game).unwrap().start_with_deck(players, seed, deck).unwrap();
    moves.iter().for_each(|text| position.play(text).unwrap());
    advice(&position, players)
}

#[test]
fn hidden_cards_and_shuffles_to_come_make_no_difference() {
    let names: Vec<String> =
        "23456789TJQKA".chars().flat_map(|rank| "CDHS".chars().map(move |suit| format!("{rank}{suit}"))).collect();
    let deck: Vec<&str> = names.iter().map(String::as_str).collect();
    // P1 is dealt every other card, and the fifteenth is turned up.
    let mut other = deck.clone();
    (0..7).for_each(|card| other.swap(2 * card + 1, 40 + card));
    other[15..].reverse();
    assert_eq!(hint("crazy-eights", 2, 1, &deck, &[]), hint("crazy-eights", 2, 2, &other, &[]));
    other.swap(0, 30);
    assert_ne!(hint("crazy-eights", 2, 1, &deck, &[]), hint("crazy-eights", 2, 1, &other, &[]));
}

const GUESSING: &str = r#"define game "Guessing" for 2 players.
define property Player.Plan (Number) = 0, visible to Owner.
define state Main.
define transition Start to Main.
after Transition(_, Main) then
    for Player in Players, in secret: { Player picks Plan from 1 to 3. Player.Plan = Plan. }
    let Total = 0.
    for Player in Players at once, in secret:
        Player picks Fingers from 1 to 3.
        Total += Fingers.
    if (Total + P1.Plan) % 3 is 0 then P2.HasWon = true else P1.HasWon = true.
"#;

#[test]
fn secret_values_and_secret_picks_make_no_difference() {
    let folder = game_folder(GUESSING);
    let after =
        |plan: &str, fingers: &str| hint(folder.path().to_str().unwrap(), 2, 0, &[], &[plan, "pick 1", fingers]);
    assert_eq!(after("pick 1", "pick 1"), after("pick 2", "pick 3"));
    assert!(after("pick 1", "pick 1").contains("wins about"));
}

const CODES: &str = r#"define game "Codes" for 1 player.
define zone Pile, hidden.
define property Card.Code (Number) = 0.
define state Main.
define transition Start to Main.
Card:
    Name: One
    Code: 1
Card:
    Name: Two
    Code: 2
after Transition(_, Main) then
    move Input.Deck to State.General.Pile.
    shuffle State.General.Pile.
"#;

#[test]
fn what_a_running_effect_has_read_or_rolled_makes_no_difference() {
    let guess = "P1 picks Guess from 1 to 2.";
    let judge = |code: &str| format!("{guess} if Guess is {code} then P1.HasWon = true else P1.HasLost = true.");
    for rest in [
        format!("let Code = State.General.Pile.Top.Code. {}", judge("Code")),
        format!("let Code = random 1 to 2. {}", judge("Code")),
        format!("if State.General.Pile.Top.Code is 1: {{ {} }}\n    else: {{ {} }}", judge("1"), judge("2")),
    ] {
        let folder = game_folder(format!("{CODES}    {rest}\n"));
        let hints = [["One", "Two"], ["Two", "One"]].into_iter().cycle().zip(0..6);
        let hints: Vec<String> =
            hints.map(|(deck, seed)| hint(folder.path().to_str().unwrap(), 1, seed, &deck, &[])).collect();
        assert!(hints.iter().all(|hint| *hint == hints[0] && hint.contains("wins about")), "{rest}: {hints:?}");
    }
}

#[test]
fn it_takes_few_points_at_hearts() {
    let arguments = ["simulate", "hearts", "--set", "PlayTo=0", "--set", "FirstPass=0", "--games", "40", "--json"];
    let report = run(&[&arguments[..], &["--bots", "search:50,random"]].concat()).json();
    assert!(report["mean_scores"][0].as_f64().unwrap() < 4.5, "{report}");
}

#[test]
fn it_plays_every_example_without_a_fault() {
    for example in examples() {
        let folder = tempfile::tempdir().unwrap();
        let arguments = ["simulate", &example, "--bots", "search:2", "--games", "2", "--max-decisions", "30", "--json"];
        let report = run_in(folder.path(), &arguments, "").json();
        assert_eq!(json!([report["errors"], report["stalled"]]), json!([0, 0]), "{example}");
    }
}

const SUITS: &str = r#"define game "Suits" for 2 players.
import std.plays.
define tag Colour { Red, Blue }
define property Card.Colour (Colour) = Blue.
define phases Start, Following.
define state Guessing.
define transition Following to Guessing.
Card (3):
    Name: Cherry
    Colour: Red
Card (4):
    Name: Plum
after Transition(_, Following) then { move Input.Deck to Draw. shuffle Draw. P1 draws 3 Cards. }
during Following: Play(_, _) is allowed and Play(_, Card.Colour is Red) is necessary if able.
after Play(_, _) then { ActivePlayer = P2. transition to Guessing. }
define operation Guess(Originator (Player), HasRed (Boolean)):
    if HasRed is P1.Hand.Contains(Card.Colour is Red) then P2.HasWon = true else P1.HasWon = true.
during Guessing: Guess(_, _) is allowed.
"#;

#[test]
fn it_infers_what_the_rules_give_away_and_no_more() {
    let best = |rules: &str| {
        let folder = game_folder(rules);
        let mut pipe = Pipe::open(folder.path());
        pipe.must(json!({ "cmd": "new", "deck": ["Plum", "Plum", "Plum"] }));
        pipe.play("play plum");
        let hints = pipe.must(json!({ "cmd": "hint", "playouts": 200 }));
        (
            hints["hints"][0]["move"].as_str().unwrap().to_owned(),
            hints["hints"][0]["expects"].as_str().unwrap().starts_with("always wins"),
        )
    };
    assert_eq!(best(SUITS), ("Guess(P2, false)".to_owned(), true));
    // With no rule to follow, or with the card played unseen, the same hand is most likely to hold a Cherry.
    let free = SUITS.replace(" and Play(_, Card.Colour is Red) is necessary if able", "");
    let unseen = SUITS.to_owned() + "define zone Box, hidden.\nredefine property Player.PlayZone (CardGroup) is Box.\n";
    assert_eq!([best(&free), best(&unseen)], [(); 2].map(|()| ("Guess(P2, true)".to_owned(), false)));
}

#[test]
fn an_evaluation_steers_a_search_that_cannot_see_the_end() {
    let rules = r#"define game "Climb" for 2 players.
import std.turns.
define phases Start, Main.
define property Player.Height (Number) = 0.
define operation Step(Originator (Player), Up (Number from 0 to 3)): { Originator.Height += Up. finish the turn. }
Step(_, _) is allowed.
"#;
    for (sign, best) in [("", "Step(P1, 3)"), ("-", "Step(P1, 0)")] {
        let folder = game_folder(format!("{rules}define evaluation as {sign}Player.Height.\n"));
        let mut pipe = Pipe::open(folder.path());
        pipe.must(json!({ "cmd": "new" }));
        let hint = &pipe.must(json!({ "cmd": "hint", "playouts": 2000 }))["hints"][0];
        assert!(hint["move"] == best && hint["expects"].as_str().unwrap().contains("as the game judges it"), "{hint}");
        assert_eq!(pipe.ask(json!({ "cmd": "hint", "playouts": 0 }))["ok"], false);
    }
}
