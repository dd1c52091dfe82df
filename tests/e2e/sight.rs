//! Face-down cards and hints: what a seat is shown, and what its bot may assume.

use cardlaw::{Game, Position};
use serde_json::{Value, json};

use crate::support::*;

fn zone(position: &Position, seat: usize, path: &str) -> Value {
    position.view(seat).unwrap().pointer(path).unwrap().clone()
}

#[test]
fn hints_follow_their_places_and_tell_no_more_than_was_said() {
    let game = Game::load("hanabi").unwrap();
    let after_hints = |second: &str| {
        let deck = ["R1", "G2", "R2", second, "R3", "B2", "R4", "W3", "R5", "Y4", "G1", "Y1"];
        let mut position = game.start_with_deck(2, 0, &deck).unwrap();
        ["hint p2 two", "discard 1", "hint p2 white"].iter().for_each(|text| position.play(text).unwrap());
        position
    };
    let (position, hand) = (after_hints("G5"), "/seats/1/zones/0");
    let hints = json!([
        { "depth": 0, "facts": ["Colour is not White", "Value is not Two"] },
        { "depth": 1, "facts": ["Colour is not White", "Value is Two"] },
        { "depth": 2, "facts": ["Colour is White", "Value is not Two"] },
        { "depth": 3, "facts": ["Colour is not White", "Value is not Two"] },
        { "depth": 4, "facts": ["Colour is not White"] },
    ]);
    assert_eq!(
        zone(&position, 1, hand),
        json!({ "name": "Hand", "parent": null, "cards": [], "piles": [], "hidden": 5, "hints": hints })
    );
    assert_eq!(zone(&position, 0, hand)["cards"][0]["name"], "G5");
    assert_eq!(position.view(1).unwrap(), after_hints("Y3").view(1).unwrap());
}

const RACK: &str = r#"define game "Rack" for 1 player.
import std.deck.
define zone Rack.
define phases Start, Main.
after Transition(_, Main) then
    shuffle Input.Deck.
    move Input.Deck.Top(3) to Rack face down.
    P1 points out Cards in Rack where Card.Rank is Ace.
define operation Turn(Originator (Player), Place (Number from 1 to 3)):
    if Rack.At(Place).Rank is Ace then P1.HasWon = true else P1.HasLost = true.
define operation Stir(Originator (Player)): shuffle Rack.
define operation Thin(Originator (Player)): move Rack.Lowest(Card.Suit) to Input.Deck.
define operation Bury(Originator (Player)): move Input.Deck.Top to Rack at depth random 0 to 3 face down.
Bury(Rack.Count is 3) is allowed.
when State.History.Count(Shuffle(_, Rack)) is 0 and Rack.Count is 3 then Stir(_) is allowed and Thin(_) is allowed.
Turn(_, _) is allowed.
"#;

#[test]
fn the_bot_imagines_only_what_agrees_with_a_hint() {
    let folder = game_folder(RACK);
    let game = Game::load(folder.path().to_str().unwrap()).unwrap();
    let start = |deck: &[&str]| game.start_with_deck(1, 0, deck).unwrap();
    let told = advice(&start(&["2C", "AS", "3C"]), 1);
    let best = told.lines().nth(1).unwrap();
    assert!(best.contains("turn 2: always wins"), "{told}");
    assert_eq!(told, advice(&start(&["KH", "AC", "2D"]), 1));
}

#[test]
fn a_hint_is_lost_with_its_place() {
    let folder = game_folder(RACK);
    let start =
        Game::load(folder.path().to_str().unwrap()).unwrap().start_with_deck(1, 0, &["2C", "AS", "3H"]).unwrap();
    let hints = |position: &Position| zone(position, 0, "/zones/1").get("hints").cloned();
    assert_eq!(hints(&start).unwrap()[1], json!({ "depth": 1, "facts": ["Rank is Ace"] }));
    let hidden = game_folder(RACK.replace("zone Rack.", "zone Rack, hidden."));
    let closed =
        Game::load(hidden.path().to_str().unwrap()).unwrap().start_with_deck(1, 0, &["2C", "AS", "3H"]).unwrap();
    for (start, text, is_kept) in
        [(&start, "stir", false), (&start, "bury", false), (&start, "thin", true), (&closed, "thin", false)]
    {
        let mut position = start.clone();
        position.play(text).unwrap();
        assert_eq!(hints(&position).is_some(), is_kept, "{text}");
    }
}

