//! What an exported page keeps in the browser, and its saves.

use std::fs;

use serde_json::json;

use super::{Browser, export};
use crate::browser::ELEMENT;
use crate::support::game_folder;
use crate::table::GAME;

#[test]
#[ignore = "needs the engine, chromium and chromedriver; .ci/run installs them and runs it"]
fn a_game_outlasts_a_reload_another_game_and_a_changed_export() {
    let (folder, other) = (game_folder(GAME), game_folder(GAME));
    let page = export(folder.path(), &["."]);
    let browser = Browser::open(&page);
    browser.play_scout();
    browser.visit(&export(other.path(), &["."]));
    browser.find(".hand .card.playable", "Scout");
    // A tab that is opened later has only what all tabs share.
    browser.script("sessionStorage.clear()");
    browser.visit(&page);
    browser.find("#prompt", "Pick a card to throw away");

    fs::write(folder.path().join("game.law"), GAME.replace("Scout", "Guide")).unwrap();
    export(folder.path(), &["."]);
    browser.reload();
    browser.find("#notice", "This page has changed");
    browser.find(".hand .card.playable", "Guide");
    browser.click("#earlier", "");
    browser.click("dialog li button", "Open");
    browser.find("#prompt", "Pick a card to throw away");
    browser.reload();
    browser.find("[data-zone='P1 Field Gate'] .card", "Scout");

    browser.click("#new", "");
    browser.click("dialog button", "Start");
    browser.find("#notice", "The earlier game is saved under Earlier");
    browser.find(".hand .card.playable", "Guide");
}

#[test]
#[ignore = "needs the engine, chromium and chromedriver; .ci/run installs them and runs it"]
fn a_browser_that_keeps_nothing_says_so_and_still_saves_and_loads() {
    let folder = game_folder(GAME);
    let page = export(folder.path(), &["."]);
    let refusals = [
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }",
        "for (const name of ['localStorage', 'sessionStorage']) Object.defineProperty(window, name, { get() { throw 0 } })",
    ];
    let (browser, file) = (Browser::open("about:blank"), folder.path().join("own.json"));
    for source in refusals {
        browser.devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source }));
        browser.visit(&page);
        browser.find("#unkept", "a reload would lose it");
        browser.play_scout();
    }
    let save = browser.download("#save", "", "sockets.save.json");
    browser.reload();
    browser.find(".hand .card.playable", "Scout");
    let input = browser.script("return document.getElementById('file')");
    for (text, selector, shown) in
        [("{", "#notice", "this save is damaged"), (&save, "#prompt", "Pick a card to throw away")]
    {
        fs::write(&file, text).unwrap();
        browser.post(&format!("/element/{}/value", input[ELEMENT].as_str().unwrap()), json!({ "text": file }));
        browser.find(selector, shown);
    }
}
