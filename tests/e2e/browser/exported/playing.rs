//! Playing an exported page, from the disk.

use std::fs;

use serde_json::{Value, json};

use super::{Browser, export, try_export};
use crate::browser::ESCAPE;
use crate::browser::one_screen::follow_a_refusal_to_its_rule;
use crate::support::{game_folder, run_in};
use crate::table::GAME;

/// Makes the first move that is lit, and skips all that is told.
const AUTOPLAY: &str =
    "[...document.querySelectorAll('aside label')].find((own) => own.innerHTML.includes('Bots wait')).click();
    setInterval(() => {
        const next = document.querySelector('#pause button, .card.playable, #prompt .waiting');
        if (!document.querySelector('.ending')) next?.click();
    }, 10)";

#[test]
#[ignore = "needs the engine, chromium and chromedriver; .ci/run installs them and runs it"]
fn a_whole_game_of_hearts_is_the_one_that_the_command_plays() {
    let folder = tempfile::tempdir().unwrap();
    let browser = Browser::open(&export(folder.path(), &["hearts", "--seed", "3"]));
    browser.find(".tally", "0 of 3 picked");
    browser.script(AUTOPLAY);
    // It has as long as it needs, while it keeps going.
    while browser.count(".ending") == 0 {
        let log = browser.script("return document.getElementById('log').textContent");
        browser.wait_for(&format!(
            "document.querySelector('.ending') || document.getElementById('log').textContent !== {log}"
        ));
        std::thread::sleep(std::time::Duration::from_millis(500));
    }
    let save = browser.download("#save", "", "hearts.save.json");
    let played = cardlaw::Position::load(&save).unwrap();
    assert_eq!(played.status(), cardlaw::Status::Finished);

    // The command is given the person's moves, and saves before the last of them.
    let mut typed: Vec<&str> = played.history().filter(|(seat, _)| *seat == Some(0)).map(|(_, text)| text).collect();
    typed.insert(typed.len() - 1, "save own.json");
    let ran = run_in(folder.path(), &["play", "hearts", "--seed", "3"], &typed.join("\n"));
    let own = cardlaw::Position::load_file(folder.path().join("own.json")).unwrap();
    assert!(own.moves_made() + 4 >= played.moves_made(), "{}", ran.out);
    assert!(own.history().eq(played.history().take(own.moves_made())));
    let headline = browser.script("return document.querySelector('.ending h2').textContent");
    assert!(ran.out.contains(headline.as_str().unwrap()), "{headline}");

    browser.reload();
    browser.find(".ending", headline.as_str().unwrap());
}

#[test]
#[ignore = "needs the engine, chromium and chromedriver; .ci/run installs them and runs it"]
fn a_refusal_a_hint_an_undo_and_a_shared_screen() {
    let folder = game_folder(GAME);
    let browser = Browser::open(&export(folder.path(), &[".", "--people", "2"]));
    browser.find(".cover", "Pass the screen to P1");
    browser.click(".cover button", "I am P1");
    follow_a_refusal_to_its_rule(&browser);
    browser.click("#hint", "");
    browser.find("dialog li button", "Play");
    browser.press(ESCAPE);

    browser.play_scout();
    browser.click("#undo", "");
    browser.click(".hand .card.playable", "Hen");
    browser.click("[data-zone='P1 Field Yard'] .target.playable", "");
    browser.find("#prompt button", "Hide my cards");
    browser.reload();
    browser.find(".cover", "Pass the screen to P2");
    assert_eq!(browser.count(".card"), 0);
    browser.click(".cover button", "I am P2");
    browser.find(".hand .card", "Secret");
    assert_eq!(browser.script("return document.getElementById('note').checkVisibility()"), false);
}

/// Keeps the bots' worker from its first turn until `release` is called, as if it thought for so long.
const HOLD_FIRST_TURN: &str = "const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (task) {
        if (task.turn && !window.release) window.release = () => post.call(this, task);
        else post.call(this, task);
    }";

