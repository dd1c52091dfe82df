//! The editor pane.

use serde_json::json;

use super::{Browser, export};
use crate::support::game_folder;
use crate::table::GAME;

impl Browser {
    /// Selects `from` in the editor, and types over it.
    fn edit(&self, from: &str, to: &str) {
        let select = "const area = document.getElementById('text'), at = area.value.indexOf(arguments[0]);
            area.focus();
            area.setSelectionRange(at, at + arguments[0].length)";
        self.post("/execute/sync", json!({ "script": select, "args": [from] }));
        to.chars().for_each(|letter| self.press(&letter.to_string()));
    }
}

#[test]
#[ignore = "needs the engine, chromium and chromedriver; .ci/run installs them and runs it"]
fn the_table_follows_the_edits_and_errors_have_their_lines() {
    let folder = game_folder(GAME);
    let browser = Browser::open(&export(folder.path(), &[".", "--editor"]));
    browser.find("#problems", "No errors");
    browser.play_scout();
    let offers_rulebook = || {
        browser
            .script("const link = document.getElementById('rulebook'); return link.checkVisibility() && link.protocol")
            == "blob:"
    };
    assert!(offers_rulebook());

    // U and H are keys of the table too.
    browser.edit("Weight > 2", "Weuht > 2");
    browser.find("#problems .error", "has no `Weuht`");
    browser.find(".gutter .error", "18");
    browser.reload();
    browser.find("#prompt", "Pick a card to throw away");
    browser.click("#problems button", "game.law:18");
    assert!(browser.script("return getSelection().toString()").as_str().unwrap().starts_with("rule \"Too heavy\""));

    browser.edit("Weuht > 2", "Weight > 0");
    browser.find("#trouble", "can no longer be played");
    browser.edit("Weight > 0", "Weight > 5");
    browser.find("#notice", "The rules are reloaded");
    assert!(!offers_rulebook());
    browser.click("#undo", "");
    browser.find(".hand .card.playable", "Ox");
    assert_eq!(browser.download("#download", "", "game.law"), GAME.replace("Weight > 2", "Weight > 5"));

    browser.edit("std.hands", "\"no.law\"");
    browser.find("#problems .error", "it is none of this game's files");
    browser.click("#reset", "");
    browser.find(".hand .card.refused", "Ox");
    assert!(offers_rulebook());
    browser.click("#earlier", "");
    assert!(browser.download("dialog li button", "Download", "game.law").contains("Weight > 5"));
}
