//! Deck lists, and piles.

use std::fs;

use cardlaw::{Error, Game, Options, Position};
use serde_json::json;

use crate::support::*;

const GAME: &str = r#"define game "Lists" for 2 to 3 players.
define zone Deck for each Player, from a deck list.
define phases Start, Main until P1.Score + P2.Score > 0, End.
define operation Show(Originator (Player)): for Player in Players: Player.Score = Player.Deck.Count.
Show(_) is allowed.
rule "Few oxen": Include(_, "Ox") where Originator.Deck.Count(Card is "Ox") <= 3 is necessary.
Card (0):
    Name: Ox
Card (0):
    Name: Bête d'Or
Card (0):
    Name: 7 Sisters
"#;

fn load(lists: &[&[u8]]) -> (tempfile::TempDir, Result<Game, Error>) {
    let (folder, mut options) = (game_folder(GAME), Options::default());
    for (list, name) in lists.iter().zip(["a", "b", "c"]) {
        fs::write(folder.path().join(format!("{name}.txt")), list).unwrap();
        options = options.deck(name);
    }
    let game = Game::load_with(folder.path().to_str().unwrap(), &options);
    (folder, game)
}

fn piles(position: &Position, seat: usize) -> Vec<String> {
    let view = position.view(0).unwrap();
    let piles = view["seats"][seat]["zones"][0]["piles"].as_array().unwrap();
    piles.iter().map(|pile| format!("{} {}", pile["count"], pile["name"].as_str().unwrap())).collect()
}

#[test]
fn a_list_reads_the_same_however_it_is_written() {
    let utf16 =
        "\u{feff}2 Ox\r\n3 Bête d'Or\r\n7 Sisters".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let lists: [&[u8]; 8] = [
        "2 Ox\n3 Bête d'Or\n1 7 Sisters\n".as_bytes(),
        "\u{feff}Deck\r\n2x ox  \r\n\r\n3 X BÊTE  D’OR\r\n7 Sisters\r\n".as_bytes(),
        "# Mine\nBeasts:\n- Ox x2 // cheap\n• Be\u{302}te d'Or (3) # dear\n1× \"7 Sisters\"".as_bytes(),
        "2\tOx\n3\tBête d'Or\n1\t7 Sisters".as_bytes(),
        "Ox,2,\nBête d'Or;3\n7 Sisters,1".as_bytes(),
        "Ox\nOx\n0 7 Sisters\n3\u{a0}Bête d'Or\r7 Sisters".as_bytes(),
        b"2 Ox\n3 B\xeate d'Or\n7 Sisters\n",
        &utf16,
    ];
    for list in lists {
        let position = load(&[list]).1.unwrap().start(2, 0).unwrap();
        assert_eq!(piles(&position, 1), ["2 Ox", "3 Bête d'Or", "1 7 Sisters"], "{}", String::from_utf8_lossy(list));
    }
}

#[test]
fn a_bad_list_is_refused_with_its_cause() {
    let cases = [
        ("2 Oxx", "did you mean `Ox`?"),
        ("# nothing", "names no card"),
        ("99999999999999999999999 Ox", "at most 2000"),
    ];
    for (list, cause) in cases {
        let error = load(&[list.as_bytes()]).1.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(load(&[]).1.unwrap().start(2, 0).unwrap_err().to_string().contains("needs deck lists"));
    assert!(
        run(&["legal", "hearts", "--decks", "examples/battler/decks/ash.txt"]).err.contains("no zone for a deck list")
    );
}

#[test]
fn an_illegal_deck_starts_no_game_and_why_explains_it() {
    let (folder, game) = load(&[b"Ox", b"2 Ox\n2 Ox"]);
    let Err(Error::Illegal(refusal)) = game.unwrap().start(2, 0) else { panic!("it started") };
    assert_eq!((&*refusal.text, refusal.reasons[0].rule.as_deref()), ("The deck b", Some("Few oxen")));
    assert!(refusal.reasons[0].message.contains("b.txt:2"), "{refusal}");

    let ask = |command: &str, decks: &str| run_in(folder.path(), &[command, ".", "--decks", decks], "");
    assert_eq!((ask("why", "a").status, ask("why", "a,b").status, ask("check", "a,b").status), (0, 1, 1));
    assert!(ask("why", "a,b").out.starts_with("The deck b is not allowed."));
    assert!(ask("simulate", "a,b").err.contains("Few oxen"));
}

#[test]
fn a_save_holds_its_lists() {
    let (folder, game) = load(&[b"Ox", b"2 Ox"]);
    let save = game.unwrap().start(3, 0).unwrap().save();
    drop(folder);
    let position = Position::load(&save).unwrap();
    assert_eq!([0, 1, 2].map(|seat| piles(&position, seat).concat()), ["1 Ox", "2 Ox", "1 Ox"]);
}

#[test]
fn simulate_plays_every_deck_against_every_other_from_each_seat() {
    let (folder, _) = load(&[b"Ox", b"2 Ox", b"3 Ox"]);
    let report = run_in(folder.path(), &["simulate", ".", "--decks", "a,b,c", "--games", "12", "--json"], "").json();
    let row = |deck: usize| {
        [0, 1, 2].map(|other| ["wins", "games"].map(|key| report["decks"][deck]["against"][other][key].clone()))
    };
    assert_eq!(
        json!([row(0), row(1), row(2)]),
        json!([[[0, 0], [0, 4], [0, 4]], [[4, 4], [0, 0], [0, 4]], [[4, 4], [4, 4], [0, 0]]])
    );
    assert_eq!(report["wins"], json!([6, 6]));
}

#[test]
fn a_pile_is_one_entry_and_one_move() {
    let folder = tempfile::tempdir().unwrap();
    assert!(run_in(folder.path(), &["play", "builder", "--seed", "1"], "").out.contains("Penny ×46"));
    let moves = Game::load("builder").unwrap().start(2, 1).unwrap().legal_moves();
    assert_eq!(moves.iter().filter(|own| own.text.contains("Penny")).count(), 1, "{moves:?}");
}
