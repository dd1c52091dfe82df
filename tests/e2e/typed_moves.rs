//! How loosely typed words are read.

use cardlaw::{Error, Game, Position};

use crate::support::*;

const GAME: &str = r#"define game "Typed" for 3 players.
define zone Row.
define zone Left.
define tag Role { Guard, King }
define state Main.
define transition Start to Main.
after Transition(_, Main) then move Input.Deck to State.General.Row.
define operation Attack(Originator (Player), Card (Item), Target (Item)).
define operation Block(Originator (Player), Card (Item), Foe (Item)) written "{Originator} blocks {Foe} with {Card}".
define operation Trade(Originator (Player), Giver (Player), Taker (Player)).
define operation Bid(Originator (Player), Count (Number from 1 to 6), Face (Number from 1 to 6)).
define operation Put(Originator (Player), Card (Item), Destination (CardGroup)).
define operation Show(Originator (Player), Card (Item)).
define operation Raise(Originator (Player), Step (Number from -3 to 30)).
Show(_, Card is not "Ogre+") is allowed and Raise(_, _) is allowed.
define operation Accuse(Originator (Player)): Originator picks Guess of type Role where Guess is not Guard.
Attack(_, _, Target is not Card) is allowed and Block(_, _, Foe is not Card) is allowed and Accuse(_) is allowed.
Trade(_, Giver is not P2, _) is allowed and Bid(_, Count < Face, _) is allowed and Put(_, _, State.General.Left) is allowed.
rule "Ogres sleep": Attack(_, "Ogre", _) is not allowed.
Card:
    Name: Ogre
Card:
    Name: Brute
Card:
    Name: Guard
Card:
    Name: "Ogre+"
Card:
    Name: "-2"
Card:
    Name: "Halt!"
"#;

fn start() -> Position {
    Game::load(game_folder(GAME).path().to_str().unwrap()).unwrap().start(3, 0).unwrap()
}

#[test]
fn arguments_that_could_change_places_keep_their_order() {
    for (words, text, is_legal) in [
        ("attack ogre brute", r#"Attack(P1, "Ogre", "Brute")"#, false),
        ("attack ogre on bru", r#"Attack(P1, "Ogre", "Brute")"#, false),
        ("attack(p1, \"ogre\", \"brute\")", r#"Attack(P1, "Ogre", "Brute")"#, false),
        ("brute attacks ogre", r#"Attack(P1, "Brute", "Ogre")"#, true),
        ("attack guard brute", r#"Attack(P1, "Guard", "Brute")"#, true),
        ("trade p2 p3", "Trade(P1, P2, P3)", false),
        ("bid 4 3", "Bid(P1, 4, 3)", false),
        ("bid 3 with 4", "Bid(P1, 3, 4)", true),
        ("block ogre brute", r#"Block(P1, "Ogre", "Brute")"#, true),
        ("block ogre with brute", r#"Block(P1, "Brute", "Ogre")"#, true),
        ("left ogre put", r#"Put(P1, "Ogre", State.General.Left)"#, true),
    ] {
        let mut position = start();
        let answer = position.why(words).unwrap();
        assert_eq!((&*answer.text, answer.legal, position.play(words).is_ok()), (text, is_legal, is_legal), "{words}");
    }
}

#[test]
fn words_that_may_be_turned_round_are_asked_about() {
    for words in ["attack guard with brute", "attack brute with the ogre", "attack ogre with brute", "trade p3 from p2"]
    {
        let refusal = start().play(words);
        assert!(matches!(refusal, Err(Error::Request(found)) if found[0].message.contains("several")), "{words}");
    }
}

#[test]
fn marks_and_signs_count() {
    for (words, text) in [
        ("show ogre", Some(r#"Show(P1, "Ogre")"#)),
        ("show ogre+", Some(r#"Show(P1, "Ogre+")"#)),
        ("show -2", Some(r#"Show(P1, "-2")"#)),
        ("show 2", Some(r#"Show(P1, "-2")"#)),
        ("show +2", None),
        ("show halt", Some(r#"Show(P1, "Halt!")"#)),
        ("show brute!", Some(r#"Show(P1, "Brute")"#)),
        ("raise −2", Some("Raise(P1, -2)")),
        ("raise -9", Some("Raise(P1, -9)")),
        ("raise +2", Some("Raise(P1, 2)")),
        ("raise 2.0", None),
        ("raise 1 2", None),
    ] {
        assert_eq!(start().why(words).ok().map(|answer| answer.text).as_deref(), text, "{words}");
    }
}

#[test]
fn an_answer_is_read_as_the_sort_that_is_being_picked() {
    let mut position = start();
    position.play("accuse").unwrap();
    let answer = position.why("pick guard").unwrap();
    assert!(answer.text == "Pick(P1, Guard)" && answer.reasons[0].message.ends_with("Guess is Guard"), "{answer}");
}

#[test]
fn a_move_is_listed_with_the_preposition_of_its_own_sentence() {
    let folder = crate::support::game_folder(
        "define game \"Lanes\" for 1 player.
define tag Lane { North }
define operation Send(Originator (Player), Helper (Player), Way (Lane)) written \"{Originator} sends {Helper} to {Way}\".
define phases Start, Main until false, End.
Send(_, _, _) is allowed.",
    );
    let ran = crate::support::run_in(folder.path(), &["play", "."], "send p1 to north\nsend p1 with north\n");
    assert!(ran.out.contains("1  send P1 to North"), "{}", ran.out);
    assert_eq!(ran.out.matches("P1 sends P1 to North.").count(), 2, "{}", ran.out);
}
