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
        let guesses = ["", "", "", "", "read as UTF-16LE", "read as windows-1252"];
        for (bytes, guess) in encodings.into_iter().zip(guesses) {
            let ran = with_sheet(bytes, "test");
            assert_eq!(ran.last_line(), "1 passed, 0 failed", "{text}");
            assert!(ran.err.contains(guess) && ran.err.is_empty() == guess.is_empty(), "{}", ran.err);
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
        ("Label,Copies\nTea,2\n", "no column called `Name`"),
    ];
    for (sheet, message) in cases {
        let ran = with_sheet(sheet, "check");
        assert!(ran.status == 1 && (ran.out.clone() + &ran.err).contains(message), "{sheet}\n{}{}", ran.out, ran.err);
    }
}

const PLAIN: &str = r#"define game "Sheet" for 1 player.
define tag Grade { A, B, APlus "A+", MrBig, Level15 }
define property Card.Grade (Grade) = B.
define property Card.Cost (Number) = 0.
define state Main.
define transition Start to Main.
define transition Main to End.
"#;

/// Each card as `2 Ox: Beast Worker; A; 3; Pulls`, and the messages. `more` follows the import's path.
fn read(sheet: &str, more: &str) -> (Vec<String>, String) {
    let folder = game_folder(format!("{PLAIN}import cards from \"cards.csv\"{more}."));
    std::fs::write(folder.path().join("cards.csv"), sheet).unwrap();
    let game = match cardlaw::Game::load(folder.path().to_str().unwrap()) {
        Ok(game) => game,
        Err(error) => return (Vec::new(), error.to_string()),
    };
    let (mut position, mut cards) = (game.start(1, 0).unwrap(), Vec::new());
    let names = run_in(folder.path(), &["query", ".", "X is in Input.Deck", "--json"], "").json();
    let names: Vec<&str> = names["bindings"].as_array().unwrap().iter().map(|row| row["X"].as_str().unwrap()).collect();
    for copies in names.chunk_by(|a, b| a == b) {
        let values = ["Type", "Grade", "Cost", "Description"]
            .map(|member| position.why(&format!("\"{}\".{member}", copies[0])).unwrap().value.unwrap());
        let set = values.iter().filter(|value| !matches!(value.as_str(), "nothing" | "B" | "0" | "\"\"" | "empty"));
        cards.push(format!(
            "{} {}{}",
            copies.len(),
            copies[0],
            set.map(|value| format!("; {value}")).collect::<String>()
        ));
    }
    (cards, game.warnings().iter().map(ToString::to_string).collect())
}

/// Each case is a sheet, its cards, and a part of its messages, of which there are none if that is empty.
fn assert_read(more: &str, cases: &[(&str, &[&str], &str)]) {
    for (sheet, expected, message) in cases {
        let (cards, messages) = read(sheet, more);
        assert_eq!(cards, *expected, "{sheet}\n{messages}");
        assert!(messages.contains(message) && messages.is_empty() == message.is_empty(), "{sheet}\n{messages}");
    }
}

#[test]
fn the_usual_headers_are_read() {
    let ox = &["3 Ox; Beast; \"Pulls\""][..];
    assert_read(
        "",
        &[
            ("Card Name,Qty,Type,Text\nOx,3,Beast,Pulls\n", ox, ""),
            ("title;QUANTITY;Card Type;Rules Text\nOx;3;Beast;Pulls\n", ox, ""),
            ("Title,My game\n\ncard_name,Count,Types,Card text\nOx,3,Beast,Pulls\n", ox, ""),
            ("Card #,Card\n7,Ox\n", &["1 Ox"], "cards have no `Card #`"),
            ("Name,Title,Copies\nOx,Sir,2\n", &["2 Ox"], "column A says the same thing, so this one is not read"),
            ("Name,Count,Cost\nOx,many,1\n", &["1 Ox; 1"], "in row 2, `many` is not a number of copies"),
            ("Card,Count\nOx,many\n", &[], "row 2, column B (Count): `many` is not a number of copies"),
            ("Name,Qty\nTitle,2\nCount,1\n", &["2 Title", "1 Count"], ""),
        ],
    );
    assert_read(".\ndefine property Card.Count (Number) = 0", &[("Name,Count\nOx,3\n", &["1 Ox"], "")]);
}

