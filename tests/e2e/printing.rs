//! `cardlaw print`: which cards are printed, where they lie, and what is said of them.

use std::fs;

use cardlaw::Game;
use cardlaw::print::{CardSize, Settings};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{ask, examples, game_folder, run_in};

const RULES: &str = "define game \"Meadow\" for 2 to 3 players.
import std.hands.
define property Card.Cost (Number) = 0.
define operation Rest(Originator (Player)): Originator.HasWon = true.
define phases Start, Main.
Rest(_) is allowed.
";

const PICTURE: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><path d="M0 0h1v1z"/></svg>"#;

pub fn meadow(cards: &str) -> TempDir {
    game_folder(format!("{RULES}{cards}"))
}

fn page(folder: &TempDir) -> String {
    fs::read_to_string(folder.path().join("out/cards.html")).unwrap()
}

/// Each card of a list in the answer, as in "2 Ox new".
fn listed(cards: &Value) -> Vec<String> {
    let line = |card: &Value| {
        let [name, change] = ["name", "change"].map(|field| card[field].as_str().unwrap_or_default());
        format!("{} {name} {change}", card["copies"]).trim_end().to_owned()
    };
    cards.as_array().unwrap().iter().map(line).collect()
}

/// The centres of the cards on each page, in millimetres.
fn places(html: &str) -> Vec<Vec<[f64; 2]>> {
    let place = |rest: &str| {
        let (x, rest) = rest.split_once("mm;top:").unwrap();
        [x, rest.split_once("mm").unwrap().0].map(|length| length.parse().unwrap())
    };
    html.split("<section").skip(1).map(|sheet| sheet.split("style=\"left:").skip(1).map(place).collect()).collect()
}

#[test]
fn every_example_prints_every_copy_and_all_its_text_fits() {
    for example in examples() {
        let game = Game::load(&example).unwrap();
        let printout = game.print_cards(&Settings::default()).unwrap();
        assert_eq!(printout.warnings, [], "{example}");
        assert_eq!(printout.html.matches("data-name=").count(), printout.total(), "{example}");
        for card in game.cards().iter().filter(|card| card.copies > 0) {
            let printed = printout.cards.iter().find(|printed| printed.name == card.name);
            assert!(printed.is_some_and(|printed| printed.copies >= card.copies), "{example}: {}", card.name);
        }
    }
}

#[test]
fn sizes_are_read_as_people_write_them() {
    let size = |text: &str| text.parse::<CardSize>();
    for poker in ["Poker", "2.5x3.5in", "2,5 × 3,5\"", "2.5in X 3.5in"] {
        assert_eq!(size(poker), Ok(CardSize::default()), "{poker}");
    }
    assert_eq!(size("7x12cm"), size("tarot"));
    assert!(size("2.5x3.5").unwrap_err().contains("for inches"));
    for wrong in ["", "big", "63", "63x", "-63x88", "infx88", "NaNx88", "63x88x2"] {
        assert!(size(wrong).unwrap_err().contains("a width and a height"), "{wrong}");
    }
}

#[test]
fn backs_lie_behind_their_faces_and_cards_are_turned_if_more_fit() {
    let folder = meadow("Card (10):\n    Name: Ox\n");
    assert_eq!(ask(&folder, "print . --out out --backs --paper letter")["sheets"], 2);
    let pages = places(&page(&folder));
    assert_eq!(pages.iter().map(Vec::len).collect::<Vec<_>>(), [9, 9, 1, 1]);
    assert_eq!(pages[0][..2], [[44.45, 50.8], [107.95, 50.8]]);
    assert_eq!((pages[2][0], pages[3][0]), ([44.45, 50.8], [171.45, 50.8]));

    ask(&folder, "print . --out out --bleed 3mm");
    assert_eq!(places(&page(&folder)).iter().map(Vec::len).collect::<Vec<_>>(), [8, 2]);
}

#[test]
fn a_table_gets_its_deck_lists_and_the_cards_that_are_created() {
    let folder = meadow(
        "import std.deck_lists with SmallestDeck = 1.
import decks from \"decks/a.txt\", \"decks/b.txt\".
Card (0):\n    Name: Ox\nCard (0):\n    Name: Purse\nCard (0):\n    Name: Calf
after Transition(_, Main) then for Player in Players: create \"Purse\" in Player.Hand.
before Rest(_) then create 4 \"Calf\" in Originator.Hand.\n",
    );
    fs::create_dir(folder.path().join("decks")).unwrap();
    fs::write(folder.path().join("decks/a.txt"), "5 Ox\n").unwrap();
    fs::write(folder.path().join("decks/b.txt"), "2 Ox\n").unwrap();
    let printed = |flags: &str| listed(&ask(&folder, &format!("print . --out out{flags}"))["cards"]);
    assert_eq!(printed(""), ["12 Ox", "3 Purse", "4 Calf"]);
    assert_eq!(printed(" --players 2 --spares 1"), ["7 Ox", "2 Purse", "1 Calf"]);
    assert_eq!(printed(" --decks b --spares 0"), ["6 Ox", "3 Purse"]);
}

