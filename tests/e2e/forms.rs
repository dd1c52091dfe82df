//! Files, requests and moves as people save and type them.

use std::fs;

use serde_json::json;

use crate::support::*;

const GAME: &str = r#"// A comment comes first.
define game "Café" for 2 players.
import "règles é.law".
define tag Mood { Fâché, Calme }
define option Humeur (Mood) = Calme.
define state Main.
define transition Start to Main.
define transition Main to End when State.General.Discard.Count > 1.
define operation Play(Originator (Player), Card (Item))
    is Move(Originator, Card, empty, Originator.Hand, State.General.Discard).
after Transition(_, Main) then
    move Input.Deck to P1.Hand.
    if "Wolf's Den".Rank > 3 - 2:
        P1.Score -= "Café Mouse".Rank.
Play(_, _) is allowed.
Card:
    Name: Wolf's Den // a note
    Rank: 2
Card:
    Name: "Café Mouse"
    Rank: 3
scenario "L'été":
    expect P1.Score is -3.
"#;
const IMPORT: &str = "import std.hands.\ndefine property Card.Rank (Number) = 0.\n";

fn decomposed(text: &str) -> String {
    text.replace('é', "e\u{301}").replace('è', "e\u{300}").replace('â', "a\u{302}")
}

fn quoted_with(marks: [&str; 2]) -> String {
    GAME.split('"')
        .enumerate()
        .map(|(at, part)| if at == 0 { "" } else { marks[(at + 1) % 2] }.to_owned() + part)
        .collect()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn folder_with(game: impl AsRef<[u8]>) -> tempfile::TempDir {
    let folder = game_folder(game);
    fs::write(folder.path().join("règles é.law"), IMPORT).unwrap();
    folder
}

#[test]
fn every_way_of_saving_a_file_gives_the_same_game() {
    let legal = |game: &[u8]| run_in(folder_with(game).path(), &["legal", ".", "--scenario", "L'été", "--json"], "");
    let texts = [
        format!("\u{feff}{GAME}"),
        GAME.replace('\n', "\r\n"),
        GAME.replace('\n', "\r"),
        GAME.replace('\n', "\u{2028}"),
        GAME.replace("    ", "\t"),
        GAME.replace("    ", "  "),
        GAME.replace('\n', " \t\n"),
        GAME.trim_end().to_owned(),
        format!("{GAME}\u{1a}"),
        quoted_with(["“", "”"]),
        quoted_with(["„", "“"]),
        quoted_with(["«\u{a0}", "\u{202f}»"]),
        GAME.replacen('\'', "’", 1),
        GAME.replace('-', "–"),
        GAME.replace(' ', "\u{a0}"),
        GAME.replacen("Wolf's D", "Wolf's\u{2009}D", 1),
        GAME.replace("Hand", "Ha\u{200b}nd"),
        decomposed(GAME),
        GAME.replacen("Café M", "Cafe\u{301} M", 1),
    ];
    let encodings = [
        utf16(&format!("\u{feff}{GAME}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{GAME}"), u16::to_be_bytes),
        utf16(GAME, u16::to_le_bytes),
        encoding_rs::WINDOWS_1252.encode(&quoted_with(["“", "”"])).0.into_owned(),
    ];
    let expected = legal(GAME.as_bytes()).json();
    assert_eq!(json!([expected["scores"][0], expected["moves"][0]["args"][1]]), json!([-3, "Wolf's Den"]));
    for form in texts.map(String::into_bytes).into_iter().chain(encodings) {
        assert_eq!(legal(&form).json(), expected, "{}", form.escape_ascii());
    }
}

#[test]
fn a_guessed_encoding_is_named_and_its_file_is_not_formatted() {
    let named = |name: &str| GAME.replace("Café Mouse", name).replace(['é', 'è', 'â'], "e");
    let stray = [named("Медведь").as_bytes(), b"// caf\xe9\n"].concat();
    let mut cases =
        vec![(stray, None, "windows-1252", 24), (utf16(&named("Ox"), u16::to_be_bytes), Some("Ox"), "UTF-16BE", 1)];
    for name in ["£5", "Naïve", "Œuvre", "Lim-Dûl", "Ø"] {
        cases.push((encoding_rs::WINDOWS_1252.encode(&named(name)).0.into(), Some(name), "windows-1252", 14));
    }
    cases.push((encoding_rs::WINDOWS_1251.encode(&named("Медведь")).0.into(), Some("Медведь"), "windows-1251", 14));
    for (bytes, name, encoding, line) in cases {
        let folder = game_folder(&bytes);
        fs::write(folder.path().join("regles e.law"), IMPORT).unwrap();
        let ran = run_in(folder.path(), &["legal", "game.law"], "");
        assert!(name.is_none_or(|name| ran.out.contains(&format!("Play(P1, \"{name}\")"))), "{}", ran.out);
        assert!(
            ran.err.contains(&format!("read as {encoding}")) && ran.err.contains(&format!("game.law:{line}:")),
            "{}",
            ran.err
        );
        let ran = run_in(folder.path(), &["fmt", "game.law"], "");
        assert!(ran.status == 2 && ran.err.contains(encoding), "{}", ran.err);
        assert_eq!(fs::read(folder.path().join("game.law")).unwrap(), bytes);
    }
}

#[test]
fn a_path_may_have_spaces_and_decomposed_accents() {
    let outer = tempfile::tempdir().unwrap();
    let folder = outer.path().join("mes jeux d'été");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("game.law"), GAME).unwrap();
    fs::write(folder.join(decomposed("règles é.law")), IMPORT).unwrap();
    assert_eq!(assert_scenarios_pass(folder.to_str().unwrap()), 1);
}

