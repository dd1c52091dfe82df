//! Card sheets, as spreadsheets save them.

use crate::support::*;

const GAME: &str = r#"define game "Sheet" for 1 player.
import cards from "cards.csv".
define property Card.HitPoints (Number) = 0.
define property Card.Weight (Decimal) = 0.0.
define state Main.
define transition Start to Main.
define transition Main to End.
scenario "Read":
    expect Input.Deck.Count is 4 and "Café".Description is "Hot, \"strong\"; dear".
    expect "Café".HitPoints is -2 and "Café".Weight is 0.5 and "Café".Type is HotDrink.
    expect "Tea".Weight is 1.25 and "Tea".HitPoints is 0.
"#;

const ROWS: [[&str; 6]; 5] = [
    ["Drinks", "", "", "", "", ""],
    [" NAME", "copies", "Hit Points", "weight", "Category", "Description"],
    ["Café", "3", "-2", "0.5", "hot drink", "Hot, \"strong\"; dear"],
    ["", "", "", "", "", ""],
    ["Tea", "", "", "1.250", "", ""],
];

fn with_sheet(sheet: impl AsRef<[u8]>, command: &str) -> Ran {
    let folder = game_folder(GAME);
    std::fs::write(folder.path().join("cards.csv"), sheet).unwrap();
    run_in(folder.path(), &[command, "."], "")
}

#[test]
fn every_way_of_saving_gives_the_same_cards() {
    for (delimiter, mark, line_end) in [(",", ".", "\n"), (";", ",", "\r\n"), ("\t", ",", "\r"), (",", ",", "\r\n")] {
        let cell = |cell: &str| {
            let cell = cell.replace('.', mark);
            if cell.contains(delimiter) || cell.contains('"') {
                format!("\"{}\"", cell.replace('"', "\"\""))
            } else {
                cell
            }
        };
        let text = ROWS.map(|row| row.map(cell).join(delimiter) + line_end).concat();
        let marked = format!("\u{feff}{text}");
        let encodings: [Vec<u8>; 6] = [
            text.clone().into(),
            marked.clone().into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            text.chars().map(|letter| letter as u8).collect(),
        ];
        for bytes in encodings {
            let ran = with_sheet(bytes, "test");
            assert_eq!((ran.last_line(), &*ran.err), ("1 passed, 0 failed", ""), "{text}");
        }
    }
}

#[test]
fn what_could_be_misread_is_refused_with_its_row_and_column() {
    let cases = [
        ("Name,Weight\n\nTea,0,5\n", "row 3, column C: this row has more cells"),
        ("Name;Weight\nTea;0,5\nCafé;1.250\n", "row 3, column B (Weight): `1.250` could be thousands"),
        ("Name,Hit Points\nTea,1.5\n", "row 2, column B (Hit Points): `1.5` is not a whole number"),
        ("Name,Description\nTea,\"two\nlines\"\nMilk,\"open\nCafé,x\n", "row 3, column B (Description): the quotes"),
        ("Name,Weight,weight\nTea,1,2\n", "row 1, column C (weight): column B says the same"),
        ("Name,Copies\n,2\n", "row 2, column A (Name): this card has no name"),
        ("Title,Copies\nTea,2\n", "no column called `Name`"),
    ];
    for (sheet, message) in cases {
        let ran = with_sheet(sheet, "check");
        assert!(ran.status == 1 && (ran.out.clone() + &ran.err).contains(message), "{sheet}\n{}{}", ran.out, ran.err);
    }
}

#[test]
fn a_column_that_is_not_read_is_named_before_a_game_is_played() {
    let ran = with_sheet("Name,Wieght,Category\nTea,1,HotDrink\nCafé,2,HotDrink\n", "simulate");
    assert!(ran.err.contains("did you mean `Weight`?"), "{}", ran.err);
}
