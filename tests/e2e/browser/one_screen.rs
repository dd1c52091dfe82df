//! One screen: refusals, picks, undo, reloads, and handing the screen on.

use serde_json::json;

use super::{Browser, ENTER, ESCAPE, RIGHT};
use crate::support::game_folder;
use crate::table::{GAME, Table};

/// Points at a refused card of [`GAME`], and opens the line that refuses it.
pub(super) fn follow_a_refusal_to_its_rule(browser: &Browser) {
    browser.pointer(".card.refused", "Ox", &[]);
    browser.find("#why", "Too heavy: Ox's Weight is 3");
    browser.click("#why .source-link", "The rules behind it");
    browser.click("dialog .source-link", "game.law:18");
    browser.find("dialog .marked", "Play(_, Card.Weight > 2, _) is not allowed");
    browser.press(ESCAPE);
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run installs them and runs it"]
fn a_refusal_a_pick_an_undo_and_a_reload() {
    let folder = game_folder(GAME);
    let table = Table::open(folder.path(), &["."]);
    let browser = Browser::open(&table.url);

    browser.find(".card .text", "<img src=x");
    browser.find("body:not(:has(img))", "");
    follow_a_refusal_to_its_rule(&browser);

    browser.click(".card.playable", "Hen");
    browser.pointer("[data-zone='P1 Field Gate'] .target.refused", "", &[]);
    browser.find("#why", "No hens at the gate");
    browser.press(ESCAPE);

    browser.click(".card.playable", "Scout");
    browser.click("[data-zone='P1 Field Gate'] .target.playable", "");
    browser.find("#prompt", "Pick a card to throw away");
    browser.click(".card.playable", "Ox");
    browser.find("[data-zone='Discard'] .card", "Ox");

    browser.click("#log li", "Ox goes from P1's hand");
    browser.find("dialog .story", "Scout takes effect");
    browser.press(ESCAPE);

    browser.click("#undo", "");
    browser.find(".hand .card.playable", "Ox");
    browser.press(RIGHT);
    browser.find(".card.playable:focus", "Ox");
    browser.press(ENTER);
    browser.find("[data-zone='Discard'] .card", "Ox");

    let edit = |from: &str, to: &str| std::fs::write(folder.path().join("game.law"), GAME.replace(from, to)).unwrap();
    edit("Card.Weight > 2", "Card.Wieght > 2");
    browser.find("#trouble", "did you mean `Weight`?");
    edit("Card.Weight > 2", "Card.Weight > 0");
    browser.find("#trouble", "Play(P1, \"Scout\", P1.Field.Gate) can no longer be played");
    edit("Name: Hen", "Name: Hen\n    Description: Lays eggs.");
    browser.find(".hand .card", "Lays eggs.");
    browser.post("/refresh", json!({}));
    browser.find("[data-zone='P1 Field Gate'] .card", "Scout");
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run installs them and runs it"]
fn a_shared_screen_shows_no_hand_by_accident() {
    let folder = game_folder(GAME);
    let table = Table::open(folder.path(), &[".", "--people", "2"]);
    let browser = Browser::open(&table.url);
    let shows = |card: &str| browser.script("return document.body.innerText").as_str().unwrap().contains(card);
    browser.find(".cover", "Pass the screen to P1");
    assert!(!shows("Scout"));
    browser.click(".cover button", "I am P1");
    browser.click(".card.playable", "Hen");
    browser.click("[data-zone='P1 Field Yard'] .target.playable", "");
    browser.double_click("#prompt button", "Hide my cards");

    browser.click("#scenario", "");
    browser.find("dialog", "names every card");
    browser.find(".cover", "Pass the screen to P2");
    assert!(!shows("Secret"));
    browser.click("dialog button", "Show every card");
    browser.find("dialog pre", "Secret");
    browser.press(ESCAPE);
    browser.find("body:not(:has(dialog[open])) .cover", "Pass the screen to P2");
    assert!(!shows("Secret"));
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run installs them and runs it"]
fn the_page_finds_a_table_that_was_started_again() {
    let folder = game_folder(GAME);
    let table = Table::open(folder.path(), &["."]);
    let (browser, port) = (Browser::open(&table.url), table.host().split_once(':').unwrap().1.to_owned());
    browser.click(".card.playable", "Scout");
    browser.click("[data-zone='P1 Field Gate'] .target.playable", "");
    browser.find("#prompt", "Pick a card to throw away");
    drop(table);
    browser.find("#line", "The line to the table is down");
    let _table = Table::open(folder.path(), &[".", "--port", &port]);
    browser.click(".hand .card.playable", "Scout");
    browser.click("[data-zone='P1 Field Yard'] .target.playable", "");
    browser.find("[data-zone='P1 Field Yard'] .card", "Scout");
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run installs them and runs it"]
fn a_designer_adds_a_card_with_art_and_is_told_of_each_reload() {
    let folder = game_folder(GAME.to_owned() + "define option Luck (Number) = 1.\n");
    let table = Table::open(folder.path(), &[".", "--set", "Luck=2", "--seed", "31"]);
    let browser = Browser::open(&table.url);
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    browser.click("#designer", "");
    browser.find(".log", "seed 31");

    write("hen.svg", r#"<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"><circle r="9"/></svg>"#);
    let rules = GAME.replace("Name: Hen", "Name: Hen\n    Image: hen.svg") + "define option Luck (Number) = 1.\n";
    write("game.law", &(rules + "Card:\n    Name: Ram\n    Image: ram.png\n"));
    browser.find("#notice", "The rules are reloaded");
    browser.wait_for("document.querySelector('.hand [data-name=Hen] img')?.naturalWidth === 40");
    browser.click("#warnings summary", "a warning");
    browser.find("#warnings", "the image of \"Ram\" cannot be shown");
    browser.find(".hand .card", "Scout");

    write("tests.law", "import \"game.law\".\nscenario \"A\":\n    expect P1.Lfie is 1.\n");
    browser.find("#trouble", "The game's own files loaded");
    browser.find("#notice", "The rules in play are the same");
    browser.click("#scenario", "");
    browser.find("dialog pre", "given option Luck = 2.");
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run installs them and runs it"]
fn a_hint_says_what_it_expects_and_makes_its_move() {
    let folder = tempfile::tempdir().unwrap();
    let table = Table::open(folder.path(), &["oh-hell", "--seed", "3"]);
    let browser = Browser::open(&table.url);
    browser.click("#hint:enabled", "Hint");
    browser.find("dialog li", "of the time");
    browser.click("dialog li button", "Bid 1");
    browser.find("#log", "P1 bids 1");
}
