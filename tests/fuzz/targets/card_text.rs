//! A card's text, in a battler or a builder. If it is understood, the card is played.
//!
//! An input is a category, a line break and a text. After a zero byte, every three bytes splice another text into it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use cardlaw::{Game, Options, Sources};

use super::{assert_printable, play_on, project};

const BATTLER: &str = r#"define game "Tried" for 2 players.
import std.battler.
cards do what they say.
import cards from "cards.csv".
import decks from "decks/all.txt".
"#;
const BATTLER_CARDS: &str = r#"Name,Cost,Attack,Health,Durability,Category,Description
Warden,,,20,,Hero,
Moth,1,1,1,,"Minion, Beast",
"#;

const BUILDER: &str = r#"define game "Tried" for 2 players.
import std.builder.
cards do what they say.
import cards from "cards.csv".
"#;
const BUILDER_CARDS: &str = "Name,Copies,Cost,Starting,Category,Description
Penny,20,0,3,Treasure,1 Coin.
Florin,10,3,1,Treasure,2 Coins.
Plot,8,2,1,Victory,Worth 1 point.
Barnacle,8,0,,Junk,Worth -1 point.
";

/// The category and the text of each card that the two genres' examples and tests have.
static TEXTS: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let mut texts = BTreeSet::new();
    for genre in ["battler", "builder"] {
        let mut sheet = csv::Reader::from_path(project().join(format!("examples/{genre}/cards.csv"))).unwrap();
        for row in sheet.deserialize::<std::collections::BTreeMap<String, String>>().map(Result::unwrap) {
            texts.insert((row["Category"].clone(), row["Description"].clone()));
        }
        let (tests, mut category) =
            (std::fs::read_to_string(project().join(format!("stdlib/{genre}.test.law"))).unwrap(), "");
        for line in tests.lines().map(str::trim) {
            category = line.strip_prefix("Category: ").unwrap_or(category);
            if let Some(text) = line.strip_prefix("Description: ") {
                texts.insert((category.to_owned(), text.trim_matches('"').to_owned()));
            }
        }
    }
    texts.into_iter().filter(|(_, text)| !text.is_empty()).collect()
});

pub fn seeds() -> Vec<Vec<u8>> {
    let splices = super::random_bytes(TEXTS.len(), 3);
    let both = |((category, text), splice): (&(String, String), Vec<u8>)| {
        let plain = format!("{category}\n{text}").into_bytes();
        [[&plain[..], &[0], &splice].concat(), plain]
    };
    TEXTS.iter().zip(splices).flat_map(both).collect()
}

/// Keeps the text up to one of its words, and goes on as another text does after that word. This often makes sense.
fn spliced(text: &str, [word, high, low]: [u8; 3]) -> String {
    let words: Vec<&str> = text.split(' ').collect();
    let (head, _) = words.split_at(usize::from(word) % words.len() + 1);
    let joint = format!(" {} ", head[head.len() - 1]);
    let start = usize::from(u16::from_be_bytes([high, low])) % TEXTS.len();
    let mut others = TEXTS.iter().cycle().skip(start).take(TEXTS.len());
    let tail = others.find_map(|(_, other)| Some(other.split_once(&joint)?.1)).unwrap_or(&TEXTS[start].1);
    format!("{} {tail}", head.join(" "))
}

pub fn run(bytes: &[u8]) -> bool {
    let mut parts = bytes.splitn(2, |byte| *byte == 0);
    let card = String::from_utf8_lossy(parts.next().unwrap_or_default());
    let Some((category, text)) = card.split_once('\n') else { return false };
    let splices = parts.next().unwrap_or_default().as_chunks().0.iter().take(8);
    let text = splices.fold(text.to_owned(), |text, splice| spliced(&text, *splice));

    let (rules, cards, values) = match category.split(',').next().unwrap_or_default() {
        "Minion" => (BATTLER, BATTLER_CARDS, "1,2,3,"),
        "Weapon" => (BATTLER, BATTLER_CARDS, "1,2,,2"),
        "Hero" => (BATTLER, BATTLER_CARDS, ",,20,"),
        "Spell" | "Secret" => (BATTLER, BATTLER_CARDS, "1,,,"),
        "Action" | "Treasure" | "Victory" | "Junk" => (BUILDER, BUILDER_CARDS, "16,2,4"),
        _ => return false,
    };
    let [category_cell, text_cell] = [category, &text].map(|cell| cell.replace('"', "\"\""));
    let deck = if category == "Hero" { "1 Tried\n16 Moth" } else { "1 Warden\n10 Tried\n6 Moth" };
    let sources = Sources::default()
        .text("game.law", rules)
        .text("cards.csv", &format!("{cards}Tried,{values},\"{category_cell}\",\"{text_cell}\"\n"))
        .text("decks/all.txt", deck);
    Game::from_memory(&sources, "game.law", &Options::default())
        .and_then(|game| game.start(2, 0))
        .map(|position| play_on(position, 30))
        .inspect_err(|error| assert_printable(&error.to_string()))
        .is_ok()
}
