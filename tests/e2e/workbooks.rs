//! Cards from `.xlsx` and `.ods` files.

use std::fs;
use std::io::{Cursor, Write};

use cardlaw::Position;
use serde_json::json;
use tempfile::TempDir;
use zip::write::SimpleFileOptions;

use crate::support::*;
use crate::table::Table;

const GAME: &str = "define game \"Book\" for 1 player.
define property Card.Weight (Decimal) = 1.0.
define property Card.IsRare (Boolean) = false.
define state Main.
define transition Start to Main.
define transition Main to End.
";

fn sample(name: &str) -> Vec<u8> {
    fs::read(root().join("tests/workbooks").join(name)).unwrap()
}

fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Each tab is given as the XML of its rows.
fn ods(tabs: &[(&str, &str)]) -> Vec<u8> {
    let tables: String =
        tabs.iter().map(|(name, rows)| format!("<table:table table:name=\"{name}\">{rows}</table:table>")).collect();
    let content = format!("<office:document-content>{tables}</office:document-content>");
    let kind = "application/vnd.oasis.opendocument.spreadsheet";
    archive(&[("mimetype", kind), ("META-INF/manifest.xml", "<manifest:manifest/>"), ("content.xml", &content)])
}

fn ods_rows(names: &[&str]) -> String {
    let cell =
        |name| format!("<table:table-cell office:value-type=\"string\"><text:p>{name}</text:p></table:table-cell>");
    names.iter().map(|name| format!("<table:table-row>{}</table:table-row>", cell(name))).collect()
}

fn xlsx(rows: &str) -> Vec<u8> {
    let relation = |kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!("<Relationships><Relationship Id=\"r\" Type=\"{kind}\" Target=\"{target}\"/></Relationships>")
    };
    archive(&[
        ("_rels/.rels", &relation("officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", "<workbook><sheets><sheet name=\"Cards\" sheetId=\"1\" r:id=\"r\"/></sheets></workbook>"),
        ("xl/_rels/workbook.xml.rels", &relation("worksheet", "worksheets/sheet1.xml")),
        ("xl/worksheets/sheet1.xml", &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ])
}

fn importing(file: &str, more: &str, bytes: &[u8]) -> TempDir {
    let folder = game_folder(format!("{GAME}import cards from \"{file}\"{more}."));
    fs::write(folder.path().join(file), bytes).unwrap();
    folder
}

#[test]
fn both_kinds_give_the_same_cards_and_a_save_needs_neither() {
    for file in ["farm.xlsx", "farm.ods"] {
        let folder = game_folder(String::from_utf8(sample("game.law")).unwrap().replace("farm.xlsx", file));
        fs::write(folder.path().join(file), sample(file)).unwrap();
        assert_eq!(assert_scenarios_pass(folder.path().to_str().unwrap()), 1);
        let save = cardlaw::Game::load(folder.path().to_str().unwrap()).unwrap().start(1, 0).unwrap().save();
        drop(folder);
        let mut position = Position::load(&save).unwrap();
        position.play("load").unwrap();
        assert!(position.scores() == [9] && !save.contains("Goat"));
    }
}

#[test]
fn what_a_workbook_could_hide_is_named() {
    let two = ods(&[
        ("Notes", &ods_rows(&["Title", "My game"])),
        ("Beasts", &ods_rows(&["Name", "Ox"])),
        ("Tools", &ods_rows(&["Werkzeug", "Axe"])),
        ("Spare", &ods_rows(&["To do"])),
    ]);
    for (file, more, bytes, status, message) in [
        ("a.ods", "", two, 0, "only the tab `Beasts` is read, and not `Notes` or `Tools`\n"),
        ("a.xlsx", " tab \"Beast\"", sample("farm.xlsx"), 2, "did you mean `Beasts`?"),
        ("a.xlsx", " tab \"Slips\"", sample("farm.xlsx"), 2, "row 2, column B (Weight): `2024-01-02` is not a number"),
        ("a.ods", " tab \"Slips\"", sample("farm.ods"), 2, "`#DIV/0!` is a formula that failed"),
        ("a.xlsx", "", sample("uncalculated.xlsx"), 2, "row 5, column C (Qty): this formula has never been worked out"),
        ("a.xlsx", "", b"Name\nOx\n".to_vec(), 2, "it is not a workbook that can be read"),
        ("a.csv", "", sample("farm.xlsx"), 2, "a workbook as `.xlsx`"),
        ("a.xls", "", Vec::new(), 2, "save it as `.xlsx`"),
    ] {
        let ran = run_in(importing(file, more, &bytes).path(), &["query", ".", "Input.Deck.Count"], "");
        assert!(ran.status == status && ran.err.contains(message), "{message}: {}", ran.err);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_small_workbook_that_stands_for_a_huge_one_is_refused() {
    let repeated = |rows: u32, columns: u32, text: &str| {
        let cell =
            format!("table:number-columns-repeated=\"{columns}\" office:value-type=\"string\"><text:p>{text}</text:p>");
        let row = format!(
            "<table:table-row table:number-rows-repeated=\"{rows}\"><table:table-cell {cell}</table:table-cell></table:table-row>"
        );
        ods(&[("Cards", &(ods_rows(&["Name"]) + &row))])
    };
    let cell = |place: &str| format!("<row><c r=\"{place}\" t=\"inlineStr\"><is><t>Name</t></is></c></row>");
    for (file, bytes) in [
        ("a.ods", repeated(1_000_000, 90, "x")),
        ("a.ods", repeated(100_000, 1, "<text:s text:c=\"30000\"/>")),
        ("a.xlsx", xlsx(&(cell("A1") + &cell("XFD1048576")))),
        ("a.xlsx", xlsx(&" ".repeat(129 << 20))),
    ] {
        let ran = shell(importing(file, "", &bytes).path(), "ulimit -v 1048576; $0 legal .");
        assert!(ran.status == 2 && ran.err.contains("a workbook unpacks to at most"), "{file}: {}", ran.err);
    }
}

#[test]
fn the_table_follows_a_workbook() {
    let book = |names: &[&str]| ods(&[("Notes", ""), ("Cards", &ods_rows(names))]);
    let folder = importing("a.ods", " tab \"Cards\"", &book(&["Name", "Ox"]));
    let mut table = Table::open(folder.path(), &["."]);
    assert_eq!(table.shown["scene"]["zones"][0]["hidden"], 1);
    fs::write(folder.path().join("a.ods"), book(&["Name", "Ox", "Golden Hen", "Ram"])).unwrap();
    assert_eq!(table.act(json!({ "cmd": "look" }))["scene"]["zones"][0]["hidden"], 3);
}