#[test]
fn nothing_tells_which_cards_lie_face_down() {
    let game = Game::load("klondike").unwrap();
    let names: Vec<String> =
        "23456789TJQKA".chars().flat_map(|rank| "CDHS".chars().map(move |suit| format!("{rank}{suit}"))).collect();
    let deck: Vec<&str> = names.iter().map(String::as_str).collect();
    // The second card is face down in the second column, and the last lies at the bottom of the stock.
    let mut other = deck.clone();
    other.swap(1, 51);
    other.swap(3, 22);
    let [mut one, mut twin] = [&deck, &other].map(|deck| game.start_with_deck(1, 0, deck).unwrap());
    assert_eq!(one.view(0).unwrap(), twin.view(0).unwrap());
    assert_eq!(advice(&one, 1), advice(&twin, 1));
    for question in ["build 2d a", "found as", "Tableau(B).Bottom.Rank", "\"2D\".IsFaceDown", "\"AS\".Location"] {
        let [first, second] = [&mut one, &mut twin]
            .map(|position| format!("{:?}", position.why_as(0, question).map_err(|error| error.to_string())));
        assert_eq!(first, second);
    }
}

#[test]
fn a_seat_remembers_a_card_that_it_saw_turned_down() {
    let game = Game::load(root().join("tests/language/face_down.law").to_str().unwrap()).unwrap();
    let mut position = game.start(2, 1).unwrap();
    let row = |position: &Position| {
        let zones = zone(position, 1, "/zones");
        zones.as_array().unwrap().iter().find(|own| own["name"] == "Row").unwrap().clone()
    };
    ["set", "flip 2"].iter().for_each(|text| position.play(text).unwrap());
    let name = row(&position)["cards"][0]["name"].clone();
    position.play("cover").unwrap();
    assert_eq!(row(&position)["cards"], json!([{ "name": name, "seen": false, "depth": 1, "changes": {} }]));
    assert_eq!(row(&position)["hidden"], 1);
}

const MASKS: &str = r#"define game "Masks" for 2 players.
import std.deck.
define zone Line for each Player, in play, face down to Others.
define phases Start, Main until Input.Deck is empty, End.
after Transition(_, Main) then
    shuffle Input.Deck.
    move Input.Deck.Top(3) to P2.Line face down.
    P1 picks Card in P2.Line by place.
    if Card.Rank is Ace then P1.HasWon = true else P2.HasWon = true.
"#;

#[test]
fn a_pick_by_place_tells_nothing_of_what_lies_there() {
    let folder = game_folder(MASKS);
    let game = Game::load(folder.path().to_str().unwrap()).unwrap();
    let seen = |deck: &[&str]| {
        let mut position = game.start_with_deck(2, 0, deck).unwrap();
        let answers =
            ["Pick(P1, \"AS\")", "pick as", "pick line 2"].map(|text| format!("{:?}", position.why_as(0, text)));
        (position.legal_moves(), position.view(0).unwrap(), answers, advice(&position, 2))
    };
    assert_eq!(seen(&["AS", "2C", "3C"]), seen(&["KH", "9D", "AD"]));

    let mut position = game.start_with_deck(2, 0, &["2C", "AS", "3C"]).unwrap();
    assert_eq!(zone(&position, 1, "/seats/1/zones/0/cards/1/name"), "AS");
    assert!(position.clone().play("Pick(P1, \"AS\")").is_err());
    position.play("Pick(P1, P2.Line #2)").unwrap();
    assert_eq!(Position::load(&position.save()).unwrap().winners(), [0]);
}
