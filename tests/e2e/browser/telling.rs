//! How the page tells a game, and what its clicks do.

use serde_json::json;
use tempfile::TempDir;

use super::{Browser, ESCAPE, TAB};
use crate::support::{examples, game_folder, root};
use crate::table::{GAME, SUPPLY, Table};

fn open(rules: &str, arguments: &[&str]) -> (TempDir, Table, Browser) {
    let folder = game_folder(rules);
    let table = Table::open(folder.path(), &[&["."], arguments].concat());
    let browser = Browser::open(&table.url);
    (folder, table, browser)
}

/// An example, from the end of a scenario with these lines.
fn open_at(example: &str, lines: &str, people: &str) -> (TempDir, Table, Browser) {
    let lines: String = lines.lines().map(|line| format!("    {}\n", line.trim())).collect();
    let rules = format!("import \"{}/examples/{example}/game.law\".\nscenario \"Here\":\n{lines}", root().display());
    open(&rules, &["--scenario", "Here", "--people", people])
}

const LAST_TRICK: &str = r#"given state TrickPlay.
    given "AH" in P1.Hand.
    given "2H" in P2.Hand.
    given "3H" in P3.Hand.
    given "4H" in P4.Hand.
    given "2C" in P2.Won.
    given ActivePlayer = P2.
    do Play(P2, "2H").
    do Play(P3, "3H").
    do Play(P4, "4H")."#;

