//! Which copies of a card are one move, and which copy a scenario means.

use crate::support::*;

/// P1 may hit a card in a row of Ogre, Pup, Ogre, Ogre.
const GAME: &str = r#"define game "Copies" for 2 players.
define zone Row, in play.
define zone Pile.
define zone Bag for each Player.
define property State.N (Number) = 0.
define state Main.
define transition Start to Main.
define transition Main to End.
define operation Hit(Originator (Player), Card (Item)).
define operation Strike(Originator (Player), Card (Item)): State.N = State.N * 2 + 1.
define operation Ring(Originator (Player)).
Hit(_, Card is in State.General.Row) is allowed.
after Transition(_, Main) then
    move "Ogre" from Input.Deck to State.General.Row.
    move "Ogre" from Input.Deck to State.General.Row.
    move "Pup" to State.General.Row.
    move "Ogre" from Input.Deck to State.General.Row.
Card:
    Name: Pup
    // Pup's rules.
Card (3):
    Name: Ogre
"#;

#[test]
fn copies_are_one_move_only_if_nothing_can_tell_them_apart() {
    let on_hit = |effect: &str| {
        format!(
            "after Hit(_, _) then\n    {}",
            effect.replace("Row", "State.General.Row").replace("Pile", "State.General.Pile")
        )
    };
    let rings = "    Event: Ring(_)\n        State.N = State.N * 2 + 1.";
    let fading = "define property Card.Size (Number) = 1.\ndefine layers { Base }";
    for (ogre, pup, moves) in [
        (String::new(), "", 1),
        (on_hit("State.N = Row.Count(Card is \"Pup\")."), "", 1),
        (on_hit("for Other in Row: State.N += 1."), "", 1),
        (on_hit("for Other in Row at once: Strike(P1, Other)."), "", 1),
        (on_hit("move Row to Pile.\n    shuffle Pile.\n    move Pile.Top to P1.Bag."), "", 1),
        // Neighbours leave the same row behind.
        (on_hit("move Card to Pile.\n    move Row.Top to P1.Bag."), "", 2),
        (
            on_hit("move Card to P1.Bag.\n    move Row to Pile.\n    take Next from Pile.\n    move Next to P1.Bag."),
            "",
            2,
        ),
        (on_hit("for Other in Row: Strike(P1, Other)."), "", 2),
        (on_hit("if Card is Row.Bottom then State.N = 1."), "", 3),
        (on_hit("let First = Card.Location.Top(2).\n    if Card is in First then State.N = 1."), "", 3),
        (
            on_hit(
                "let Place = 0.\n    for Other in Row:\n        Place += 1.\n        if Other is Card then State.N = Place.",
            ),
            "",
            3,
        ),
        (on_hit("let Oldest = \"Ogre\".Location.\n    State.N = Oldest.Count."), "", 3),
        // Age says whose event, or whose continuous effect, comes first.
        (rings.to_owned(), "", 1),
        (rings.to_owned(), rings, 2),
        (
            format!("    Rules: continuously in Base: State.N = 1.\n{fading}"),
            "    Rules: continuously in Base: State.N = 2.",
            2,
        ),
        ("define property Card.Mark (Number) = 0.\n".to_owned() + &on_hit("Card.Mark = 1."), "", 1),
        ("define property Card.Mark (Number) = 0, hidden.\n".to_owned() + &on_hit("Card.Mark = 1."), "", 3),
    ] {
        let ran = run_in(game_folder(GAME.replace("    // Pup's rules.", pup) + &ogre).path(), &["legal", "."], "");
        assert_eq!(ran.out.matches("Ogre").count(), moves, "{ogre}\n{}{}", ran.out, ran.err);
    }
}

#[test]
fn loose_words_take_the_first_copy_if_the_order_counts_only_in_another_zone() {
    let is_played = |effect: &str| {
        let folder = game_folder(format!("{GAME}after Hit(_, _) then\n    move Card to P1.Bag.\n    {effect}"));
        let mut position = cardlaw::Game::load(folder.path().to_str().unwrap()).unwrap().start(2, 0).unwrap();
        position.play("hit ogre").is_ok()
    };
    assert!(is_played("move State.General.Row to State.General.Pile.\n    move State.General.Pile.Top to P2.Bag."));
    assert!(!is_played("move State.General.Row.Top to P2.Bag."));
}

#[test]
fn copies_that_came_from_different_places_are_two_moves_if_the_game_asks() {
    let game = GAME.replacen(
        "    move \"Ogre\" from Input.Deck to State.General.Row.",
        "    move Card from Input.Deck to State.General.Pile.\n    move Card to Input.Deck at depth 1.0.\n    \
         move \"Ogre\" from Input.Deck to P2.Bag.\n    move P2.Bag to State.General.Row.",
        1,
    );
    for (more, moves) in [
        ("", 1),
        ("after Hit(_, _) when Card.Former.Location is P2.Bag then State.N = 1.", 2),
        ("    Event: Hit as Card\n        Owner.Score += 1.", 2),
    ] {
        let ran = run_in(game_folder(game.clone() + more).path(), &["legal", "."], "");
        assert_eq!(ran.out.matches("Ogre").count(), moves, "{more}\n{}{}", ran.out, ran.err);
    }
}

#[test]
fn a_line_that_holds_only_by_a_spare_copy_gets_a_warning() {
    let game = GAME.to_owned() + "define property Card.Attack (Number) = 2.\nStrike(_, Card.Attack is 2) is allowed.\n";
    let start =
        "scenario \"S\":\n    given state Main.\n    given \"Ogre\" in P1.Bag.\n    given P1.Bag.Top.Attack = 3.";
    for (line, warning) in [
        ("expect \"Ogre\".Attack is 2", Some("this holds only for a spare copy of \"Ogre\", in Input.Deck")),
        ("expect State.N is 0 and \"Ogre\".Attack < 3", Some("this holds only for")),
        ("expect Strike(P1, \"Ogre\") is allowed", Some("this is allowed only for")),
        ("expect \"Ogre\".Attack is 3", None),
        ("expect \"Ogre\" is in Input.Deck", None),
        ("expect \"Pup\".Attack is 2", None),
    ] {
        let ran = run_in(game_folder(format!("{game}{start}\n    {line}.")).path(), &["test", ".", "--json"], "");
        let found = ran.json()["scenarios"][0]["warnings"][0]["message"].as_str().map(str::to_owned);
        assert!(ran.status == 0 && found.is_some() == warning.is_some(), "{line}: {}", ran.out);
        assert!(
            warning.is_none_or(|warning| found.unwrap().contains(warning) && ran.err.contains(warning)),
            "{}",
            ran.err
        );
    }
}