#[test]
fn since_a_save_only_what_changed_is_printed() {
    let card = |name: &str, copies: usize, line: &str| format!("Card ({copies}):\n    Name: {name}\n    {line}\n");
    let same = card("Same", 2, "Cost: 1");
    let before = [("Dearer", 2, "Cost: 1"), ("Reworded", 1, "Description: Old."), ("More", 1, ""), ("Fewer", 3, "")];
    let after = [("Dearer", 3, "Cost: 2"), ("Reworded", 1, "Description: New."), ("More", 4, ""), ("Fewer", 1, "")];
    let cards = |all: [(&str, usize, &str); 4]| all.map(|(name, copies, line)| card(name, copies, line)).concat();
    let folder = meadow(&[cards(before), same.clone(), card("Gone", 2, "")].concat());
    run_in(folder.path(), &["play", "."], "save old.json\n");
    let unchanged = ask(&folder, "print . --out out --since old.json");
    assert_eq!((&unchanged["cards"], &unchanged["take_out"]), (&json!([]), &json!([])));

    fs::write(folder.path().join("game.law"), [RULES, &card("Fresh", 1, ""), &same, &cards(after)].concat()).unwrap();
    let answer = ask(&folder, "print . --out out --since old.json");
    assert_eq!(
        listed(&answer["cards"]),
        ["1 Fresh new", "3 Dearer changed", "1 Reworded changed", "3 More more_copies"]
    );
    assert_eq!(
        listed(&answer["take_out"]),
        ["2 Dearer changed", "1 Reworded changed", "2 Fewer fewer_copies", "2 Gone removed"]
    );
    assert_eq!(page(&folder).matches("data-name=").count(), 8);
}

#[test]
fn text_shrinks_before_it_is_cut_short_with_a_warning() {
    let card =
        |name: &str, words: usize| format!("Card:\n    Name: {name}\n    Description: {}\n", "moo ".repeat(words));
    let folder = meadow(&[card("Short", 5), card("Long", 130), card("Endless", 400)].concat());
    let answer = ask(&folder, "print . --out out");
    let messages: Vec<&Value> = answer["warnings"].as_array().unwrap().iter().map(|own| &own["message"]).collect();
    assert_eq!(messages, ["the text of \"Endless\" does not fit on its card"]);
    let type_size = |rest: &str| rest.split_once("mm").unwrap().0.parse().unwrap();
    let sizes: Vec<f64> = page(&folder).split(";--type:").skip(1).map(type_size).collect();
    assert!(sizes[0] > sizes[1] && sizes[1] > sizes[2], "{sizes:?}");
}

#[test]
fn a_card_says_on_paper_what_the_table_works_out() {
    let folder = meadow(
        "define option Herd (Number) = 7.
define property State.HayBales (Number) = 0.
Card:
    Name: Ox
    Cost: 3
    Heading: \"A hungry {this}\"
    Description: is \"{this.Cost} of {Herd}: {State.HayBales}\"
    Effect \"Feed\" saying \"Use {State.HayBales - 1}\": State.HayBales -= 1.\n",
    );
    ask(&folder, "print . --out out");
    for line in [">A hungry Ox<", ">3 of 7: [the Hay Bales]<", ">• Use [the Hay Bales minus 1]<"] {
        assert!(page(&folder).contains(line), "{line}");
    }
}

#[test]
fn art_is_stored_once_and_a_cards_words_stay_text() {
    let folder = meadow(
        "Card (3):\n    Name: Ox\n    Image: ox.svg
Card:\n    Name: \"<script>\"\n    Description: \"</style><b>\"\n    Image: ox.svg
Card:\n    Name: Elk\n    Image: elk.png\n",
    );
    fs::write(folder.path().join("ox.svg"), PICTURE).unwrap();
    let answer = ask(&folder, "print . --out out");
    assert_eq!(answer["warnings"][0]["message"], "the image of \"Elk\" cannot be shown: there is no such file");
    let html = page(&folder);
    assert_eq!((html.matches("data:image/svg").count(), html.matches("pictured picture-0").count()), (1, 4));
    assert_eq!((html.matches("<script").count(), html.matches("</style>").count()), (0, 1));

    assert_eq!(ask(&folder, "print . --out out --save-ink")["warnings"], json!([]));
    assert!(!page(&folder).contains("data:image"));
}

#[test]
fn what_cannot_be_printed_is_refused_and_no_other_file_is_replaced() {
    let folder = meadow("Card (2):\n    Name: Ox\n");
    let refusal = |flags: &str| {
        let ran = run_in(folder.path(), &format!("print . {flags}").split(' ').collect::<Vec<_>>(), "");
        assert_eq!(ran.status, 2, "{flags}");
        ran.err
    };
    for (flags, cause) in [
        ("--set Ox.Copies=5001", "at most 5000"),
        ("--size 200x290", "does not fit on A4"),
        ("--bleed 1in", "at most 10 mm"),
        ("--players 9", "2 to 3 players"),
        ("--since game.law", "not a saved game"),
        ("--out game.law", "cannot write"),
    ] {
        assert!(refusal(flags).contains(cause), "{flags}");
    }
    assert!(!folder.path().join("meadow-print").exists());

    fs::create_dir(folder.path().join("out")).unwrap();
    fs::write(folder.path().join("out/cards.html"), "my own page").unwrap();
    assert!(refusal("--out out").contains("something other than"));
    assert_eq!(page(&folder), "my own page");
    fs::rename(folder.path().join("out/cards.html"), folder.path().join("out/rulebook.html")).unwrap();
    assert!(refusal("--out out").contains("rulebook.html"));
    assert_eq!(fs::read_dir(folder.path().join("out")).unwrap().count(), 1);
}