/// Notes the most cards that the trick has had, and whether any has travelled.
const WATCH: &str = "window.most = 0; window.flew = false;
    new MutationObserver(() => {
        most = Math.max(most, document.querySelectorAll('.trick .card').length);
        flew ||= document.querySelector('.flight') !== null;
    }).observe(document.body, { childList: true, subtree: true })";

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run installs them and runs it"]
fn the_last_trick_is_shown_whole_and_the_deal_ends_with_its_scores() {
    for motion in ["no-preference", "reduce"] {
        let (_folder, _table, browser) = open_at("hearts", LAST_TRICK, "1");
        browser.devtools(
            "Emulation.setEmulatedMedia",
            json!({ "features": [{ "name": "prefers-reduced-motion", "value": motion }] }),
        );
        browser.script(WATCH);
        browser.double_click(".card.playable", "A");
        browser.find("#pause", "P1 scores 4 points");
        assert_eq!(browser.script("return [most, flew]"), json!([4, motion != "reduce"]));
        assert_eq!(browser.count(".hand .card"), 0);
        browser.double_click("#pause button", "Go on");
        browser.find(".tally", "0 of 3 picked");
    }
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run installs them and runs it"]
fn a_click_skips_ahead_and_the_end_shows_the_hands() {
    let rules = GAME.to_owned()
        + "after Play(_, \"Hen\", _) then
    for Round from 1 to 11: { move \"Ox\" to State.General.Discard. tell Players \"{Round}\". move \"Ox\" to P1.Hand. }
    P1.HasWon = true.\n";
    let (_folder, _table, browser) = open(&rules, &[]);
    browser.click(".card.playable", "Hen");
    browser.click("[data-zone='P1 Field Yard'] .target.playable", "");
    browser.find("#prompt", "Click to skip");
    browser.script(
        "window.said = ''; const recent = document.querySelector('#recent');
        new MutationObserver(() => { said += ' ' + recent.textContent; }).observe(recent, { childList: true })",
    );
    browser.click(".others", "");
    browser.find("#prompt", "P1 wins");
    assert_eq!(browser.script("return / 10 /.test(said)"), false);
    browser.find(".other .hand .card", "Secret");
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run installs them and runs it"]
fn a_double_click_makes_one_move_and_like_cards_are_a_pile() {
    let (_folder, _table, browser) = open(SUPPLY, &[]);
    browser.find("#prompt", "Click a lit card to buy it");
    assert_eq!(browser.count("[data-zone=Supply] .card"), 2);
    browser.double_click(".card.playable", "Forge");
    browser.click(".card.playable", "Penny");
    browser.find("[data-zone=Supply] .count", "×199");
    browser.find("[data-zone=Supply] .count", "×9");
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run installs them and runs it"]
fn a_pile_is_drawn_from_and_a_click_that_could_mean_two_things_asks() {
    let lines = r#"given state Drawing.
        given "7C", "8C", "9C", "KD" in P1.Hand.
        given "2S", "3S", "4S" in Draw."#;
    let (_folder, _table, browser) = open_at("rummy", lines, "1");
    browser.find("#prompt", "a lit pile to draw");
    browser.click("[data-zone=Draw] .target.playable", "");
    browser.find("#prompt", "to choose it, and then discard");
    browser.click(".hand .card[data-name=KD]", "");
    browser.find("#prompt button", "Discard KD");
    browser.click("#prompt button", "Cancel");

    browser.click("#prompt button", "Meld");
    browser.click(".card.playable[data-name='8C']", "");
    browser.click(".card.playable[data-name='9C']", "");
    browser.find(".tally", "2 picked");
    browser.click(".card.picked[data-name='8C']", "");
    browser.find(".tally", "1 picked");
    browser.find(".card.picked[data-name='9C']", "");
    browser.press(ESCAPE);
    browser.click("#prompt button", "Meld");
    ["9C", "7C", "8C"].into_iter().for_each(|card| browser.click(&format!(".card.playable[data-name='{card}']"), ""));
    browser.wait_for(
        "[...document.querySelectorAll('.run .card')].map((card) => card.dataset.name).join() === '7C,8C,9C'",
    );
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run installs them and runs it"]
fn a_refusal_covers_nothing_lit_follows_tab_and_waits_to_be_asked() {
    let lines = r#"given state TrickPlay.
        given "2D", "5C", "9C", "KS", "3H", "4H" in P1.Hand.
        given "2S", "3S" in P2.Hand.
        given "4S", "5S" in P3.Hand.
        given "3C", "6S" in P4.Hand.
        given "2C" in P2.Won.
        given ActivePlayer = P4.
        do Play(P4, "3C")."#;
    let (_folder, _table, browser) = open_at("hearts", lines, "1");
    for (width, height) in [(390, 844), (1280, 800)] {
        browser.resize(width, height);
        browser.script("document.querySelector('.hand [data-name=\"9C\"]').focus()");
        for card in ["2D", "KS", "3H", "4H"] {
            browser.press(TAB);
            browser.find("#why .refusal", card);
            browser.wait_for(
                "[...document.querySelectorAll('.playable')].every((lit) => {
                    const [a, b] = [lit, document.querySelector('#why')].map((own) => own.getBoundingClientRect());
                    return a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top;
                })",
            );
        }
    }
    browser.click(".card.playable[data-name='9C']", "");
    browser.script(
        "window.popped = false; const why = document.querySelector('#why');
        new MutationObserver(() => { popped ||= !why.hidden; }).observe(why, { attributes: true })",
    );
    browser.find("#log", "takes the trick");
    browser.find(".hand .card.refused", "");
    browser.click("#title", "");
    assert_eq!(browser.script("return popped"), false);
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run installs them and runs it"]
fn a_number_is_a_field_and_a_slider() {
    let (_folder, _table, browser) = open_at("holdem", "given seed 1.\ndo Call(P3).", "1");
    browser.find(".number-move [type=range]", "");
    assert!(browser.count("#prompt button") < 6);
    browser.type_in(".number-move [type=number]", "21");
    browser.find(".number-move .refusal", "20");
    browser.type_in(".number-move [type=number]", "13");
    browser.click(".number-move .playable", "13");
    browser.find("#log", "13");
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run installs them and runs it"]
fn rows_have_gaps_columns_stand_and_what_is_aimed_is_joined() {
    let rules = r#"define game "Lines" for 2 players.
import std.hands.
import std.row.
define zone Tower.
define layout Tower as a column.
define phases Start, Main until false, End.
define property Card.Foe (Item) = empty.
define operation Enlist(Originator (Player), Card (Item)): Originator lines up Card.
define operation Charge(Originator (Player), Card (Item), Foe (Item)): Card.Foe = Foe.
Enlist(_, Card is in Originator.Hand) is allowed.
Charge(_, Card is in Originator.Row, Foe is in Originator.Next.Row) is allowed.
after Transition(_, Main) then
    move ["Ant", "Bee"] to P1.Row.
    move "Cat" to P1.Hand.
    move "Dog" to P2.Row.
    move ["Eel", "Fox"] to Tower.
define tag Animal { Ant, Bee, Cat, Dog, Eel, Fox }
Card for each Animal: { Name: "{Animal}" }
Card:
    Name: Dog
    Description: "A long text that would fill the whole of this card, and leave no room for anything else on it."
"#;
    let numbers = ["Aa", "Bb", "Cc", "Dd", "Ee", "Ff"];
    let values = numbers.map(|name| format!("    {name}: 12\n")).concat();
    let (_folder, _table, browser) = open(
        &(rules.to_owned()
            + &values
            + &numbers.map(|name| format!("define property Card.{name} (Number) = 0.\n")).concat()),
        &[],
    );
    browser.click(".hand .card.playable", "Cat");
    browser.click(".gap[aria-label$='gap 2']", "");
    browser.wait_for(
        "[...document.querySelectorAll('.own .row .card')].map((card) => card.dataset.name).join() === 'Ant,Cat,Bee'",
    );
    browser.click(".card.playable", "Cat");
    browser.click(".card.playable", "Dog");
    browser.find("#joins .join", "Foe");
    browser.wait_for(
        "(([under, top]) => under.left === top.left && under.top < top.top)(
            ['Fox', 'Eel'].map((name) => document.querySelector(`.column [data-name=${name}]`).getBoundingClientRect()))",
    );
    browser.resize(390, 844);
    browser.wait_for(
        "((card) => card.querySelectorAll('.number').length === 6 && [...card.querySelectorAll('.number')].every((number) =>
            number.getBoundingClientRect().bottom <= card.getBoundingClientRect().bottom))(document.querySelector('[data-name=Dog]'))",
    );
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run installs them and runs it"]
fn every_example_fits_one_screen_at_both_sizes() {
    let (folder, browser) = (tempfile::tempdir().unwrap(), Browser::open("about:blank"));
    for example in examples() {
        let players = cardlaw::Game::load(&example).unwrap().players();
        let players = 4.clamp(*players.start(), *players.end()).to_string();
        let table = Table::open(folder.path(), &[&example, "--players", &players, "--people", &players, "--seed", "1"]);
        browser.visit(&table.url);
        if players != "1" {
            browser.click(".cover button", "I am");
        }
        browser.find(".playable", "");
        for (width, height) in [(390, 844), (1280, 800)] {
            browser.resize(width, height);
            browser.wait_for(&format!(
                "document.documentElement.scrollHeight === {height} &&
                [...document.querySelectorAll('.own .card, .middle .card, #prompt')].map((own) => own.getBoundingClientRect())
                    .every((box) => box.top >= 0 && box.left >= 0 && box.bottom < {height} + 1 && box.right < {width} + 1) &&
                !document.querySelector('.cramped')"
            ));
        }
    }
}