#[test]
fn an_ambiguous_form_has_its_cause_named() {
    for (right, wrong, cause) in [
        ("    if", "\tif", "mixes tabs and spaces"),
        ("to P1.Hand.", "to P1.Hand", "no full stop"),
        ("    if", "    If", "write `if`"),
        ("is allowed", "is Allowed", "write `allowed`"),
        ("after Tr", "AFTER Tr", "write `after`"),
        ("import", "Import", "write `import`"),
        ("Name: Wolf's Den", "name: \"Wolf's Den\"", "a capital: `Name`"),
        ("Rank: 2", "rank: 2", "a capital: `Rank`"),
        ("Card:\n    Name: Wolf", "card:\n    Name: Wolf", "a capital: `Card`"),
        ("Play(_, _)", "play(_, _)", "a capital: `Play`"),
        ("P1.Score -=", "P1.score -=", "`Score`"),
        ("règles é", "Règles é", "wrong case for `règles é.law`"),
        ("scenario", "Card:\n    Name: wolf's  den\nscenario", "are two cards"),
    ] {
        let found =
            run_in(folder_with(GAME.replacen(right, wrong, 1)).path(), &["check", "game.law", "--json"], "").json();
        assert!(found["diagnostics"][0].to_string().contains(cause), "{wrong}: {found}");
    }
}

#[test]
fn typed_text_is_read_as_files_are() {
    let folder = folder_with(GAME);
    let status = |arguments: &[&str]| run_in(folder.path(), arguments, "").status;
    for text in [
        "play cafe\u{301} mouse",
        "Play(P1, “Wolf’s\u{a0}Den”).",
        "\u{feff}Play(P1, \"Cafe\u{301} Mouse\")",
        "play(p1, \"wolf's den\")",
        "“Wolf's Den”.Rank",
    ] {
        assert_eq!(status(&["why", ".", text]), 0, "{text}");
    }
    assert_eq!(status(&["legal", ".", "--scenario", &decomposed("L’été"), "--set", &decomposed("Humeur=Fâché")]), 0);
    assert!(run_in(folder.path(), &["play", "."], "why\u{a0}1.\n").out.contains("You can play"));
}

#[test]
fn a_request_in_another_form_is_read_or_has_its_cause_named() {
    let folder = folder_with(GAME);
    let mut pipe = Pipe::open(folder.path());
    assert_eq!(pipe.send(b"\xef\xbb\xbf{\"cmd\": \"new\"}\r")["ok"], true);
    let guessed = pipe.send(b"{\"cmd\": \"play\", \"move\": \"play caf\xe9 mouse\"}");
    assert!(guessed["ok"] == true && guessed["warnings"][0].to_string().contains("windows-1252"), "{guessed}");
    let mut start = |seed| {
        [json!({ "cmd": "new", "seed": seed }), json!({ "cmd": "save" })]
            .map(|request| pipe.send(request.to_string().as_bytes()))
    };
    assert_eq!(start(json!(u64::MAX.to_string())), start(json!(u64::MAX)));
    let wide = utf16(r#"{"cmd": "new"}"#, u16::to_le_bytes);
    for (request, cause) in [(&wide[..], "UTF-16"), (b" ", "blank"), (br#"{"Cmd": "new"}"#, "wrong case")] {
        assert!(pipe.send(request)["error"].as_str().unwrap().contains(cause));
    }
}