#[test]
#[ignore = "needs the engine, chromium and chromedriver; .ci/run installs them and runs it"]
fn the_page_answers_while_a_bot_thinks() {
    let folder = tempfile::tempdir().unwrap();
    let browser = Browser::open(&export(folder.path(), &["oh-hell", "--seed", "3"]));
    browser.script(HOLD_FIRST_TURN);
    browser.click("#hint:enabled", "Hint");
    browser.click("dialog li button", "Bid");
    browser.wait_for("window.release && document.querySelector('#prompt').textContent.includes('P2')");
    browser.click("#log li", "P1 bids");
    browser.find("dialog", "P1 bids");
    browser.press(ESCAPE);
    browser.click("#undo", "");
    browser.wait_for("!document.getElementById('log').textContent.includes('P1 bids')");
    // The late decision is dropped, and the bots think again.
    browser.script("release()");
    browser.click("#hint:enabled", "Hint");
    browser.click("dialog li button", "Bid 0");
    browser.find("#log", "P3 bids");
}

const HOSTILE: &str = "</script><script>window.hacked=1</script><!--<img src=x onerror='window.hacked=1'>";
/// One pixel.
const GIF: &[u8] = b"GIF89a\x01\0\x01\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";

#[test]
#[ignore = "needs the engine, chromium and chromedriver; .ci/run installs them and runs it"]
fn art_and_a_trained_bot_go_with_the_page_but_no_path_or_markup_does() {
    let top = tempfile::Builder::new().prefix("private-place").tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| {
        let path = top.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path.display().to_string()
    };
    let rules = GAME
        .replace("Sockets", HOSTILE)
        .replace("when false", "when P2.Hand is empty")
        .replace("import std.hands.", "import std.hands.\nimport \"../common/game.law\".")
        .replace("Name: Hen", &format!("Name: Hen\n    Image: art/hen.svg\n    Description: \"{HOSTILE}\""))
        .replace("Name: Ox", "Name: Ox\n    Image: art/ox.gif")
        .replace("Name: Secret", "Name: Secret\n    Image: lost.png");
    let game = write("mine/game.law", rules.as_bytes());
    write(
        "mine/art/hen.svg",
        br#"<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"><circle r="9"/></svg>"#,
    );
    write("mine/art/ox.gif", GIF);
    write("common/game.law", b"define option Luck (Number) = 1.");
    let (bundle, bot) = (write("house/rule.law", b"define option Mood (Number) = 1."), write("bots/own.json", b""));
    let folder = tempfile::tempdir().unwrap();
    let trained = run_in(folder.path(), &["train", &game, "--games", "4", "--max-decisions", "20", "--out", &bot], "");
    assert_eq!(trained.status, 0, "{}", trained.err);
    let flags = [&game, "--with", &bundle, "--bots", &bot, "--editor", "--out", "page.html"];
    let ran = try_export(folder.path(), &flags);
    assert!(ran.status == 0 && ran.err.contains("the image of \"Secret\" cannot be shown"), "{}", ran.err);
    let page = folder.path().join("page.html");
    assert!(!fs::read_to_string(&page).unwrap().contains("private-place"));
    drop(top);

    let browser = Browser::open(&format!("file://{}", page.display()));
    browser.find("h1", HOSTILE);
    browser.find(".card .text", HOSTILE);
    browser.wait_for("document.querySelector('.hand [data-name=Hen] img')?.naturalWidth === 40");
    browser.wait_for("document.querySelector('.hand [data-name=Ox] img')?.naturalWidth === 1");
    let files = browser.script("return [...document.getElementById('files').options].map((own) => own.text).sort()");
    assert_eq!(files, json!(["game.law", "other/game.law", "rule.law"]));
    browser.click(".card.playable", "Hen");
    browser.click("[data-zone='P1 Field Yard'] .target.playable", "");
    browser.find("#log", "P2 plays Secret");
    assert_eq!(browser.count("#notice:not([hidden])"), 0);
    assert_eq!(browser.script("return window.hacked"), Value::Null);
}
