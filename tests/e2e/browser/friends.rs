//! A shared table, with a browser for each person.

use serde_json::json;

use super::{Browser, ENTER};
use crate::support::game_folder;
use crate::table::{PASSING, Table};

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run installs them and runs it"]
fn friends_name_themselves_pick_at_once_agree_to_an_undo_and_outlast_a_restart() {
    let folder = game_folder(PASSING);
    let table = Table::share(folder.path(), 3, &["."]);
    let [host, first, second, watcher] = ["host", "P1", "P2", "watch"].map(|name| Browser::open(table.link(name)));
    host.click("[data-person=P3] button", "Give to a bot");
    first.type_in("#company input", &format!("<i>Ann</i>{ENTER}"));
    watcher.find(".seat-name", "<i>Ann</i>");
    assert_eq!((watcher.count("#board i"), watcher.count(".card:not(.back)")), (0, 0));
    assert_eq!(
        first.script("return [...document.querySelectorAll('.host')].some((own) => own.checkVisibility())"),
        false
    );

    for browser in [&second, &first] {
        browser.click(".card.playable", "");
        browser.find(".tally", "1 of 2 picked");
    }
    second.post("/refresh", json!({}));
    second.find(".card.picked", "");
    [&second, &first].into_iter().for_each(|browser| browser.click(".card.playable", ""));
    first.find("#prompt", "to discard it");
    first.click(".card.playable", "");
    watcher.find("#log", "<i>Ann</i> discards");

    first.click("#undo", "");
    second.find(".undo-request", "<i>Ann</i> asks to take back");
    second.click(".undo-request button", "Allow");
    watcher.find("[data-zone=Discard].empty", "");
    second.click("#note", "");
    second.type_in("dialog textarea", "<script>dull</script>");
    second.click("dialog button", "Leave the note");
    host.click("summary", "Notes");
    host.find(".notes", "<script>dull</script>");

    drop(table);
    first.find("#line", "is down");
    let _table = Table::share(folder.path(), 3, &["."]);
    first.find("main:has(#line:empty) .own .seat-name", "<i>Ann</i>");
    first.click(".card.playable", "");
    second.find("#prompt", "to discard it");

    host.click("[data-person=P2] button", "New link");
    second.find("#line", "This link no longer works");
    second.visit(host.script("return document.querySelector('[data-person=P2] .link').textContent").as_str().unwrap());
    second.find(".card.playable", "");
}

#[test]
#[ignore = "needs chromium and chromedriver; .ci/run installs them and runs it"]
fn a_forced_pass_is_made_and_a_player_can_pass_to_the_next_turn() {
    let folder = tempfile::tempdir().unwrap();
    let table = Table::share(folder.path(), 2, &["duel", "--seed", "5"]);
    let [first, second] = ["P1", "P2"].map(|name| Browser::open(table.link(name)));
    [&first, &second].into_iter().for_each(|browser| browser.click("#prompt button", "Decline"));
    // Nobody can do anything in the upkeep.
    first.find("#status", "Main");
    second.find("#log", "P2 passes");
    first.click("#prompt button", "Pass to the next turn");
    first.find("#status", "P2's turn");
    second.find(".hand .card.playable", "");
}
