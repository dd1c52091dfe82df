//! A deck list, for a game whose cards have awkward names.

use cardlaw::{Error, Game, Options, Sources};

use super::{assert_printable, play_on};

const NAMES: [&str; 11] =
    ["Ox", "OX", "7", "Area 51", "Area", "X", "2 x 4", "Agent #9", "Smith's Boy", "Café – Noir", "Deck:"];

const GAME: &str = r#"define game "Lists" for 2 players.
import std.deck_lists with LargestDeck = 60, MostCopies = 9.
import decks from "decks/list.txt".
define phases Start, Main until *.Deck is empty, End.
Draw(_) is allowed.
"#;

pub fn seeds() -> Vec<Vec<u8>> {
    let forms = ["2 @", "3x @", "@ x2", "@ (4)", "- 1 × @ # a note", "• @\t2", "2,\"@\",", "// Old\nMain:\n@"];
    let list = |form: &str, names: &[&str]| names.iter().map(|name| form.replace('@', name) + "\n").collect::<String>();
    let lists: Vec<String> = forms.iter().flat_map(|form| NAMES.chunks(3).map(|names| list(form, names))).collect();
    let utf16 = format!("\u{feff}{}", lists[3]).encode_utf16().flat_map(u16::to_le_bytes).collect();
    lists.into_iter().map(String::into_bytes).chain([utf16, b"2 Caf\xe9 \x96 Noir\r\n".to_vec()]).collect()
}

fn load(list: &[u8]) -> Result<Game, Error> {
    let cards: String = NAMES.iter().map(|name| format!("Card (0):\n    Name: \"{name}\"\n")).collect();
    let sources = Sources::default().text("game.law", &format!("{GAME}{cards}")).bytes("decks/list.txt", list);
    Game::from_memory(&sources, "game.law", &Options::default())
}

/// The cards that a list gives the first seat, if the game starts.
fn dealt(game: &Result<Game, Error>) -> Option<String> {
    let mut position = game.as_ref().ok()?.start(2, 0).ok()?;
    Some(position.why("P1.Deck.Contents").unwrap().to_string())
}

pub fn run(bytes: &[u8]) -> bool {
    let game = load(bytes);
    // Saving a list in another way must not change it.
    if let Ok(text) = str::from_utf8(bytes)
        && !text.contains(['\0', '\r', '\u{feff}'])
    {
        let resaved = format!("\u{feff}{}\r\n", text.replace('\n', " \r\n"));
        assert_eq!(dealt(&game), dealt(&load(resaved.as_bytes())));
    }
    game.and_then(|game| game.start(2, 0))
        .map(|position| play_on(position, 2))
        .inspect_err(|error| assert_printable(&error.to_string()))
        .is_ok()
}