#[test]
fn an_exponent_is_read_unless_it_has_lost_digits() {
    assert_read(
        "",
        &[
            ("```\nName,Cost\nOx,1.20E+02\nHen,-30e-1\n```\n", &["1 Ox; 120", "1 Hen; -3"], ""),
            ("Name,Cost\nOx,1.23457E+11\n", &[], "`1.23457E+11` is not a number"),
        ],
    );
}

#[test]
fn an_import_says_which_column_is_which() {
    let said = " with \"Karte\" as Name, \"Anzahl\" as Qty, \"Art\" as Category, \"Preis\" as Cost, ignoring \"Text\", \"Bild\"";
    assert_read(
        said,
        &[
            (
                "Karte,ANZAHL,Art,Type,Preis,Text,Bild\nOx,2,Beast,Worker,3,to do,x\n",
                &["2 Ox; Beast and Worker; 3"],
                "",
            ),
            ("Karte,Anzal,Art,Preis,Text,Bild\nOx,2,Beast,3,,\n", &[], "no column called `Anzahl`"),
            ("Karte,Anzahl,Art,Preis,Text\nOx,2,,,\n", &["2 Ox"], "no column called `Bild`"),
            ("Carte\nOx\n", &[], "no column called `Karte`"),
        ],
    );
    assert_read(" with \"Preis\" as Cots", &[("Name,Preis\nOx,1\n", &[], "did you mean `Cost`?")]);
    assert_read(" tab \"Beasts\"", &[("Name\nOx\n", &[], "`cards.csv` has no tabs")]);
}

#[test]
fn categories_and_tags_lose_no_mark() {
    let witch = &["1 Witch; Action and Attack"][..];
    assert_read(
        "",
        &[
            ("Name,Type\nWitch,Action - Attack\n", witch, ""),
            ("Name,Type\nWitch,Action — Attack\n", witch, ""),
            ("Name,Type\nWitch,Action/Attack\n", witch, ""),
            ("Name,Type\nOx,-\nHen,Bird\n", &["1 Ox", "1 Hen; Bird"], ""),
            ("Name,Type\nElf,Half-Elf\n", &["1 Elf; HalfElf"], ""),
            (
                "Name,Type\nWitch,Action-Attack\nMine,Action\n",
                &["1 Witch; ActionAttack", "1 Mine; Action"],
                "is read as one",
            ),
            ("Name,Type\nOx,N/A\n", &["1 Ox"], "`N/A` is not a name"),
            ("Name,Category\nOx,A-\n", &[], "`A-` is not a name"),
            ("Name,Grade\nOx,a+\nHen,a\nRam,Mr. Big\n", &["1 Ox; APlus", "1 Hen; A", "1 Ram; MrBig"], ""),
            ("Name,Grade\nOx,A-\n", &[], "`A-` is not a value of `Grade`"),
            ("Name,Grade\nOx,A*\n", &[], "`A*` is not a value of `Grade`"),
            ("Name,Grade\nOx,Level 1.5\n", &[], "`Level 1.5` is not a value"),
        ],
    );
    let own = ".\nif Card.Type is ActionAttack then Card.Type is Mean";
    assert_read(own, &[("Name,Category\nWitch,Action - Attack\n", &["1 Witch; ActionAttack and Mean"], "")]);
    let asked = ".\nif Card.Cost > 5 then Card.Type is Creature";
    assert_read(asked, &[("Name,Type\nGolem,Artifact Creature\n", &["1 Golem; ArtifactCreature"], "is read as one")]);
    let (_, messages) = read("Name,Type\nOx,Beast\n", ".\nif Card.Type is Baest then Card.Type is Mean");
    assert!(messages.contains("`Baest`") && !messages.contains("depends on itself"), "{messages}");
}

