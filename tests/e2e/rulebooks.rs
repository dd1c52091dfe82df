//! The rulebook says what the rules in force say, in English.

use std::fs;

use cardlaw::{Game, Options};
use quick_xml::events::Event;

use crate::support::*;
use crate::table::Table;

const BAZAAR: &str = "tests/rulebooks/game.law";

/// A page's words, with a line for each block and an indent for each list.
fn words(page: &str) -> String {
    let mut reader = quick_xml::Reader::from_str(&page[page.find("</nav>").unwrap() + "</nav></header>\n".len()..]);
    reader.config_mut().allow_unmatched_ends = true;
    let (mut text, mut depth) = (String::new(), 0);
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) => match tag.name().as_ref() {
                "ol" | "ul" => depth += 1,
                "li" => text += &format!("\n{}- ", "  ".repeat(depth - 1)),
                "h2" => text += "\n\n# ",
                "h3" => text += "\n## ",
                "p" | "tr" => text += "\n",
                "td" | "th" => text += "| ",
                _ => {}
            },
            Event::End(tag) if ["ol", "ul"].contains(&tag.name().as_ref()) => depth -= 1,
            Event::Text(words) => text += words.trim_matches('\n'),
            Event::GeneralRef(name) => text += &quick_xml::escape::unescape(&format!("&{};", &*name)).unwrap(),
            Event::Eof => return text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n").trim().to_owned(),
            _ => {}
        }
    }
}

fn rulebook(game: &str, options: &Options) -> String {
    words(&Game::load_with(game, options).unwrap().rulebook().unwrap())
}

fn bazaar_with(house_rule: &str) -> String {
    let folder =
        game_folder(house_rule.replace("TOLLS", &root().join("tests/rulebooks/tolls.law").display().to_string()));
    let options = Options::default().with(&folder.path().join("game.law").display().to_string());
    rulebook(root().join(BAZAAR).to_str().unwrap(), &options)
}

#[test]
fn each_kind_of_sentence_is_put_in_words() {
    insta::assert_snapshot!("rulebook_bazaar", bazaar_with(""));
    insta::assert_snapshot!("rulebook_hearts", rulebook("hearts", &Options::default()));
}

#[test]
fn it_follows_options_and_house_rules() {
    let plain = rulebook("hearts", &Options::default());
    assert!(plain.contains("at least 100") && !plain.contains("the JD"));
    let changed = rulebook("hearts", &Options::default().set("PlayTo", "50").with("jack-of-diamonds"));
    assert!(changed.contains("at least 50") && changed.contains("the JD (Jack, Diamonds)"), "{changed}");

    let stormy = rulebook(root().join(BAZAAR).to_str().unwrap(), &Options::default().set("HasStorms", "true"));
    let storm = "Discard the cards in all players' stalls";
    assert!(stormy.contains(storm) && !bazaar_with("").contains(storm));
}

#[test]
fn a_bundles_words_go_when_what_they_are_about_is_removed_or_redefined() {
    let plain = bazaar_with("");
    assert!(plain.contains("Drawing costs a point.") && plain.contains("It is lower in the discard pile."));
    let removed = bazaar_with("import \"TOLLS\".\nremove rule named \"The toll\".\n");
    assert!(!removed.contains("toll") && !removed.contains("Toll") && !removed.contains("Drawing costs"), "{removed}");
    let redefined = bazaar_with("import \"TOLLS\".\nredefine property Card.Toll (Number) is Card.Price * 2.\n");
    assert!(
        redefined.contains("Toll is that card's Price times 2") && !redefined.contains("It is lower"),
        "{redefined}"
    );
}

#[test]
fn a_designers_text_stays_text() {
    let page = Game::load(root().join(BAZAAR).to_str().unwrap()).unwrap().rulebook().unwrap();
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script") && !page.contains("Bazaar <b>"));
}

#[test]
fn a_cells_line_breaks_are_kept() {
    assert!(rulebook("builder", &Options::default()).contains("+1 Action\nLook at the top 3 cards"));
}

#[test]
fn the_table_gives_each_link_the_rulebook_but_not_the_deck_lists() {
    let folder = tempfile::tempdir().unwrap();
    let table = Table::share(folder.path(), 2, &["battler"]);
    let (status, page) = table.page("P2").get("rulebook.html");
    assert!(status == 200 && page.contains("Taunt") && !page.contains("The decks") && !page.contains("tide ("));
    assert!(rulebook("battler", &Options::default()).contains("## The decks\n- ash."));
}

/// A designer's own texts may say anything, so words in quotes and the list of cards are not looked at.
fn source_syntax(text: &str) -> Option<&str> {
    let is_odd = |line: &&str| {
        let own: String = line.split(['“', '”']).step_by(2).collect();
        let letters: Vec<char> = own.chars().collect();
        let is_joined =
            |two: &[char]| two[0].is_lowercase() && two[1].is_uppercase() || two[0] == '.' && two[1].is_alphabetic();
        let marks = ["_", "{", "=", "*", "Originator", "P1", "the the ", "its own value", " is so:", " is so,"];
        letters.windows(2).any(is_joined) || marks.iter().any(|mark| own.contains(mark))
    };
    text.split("# The cards").next()?.lines().find(is_odd)
}

#[test]
fn no_example_and_no_game_of_the_language_tests_shows_source_syntax() {
    let is_game = |file: &std::path::PathBuf| fs::read_to_string(file).unwrap().contains("define game");
    let tests = law_files("tests/language").into_iter().chain(law_files("tests/acceptance")).filter(is_game);
    let mut odd = Vec::new();
    for game in examples().into_iter().chain(tests.map(|file| file.display().to_string())) {
        let text = rulebook(&game, &Options::default());
        assert!(text.contains("# How the game ends"), "{game}");
        odd.extend(source_syntax(&text).map(|line| format!("{game}: {line}")));
    }
    assert!(odd.is_empty(), "{}", odd.join("\n"));
}
