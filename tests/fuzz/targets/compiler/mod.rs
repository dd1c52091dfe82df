//! Random values and conditions must come to the same in compiled code as in the evaluator that `why` and `expect` use.
//!
//! A value is stored by an effect, and a condition permits a move, so both a body and a listing work them out.

mod writer;

use cardlaw::{ErrorCode, Game, Start};
use writer::Writer;

const CARDS: usize = 7;

pub fn seeds() -> Vec<Vec<u8>> {
    super::random_bytes(300, 250)
}

/// The game's cards, and the lines of a scenario that deal them.
fn cards(writer: &mut Writer) -> (String, String) {
    // Moves are listed in other ways in a game that creates cards, and in one of more than 64.
    let mut rules = writer.one_of(&[
        "",
        "after Transition(_, Start) then create \"C0\" in P1.Spare.\n",
        "Card (70):\n    Name: Filler\n",
    ]);
    let mut deal = format!("    given seed {}.\n    given state Main.\n", writer.choose(256));
    for card in 0..CARDS {
        rules += &format!("Card:\n    Name: C{card}\n    Category: {}\n", ["Even", "Odd"][card % 2]);
        let values = [
            ("Size", writer.one_of(&["0", "1", "2", "3", ""])),
            ("Colour", writer.one_of(&["Red", "Green", "Blue", ""])),
            ("Share", writer.one_of(&["0.5", "-1.5", "0.0", ""])),
        ];
        for (property, value) in values.iter().filter(|(_, value)| !value.is_empty()) {
            rules += &format!("    {property}: {value}\n");
        }
        let zone = writer.one_of(&["P1.Hand", "P2.Hand", "P1.Hand", "P2.Hand", "P1.Spare"]);
        deal += &format!("    given \"C{card}\" in {zone}.\n");
    }
    (rules, deal + "    do Prepare(P1).\n")
}

pub fn run(bytes: &[u8]) -> bool {
    let mut writer = Writer::new(bytes);
    let (cards, deal) = cards(&mut writer);
    let (test, bound) = (writer.naming("Tried", |this| this.test(2)), writer.number(1));
    writer.may_fault = writer.choose(2) == 1;
    let value = writer.number(3);
    let mut rules = format!(
        "{}{cards}
define operation Work(Originator (Player)): State.Result = {value}.
define operation Try(Originator (Player), Tried (Item)).
define operation Bid(Originator (Player), Amount (Number from 0 to 4)).
Work(_) is allowed.
Try(_, Tried is in *.Hand and ({test})) is allowed.
Bid(_, Amount > {bound}) is allowed.
scenario \"Dealt\":\n{deal}
scenario \"Evaluated\":\n{deal}    expect ({value}) is ({value}).
scenario \"Stored\":\n{deal}    do Work(P1).\n    expect true.
scenario \"Alike\":\n{deal}    do Work(P1).\n    expect State.Result is ({value}).
scenario \"Possible\":\n{deal}    expect not *.Hand.Contains(Tried where (Try(P1, Tried) is possible) is not (if {test} then true else false)).
    expect (Bid(P1, 2) is possible) is (2 > {bound}).
",
        include_str!("game.law")
    );
    let tries = (0..CARDS).map(|card| {
        (format!("Try(P1, \"C{card}\")"), format!("*.Hand.Contains(Tried where Tried is \"C{card}\" and ({test}))"))
    });
    let moves: Vec<(String, String)> =
        tries.chain([0, 2].map(|bid| (format!("Bid(P1, {bid})"), format!("{bid} > {bound}")))).collect();
    for (number, (_, condition)) in moves.iter().enumerate() {
        rules += &format!("scenario \"Move {number}\":\n{deal}    expect {condition}.\n");
    }

    // The checker refuses a little of what is written here, such as a constant that overflows.
    let Ok(game) = Game::from_text(&rules) else { return false };
    let tested = game.run_scenarios().unwrap();
    let failure = |name: &str| tested.iter().find(|own| own.name == name).unwrap().failure.as_ref().map(|own| own.code);
    // The two need not count their work alike.
    if tested.iter().filter_map(|own| own.failure.as_ref()).any(|own| own.code == ErrorCode::OverLimit) {
        return false;
    }
    assert_eq!(failure("Stored"), failure("Evaluated"), "they fault differently:\n{rules}");
    assert_eq!(failure("Alike"), failure("Evaluated"), "the values differ:\n{rules}");
    assert_eq!(failure("Possible"), None, "a rule's condition differs:\n{rules}");
    let listed = game.begin(Start::scenario("Dealt")).unwrap().legal_moves();
    for (number, (text, _)) in moves.iter().enumerate() {
        let is_listed = listed.iter().any(|own| own.text == *text);
        assert_eq!(is_listed, failure(&format!("Move {number}")).is_none(), "the listing of {text} differs:\n{rules}");
    }
    true
}