#[test]
fn a_row_of_totals_is_found_under_any_name() {
    let (cards, left_out, doubted) = (["2 Ox; Beast", "3 Hen; Bird"], "is a row of totals", "adds up the others");
    let with = |last: &str| format!("Name,Qty,Type\nOx,2,Beast\nHen,3,Bird\n{last}\n");
    assert_read(
        "",
        &[
            (&with("Total cards,5,"), &cards, left_out),
            (&with("GESAMT:,5,-"), &cards, left_out),
            (&with(",5,"), &cards, left_out),
            (&with("Deck size,5,"), &[cards[0], cards[1], "5 Deck size"], doubted),
            (&with("Alles,5,\nRam,1,Beast"), &[cards[0], cards[1], "5 Alles", "1 Ram; Beast"], doubted),
            (&with("Total cards,4,"), &[cards[0], cards[1], "4 Total cards"], "looks like a row of totals"),
            (&with("Ram,5,Beast"), &[cards[0], cards[1], "5 Ram; Beast"], ""),
            ("Name,Qty,Type\nAll,5,\nOx,2,Beast\nHen,3,Bird\n", &["5 All", cards[0], cards[1]], doubted),
            ("Name,Cost\nOx,2\nHen,3\nTogether,5\n", &["1 Ox; 2", "1 Hen; 3", "1 Together; 5"], doubted),
            (&with("Total War,5,"), &[cards[0], cards[1], "5 Total War"], doubted),
            (&with("Deck size,5,cards"), &[cards[0], cards[1], "5 Deck size; Cards"], doubted),
            (&with("\nTarget,60,"), &[cards[0], cards[1], "60 Target"], "looks like a row of totals"),
            (
                &with("Total Birds,3,\nRam,1,Beast"),
                &[cards[0], cards[1], "3 Total Birds", "1 Ram; Beast"],
                "looks like",
            ),
            ("Name,Qty\nOx,2\nTotal War,2\nCat,1\n", &["2 Ox", "2 Total War", "1 Cat"], ""),
            ("Name,Cost\nOx,2\nHen,4\nAverage,3\n", &["1 Ox; 2", "1 Hen; 4", "1 Average; 3"], "looks like"),
            (
                "Name,Qty,Type\nFarm,5,\nOx,2,Beast\nHen,3,Bird\n\nAxe,9,Tool\n",
                &["5 Farm", cards[0], cards[1], "9 Axe; Tool"],
                doubted,
            ),
            ("Name,Qty\nOx,1\nHen,1\nRam,2\nCat,1\n", &["1 Ox", "1 Hen", "2 Ram", "1 Cat"], ""),
        ],
    );
}

#[test]
fn a_further_header_may_have_another_order() {
    let cards = &["2 Ox; 1", "4 Hen; 3"][..];
    assert_read(
        "",
        &[
            ("Name,Copies,Cost\nOx,2,1\nName,Cost,Copies\nHen,3,4\n", cards, ""),
            ("Name,Copies,Cost\nOx,2,1\n\nCOST,qty,name\n3,4,Hen\n", cards, ""),
            ("Name,Copies,\nOx,2,\nName,Cost,Copies\nHen,3,4\n", &["2 Ox", "4 Hen; 3"], ""),
            ("Name,Copies,Cost\nOx,2,1\nTitle,Cost,Qty\nHen,3,4\n", cards, "is read as a new header"),
            ("Name,Category,Text\nStorm,Event,Card\nOx,Beast,\n", &["1 Storm; Event; \"Card\"", "1 Ox; Beast"], ""),
            ("Name,Type,Text\nEvent,Text,Type\n", &["1 Event; Text; \"Type\""], "looks like a header"),
            ("Title,Farm,Type,Builder\nAuthor,Me\n\nName,Copies,Cost\nOx,2,1\n", &cards[..1], ""),
            ("Hen,4,3\nName,Copies,Cost\nOx,2,1\n", &cards[..1], "is above the header"),
        ],
    );
}

#[test]
fn a_quote_in_tab_separated_text_is_text_or_is_reported() {
    assert_read(
        "",
        &[
            (
                "Name\tText\nOx\t\"Moo\" it said\nHen\t5\" tall\n",
                &[r#"1 Ox; "\"Moo\" it said""#, r#"1 Hen; "5\" tall""#],
                "",
            ),
            ("Name\tText\nOx\t\"Moo\nHen\tCluck\"\n", &[r#"1 Ox; "\"Moo""#, r#"1 Hen; "Cluck\"""#], ""),
            ("Name\tText\nOx\t\"Two\nlines, \"\"so\"\"\"\n", &[r#"1 Ox; "Two lines, \"so\"""#], ""),
            ("Name\tText\tCost\nOx\t\"Two\nlines\"\t2\n", &["1 Ox; 2; \"Two lines\""], ""),
            ("Name\tText\nOx\t\"Moo\nHen\t\"\"no\"\"\"\n", &[r#"1 Ox; "\"Moo""#, r#"1 Hen; "\"\"no\"\"\"""#], ""),
            ("Name\tText\nOx\t\"Moo\"\n", &["1 Ox; \"Moo\""], "the quotes around this cell are dropped"),
            ("Name\tText\nOx\t\"Two\nlines\"\nHen\t\"Cluck\" it said\n", &[], "do not pair up"),
            ("Name,Qty,Text\nOx,1,\"Moo\nHen,2,Cluck\"\n", &["1 Ox; \"Moo Hen,2,Cluck\""], "look like rows"),
        ],
    );
}

#[test]
fn an_error_quotes_the_cell_as_the_sheet_has_it() {
    for (sheet, quoted) in [
        ("Name,Cost\nOx,3 kg\n", " 2 │ 3 kg\n"),
        ("Name,Cost\nOx,is Owner.Scroe\n", " 2 │ is Owner.Scroe\n"),
        ("Name,Cost\nOx,1\nOx,2\n", " 3 │ Ox\n"),
        ("Name,Effect\nOx,\"Owner.Score += 1.\nOwner.Scroe += 2.\"\n", " 2 │ Owner.Scroe += 2.\n"),
    ] {
        let (_, messages) = read(sheet, "");
        assert!(messages.contains(quoted), "{messages}");
    }
}

#[test]
fn a_sheets_warnings_reach_every_command() {
    let folder = game_folder(format!("{PLAIN}import cards from \"cards.csv\".\nTransition(_, End) is allowed."));
    std::fs::write(folder.path().join("cards.csv"), "Name,Cots\nOx,3\n").unwrap();
    let input = "save a.json\n{\"cmd\": \"new\"}\n";
    for command in [
        "play .",
        "legal .",
        "why . P1.Score",
        "query . P1.Score",
        "rules .",
        "graph .",
        "test .",
        "check .",
        "simulate . --games 1",
        "pipe .",
        "replay a.json",
        "legal --load a.json",
    ] {
        let ran = run_in(folder.path(), &command.split(' ').collect::<Vec<_>>(), input);
        assert_eq!(ran.err.matches("did you mean `Cost`?").count(), 1, "{command}: {}", ran.err);
    }
    let started = Pipe::open(folder.path()).must(serde_json::json!({ "cmd": "new" }));
    assert_eq!(started["warnings"][0]["line"], 1);
    let table = crate::table::Table::open(folder.path(), &["."]);
    assert!(table.shown["warnings"]["details"].as_str().unwrap().contains("did you mean `Cost`?"));
}
