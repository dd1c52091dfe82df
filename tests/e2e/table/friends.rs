//! A shared table: what each link gives, what it is sent, and what it is refused.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{PASSING, Page, Table, hand};
use crate::support::*;

fn passing() -> (TempDir, Table, [Page; 3]) {
    let folder = game_folder(PASSING);
    let table = Table::share(folder.path(), 3, &[".", "--seed", "1"]);
    let pages = ["P1", "P2", "P3"].map(|seat| table.page(seat));
    (folder, table, pages)
}

fn pass_cards(pages: &mut [Page; 3]) {
    pages.iter_mut().for_each(|page| drop([page.play_nth(0), page.play_nth(0)]));
}

fn picked(table: &Value, seat: usize) -> Vec<&Value> {
    table["scene"]["seats"][seat]["zones"][0]["cards"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|card| card["picked"] == true)
        .collect()
}

#[test]
fn each_link_is_its_own_128_bits_and_gives_only_its_own() {
    let (_folder, mut table, mut pages) = passing();
    let mut secrets =
        ["P1", "P2", "P3", "watch", "host"].map(|name| table.link(name).split('/').nth(3).unwrap().to_owned()).to_vec();
    secrets.sort();
    secrets.dedup();
    assert!(secrets.len() == 5 && secrets.iter().all(|own| own.len() == 32 && u128::from_str_radix(own, 16).is_ok()));

    let mut watcher = table.page("watch");
    for shown in [&watcher.shown, &table.shown] {
        assert!((0..3).all(|seat| hand(shown, seat).is_empty()) && shown["scene"]["moves"] == json!([]));
    }
    assert_eq!([0, 1, 2].map(|seat| hand(&pages[1].shown, seat).len()), [0, 4, 0]);
    let before = table.look();
    for command in [
        json!({ "cmd": "designer", "on": true }),
        json!({ "cmd": "scenario", "warned": true }),
        json!({ "cmd": "new" }),
        json!({ "cmd": "save" }),
        json!({ "cmd": "source", "file": "game.law" }),
        json!({ "cmd": "relink", "link": "P2" }),
        json!({ "cmd": "bot", "seat": "P2", "on": true }),
        json!({ "cmd": "name", "seat": "P2", "name": "Fool" }),
        json!({ "cmd": "open_note", "note": 0 }),
        json!({ "cmd": "pace", "waits": false }),
        json!({ "cmd": "sit", "version": 1 }),
        json!({ "cmd": "rewind", "version": 1 }),
    ] {
        assert_eq!(
            [&pages[0], &watcher].map(|page| page.send("command", &command.to_string()).0),
            [403; 2],
            "{command}"
        );
    }
    assert_eq!(pages[0].send("load", "{}").0, 403);
    for command in [
        json!({ "cmd": "undo" }),
        json!({ "cmd": "hint" }),
        json!({ "cmd": "past", "about": "Ant" }),
        json!({ "cmd": "play", "move": "ant" }),
    ] {
        assert_eq!(watcher.act(command)["error"], "this link is for watching");
    }
    let sent = pages[0].look().to_string() + &watcher.look().to_string();
    assert!(secrets.iter().all(|secret| !sent.contains(secret)) && !sent.contains("seed"));
    assert_eq!(table.look(), before);
}

#[test]
fn a_watcher_sees_no_card_that_any_player_cannot() {
    let folder = tempfile::tempdir().unwrap();
    let table = Table::share(folder.path(), 2, &["hanabi"]);
    assert_eq!([0, 1].map(|seat| hand(&table.page("P1").shown, seat).len()), [0, 5]);
    assert_eq!(table.page("watch").shown["scene"]["faces"], json!({}));
}

#[test]
fn bad_requests_are_refused_and_nobody_else_hears_of_them() {
    let (_folder, table, mut pages) = passing();
    pass_cards(&mut pages);
    let mut line = pages[2].listen();
    line.next();
    let (own, other) = (hand(&pages[0].look(), 0), hand(&pages[1].look(), 1));
    let play = |page: &Page, version: &Value, text: String| {
        page.send("command", &json!({ "cmd": "play", "version": version, "move": text }).to_string()).0
    };
    let [first, second] = [0, 1].map(|seat| pages[seat].shown["version"].clone());

    for wrong in [format!("http://{}/", table.host()), format!("http://{}/{}/", table.host(), "0".repeat(32))] {
        let page = Page { url: wrong, shown: Value::Null };
        assert_eq!([page.get("").0, page.get("socket").0, page.send("command", r#"{"cmd":"look"}"#).0], [403; 3]);
    }
    assert_eq!(play(&pages[1], &second, format!("Discard(P2, \"{}\")", other[0])), 403);
    assert_eq!(play(&pages[1], &second, format!("Discard(P1, \"{}\")", own[0])), 403);
    assert_eq!(play(&pages[0], &first, format!("Discard(P2, \"{}\")", other[0])), 400);
    assert_eq!(play(&pages[0], &json!(1), format!("discard {}", own[0])), 409);
    assert_eq!(pages[1].send("command", &" ".repeat(70_000)).0, 413);
    let flood: Vec<u16> = std::thread::scope(|scope| {
        let flood = || (0..150).map(|_| pages[1].send("command", "{").0).collect::<Vec<_>>();
        [(); 8].map(|()| scope.spawn(flood)).into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(flood.contains(&429) && flood.iter().all(|status| [400, 429].contains(status)));

    assert_eq!([(); 2].map(|()| play(&pages[0], &first, format!("discard {}", own[0]))), [200, 409]);
    assert_eq!(line.next().unwrap()["story"]["steps"][0]["lines"][0], format!("P1 discards {}.", own[0]));
}

#[test]
fn names_are_checked_and_cannot_flood_the_others() {
    let (_folder, _table, mut pages) = passing();
    let named = pages[0].ask(json!({ "cmd": "name", "name": " <b>Zoe\u{308}\u{202e}\n</b> " }));
    assert_eq!(named["company"][0]["name"], "<b>Zoë </b>");
    for name in ["<B>ZOË </B>", "p3", &"x".repeat(25)] {
        assert!(pages[1].ask(json!({ "cmd": "name", "name": name }))["error"].is_string(), "{name}");
    }
    assert!(
        (0..100).any(|number| pages[2]
            .send("command", &json!({ "cmd": "name", "name": format!("n{number}") }).to_string())
            .0
            == 429)
    );
}

#[test]
fn secret_picks_are_made_at_once_in_any_order_and_can_be_put_back() {
    let (_folder, _table, mut pages) = passing();
    let held = [0, 1, 2].map(|seat| hand(&pages[seat].shown, seat));
    assert!(pages.iter().all(|page| page.shown["scene"]["moves"].as_array().unwrap().len() == 4));
    let pick = |page: &mut Page, card: &str| assert!(page.play(&format!("pick {card}"))["error"].is_null());
    // No page looks again, so no click here is stale through another's.
    pick(&mut pages[2], &held[2][0]);
    pick(&mut pages[0], &held[0][0]);
    pick(&mut pages[1], &held[1][3]);
    pick(&mut pages[0], &held[0][1]);
    assert_eq!(pages[1].shown["version"].clone(), pages[1].look()["version"]);
    pick(&mut pages[2], &held[2][2]);
    let waiting = pages[0].look();
    assert_eq!((picked(&waiting, 0).len(), &waiting["scene"]["moves"]), (2, &json!([])));
    let first = picked(&waiting, 0).into_iter().find(|card| card["name"] == held[0][0]).unwrap();
    pages[0].act(json!({ "cmd": "put_back", "pointed": first["token"] }));
    assert_eq!(pages[0].shown["scene"]["picking"], json!({ "picked": 1, "fewest": 2, "most": 2 }));
    pages[1].look();
    pick(&mut pages[1], &held[1][2]);
    pick(&mut pages[0], &held[0][3]);

    let mut expected = [&held[1][0], &held[1][1], &held[0][1], &held[0][3]].map(String::clone);
    let mut found = hand(&pages[1].look(), 1);
    expected.sort();
    found.sort();
    assert_eq!(found, expected);
    assert!(hand(&pages[0].look(), 0).contains(&held[2][2]));
}

#[test]
fn a_hint_is_of_the_askers_own_moves() {
    let (_folder, _table, mut pages) = passing();
    let (held, hints) = (hand(&pages[2].shown, 2), pages[2].act(json!({ "cmd": "hint" }))["hints"].take());
    let is_held = |hint: &Value| held.iter().any(|card| hint["words"] == format!("pick {card}"));
    assert!(hints.as_array().is_some_and(|hints| hints.len() == 3 && hints.iter().all(is_held)), "{hints}");
    pages[2].play_nth(0);
    pages[2].play_nth(0);
    assert!(pages[2].act(json!({ "cmd": "hint" }))["error"].is_string());
}

#[test]
fn a_seat_whose_answers_turn_on_anothers_waits_its_turn() {
    let rules = PASSING.replace("    for Player in", "    let Last = Ant.\n    for Player in").replace(
        "        Player picks 2 Cards in Player.Hand.\n        move Cards to Player.Next.Hand.",
        "        Player picks Wish of type Animal where Wish is not Last.\n        Last = Wish.",
    );
    let folder = game_folder(rules.replace("at once, in secret", "in secret"));
    let table = Table::share(folder.path(), 3, &["."]);
    assert_eq!(table.page("P2").shown["scene"]["moves"], json!([]));
    table.page("P1").play("pick yak");
    assert!(!table.page("P2").shown["scene"]["moves"].to_string().contains("Yak"));
}

/// P1's cards are the same in both. P2 and P3 have each other's, and pick differently, but pass P1 the same.
#[test]
fn twin_games_send_a_seat_and_a_watcher_the_same() {
    let folder = game_folder(PASSING);
    let game = cardlaw::Game::load(folder.path().to_str().unwrap()).unwrap();
    let sent = |seed: u64, [second, third]: [[&str; 4]; 2], [a, b]: [usize; 2]| {
        let (own, folder) = (["Ant", "Bee", "Cat", "Dog"], tempfile::tempdir().unwrap());
        let deck: Vec<&str> = (0..4).flat_map(|at| [own[at], second[at], third[at]]).collect();
        game.start_with_deck(3, seed, &deck).unwrap().save_file(folder.path().join("a.json")).unwrap();
        let table = Table::share(folder.path(), 3, &["--load", "a.json"]);
        let mut lines = ["P1", "watch"].map(|name| {
            let mut line = table.page(name).listen();
            let first = line.next().unwrap();
            (line, first)
        });
        let mut pages = ["P1", "P2", "P3"].map(|seat| table.page(seat));
        let picks = [(2, "Koi"), (1, second[a]), (0, "Ant"), (0, "Bee"), (2, "Yak"), (1, second[b])];
        for (seat, text) in picks
            .map(|(seat, card)| (seat, format!("pick {card}")))
            .into_iter()
            .chain([(0, "discard koi".into()), (1, "discard ant".into())])
        {
            pages[seat].look();
            assert!(pages[seat].play(&text)["error"].is_null(), "{text}");
        }
        let is_last = |table: &Value| table["scene"]["log"].to_string().contains("P2 discards");
        lines.each_mut().map(|(line, first)| (first.clone(), line.until(is_last)))
    };
    let first = sent(1, [["Eel", "Fox", "Gnu", "Hen"], ["Imp", "Jay", "Koi", "Yak"]], [0, 1]);
    let second = sent(2, [["Jay", "Imp", "Hen", "Eel"], ["Yak", "Koi", "Fox", "Gnu"]], [3, 0]);
    assert!(first[0].1.len() > 4 && first[0].1.iter().any(|message| message["story"].is_object()));
    assert_eq!(first, second);
}

#[test]
fn an_undo_needs_the_others_consent_or_the_hosts() {
    let (_folder, mut table, mut pages) = passing();
    pass_cards(&mut pages);
    let ask = |pages: &mut [Page; 3]| {
        if hand(&pages[0].look(), 0).len() == 4 {
            pages[0].play_nth(0);
        }
        let asked = pages[0].act(json!({ "cmd": "undo" }));
        assert_eq!((hand(&asked, 0).len(), &asked["undoRequest"]["waitsFor"]), (3, &json!(["P2", "P3"])));
        asked["undoRequest"]["number"].clone()
    };
    let answer = |page: &mut Page, request: &Value, agrees: bool| {
        page.ask(json!({ "cmd": "consent", "request": request, "agrees": agrees }))
    };

    let refused = ask(&mut pages);
    assert!(answer(&mut pages[0], &refused, true)["error"].is_string());
    answer(&mut pages[1], &refused, true);
    answer(&mut pages[2], &refused, false);
    assert_eq!(pages[0].look()["notice"], "P3 would rather play on.");

    let allowed = ask(&mut pages);
    assert!(answer(&mut pages[1], &refused, true)["error"].is_string());
    answer(&mut pages[1], &allowed, true);
    assert_eq!(hand(&pages[0].look(), 0).len(), 3);
    answer(&mut pages[2], &allowed, true);
    assert_eq!(hand(&pages[0].look(), 0).len(), 4);

    let by_host = ask(&mut pages);
    answer(&mut table, &by_host, true);
    assert_eq!(hand(&pages[0].look(), 0).len(), 4);
}

#[test]
fn a_begun_move_is_cancelled_unless_it_has_shown_something() {
    let peeking = super::GAME
        .replace("        Owner picks Chosen", "        Owner looks at P2.Hand.\n        Owner picks Chosen");
    let guessing = super::GAME.replace(
        "        Owner picks Chosen",
        "        Owner.Score = P2.Hand.Sum(Card.Weight).\n        Owner picks Chosen",
    );
    for (rules, can_cancel) in [(super::GAME, true), (&peeking, false), (&guessing, false)] {
        let folder = game_folder(rules);
        let table = Table::share(folder.path(), 2, &["."]);
        let mut page = table.page("P1");
        assert_eq!(page.play("play scout to gate")["scene"]["canCancel"], can_cancel);
        page.act(json!({ "cmd": "cancel" }));
        assert_eq!(hand(&page.look(), 0).contains(&"Scout".to_owned()), can_cancel);
    }
}

#[test]
fn a_replaced_link_is_cut_off_and_a_bot_gives_a_seat_back() {
    let (_folder, mut table, mut pages) = passing();
    let mut line = pages[1].listen();
    line.next();
    let link = table.ask(json!({ "cmd": "relink", "link": "P2" }))["company"][1]["link"].clone();
    assert_eq!((line.next(), pages[1].get("").0), (None, 403));
    pages[1] = Page::at(link.as_str().unwrap());

    table.ask(json!({ "cmd": "bot", "seat": "P2", "on": true }));
    assert_eq!(pages[1].look()["scene"]["moves"], json!([]));
    [0, 0, 2, 2].into_iter().for_each(|seat| drop(pages[seat].play_nth(0)));
    pages[0].wait_until(|table| table["scene"]["moves"][0]["verb"] == "discard");
    table.ask(json!({ "cmd": "bot", "seat": "P2", "on": false }));
    [0, 1].into_iter().for_each(|seat| drop(pages[seat].play_nth(0)));
    assert_eq!(hand(&pages[1].shown, 1).len(), 3);
}

#[test]
fn everyone_comes_back_after_the_host_is_killed() {
    let (folder, table, mut pages) = passing();
    pages[1].ask(json!({ "cmd": "name", "name": "Bea" }));
    [0, 2].into_iter().for_each(|seat| drop(pages[seat].play_nth(1)));
    let (links, before) = (table.links.clone(), pages.each_mut().map(|page| page.look()["scene"].clone()));
    let other = Table::share(folder.path(), 3, &[".", "--seed", "1"]);
    assert_ne!(other.links["seats"], links["seats"]);
    let port = table.host().split_once(':').unwrap().1.to_owned();
    drop(table);

    for arguments in
        [&[".", "--seed", "1"][..], &["--load", "passing-1.save.json", "--port", &port], &[".", "--seed", "1"]]
    {
        let table = Table::share(folder.path(), 3, arguments);
        assert_eq!(table.links, links);
        assert_eq!(pages.each_mut().map(|page| page.look()["scene"].clone()), before);
        assert_eq!(pages[0].shown["company"][1]["name"], "Bea");
    }
    assert_ne!(Table::share(folder.path(), 3, &[".", "--seed", "2", "--port", &port]).links["seats"], links["seats"]);
}

#[test]
fn a_note_keeps_its_position_for_a_later_table() {
    let (folder, table, mut pages) = passing();
    pass_cards(&mut pages);
    let held = hand(&pages[1].look(), 1);
    pages[1].ask(json!({ "cmd": "note", "text": "Too <i>slow</i>" }));
    pages[0].play_nth(0);
    assert!(pages[0].look()["notes"].is_null());
    drop(table);

    let mut table = Table::open(folder.path(), &[".", "--people", "3"]);
    assert_eq!(
        table.shown["notes"],
        json!([{ "by": "P2", "text": "Too <i>slow</i>", "moves": 6, "file": "passing-note-1.save.json" }])
    );
    table.ask(json!({ "cmd": "open_note", "note": 0 }));
    let opened = table.ask(json!({ "cmd": "designer", "on": true }));
    assert_eq!((hand(&opened, 0).len(), hand(&opened, 1)), (4, held));
    assert_eq!(run_in(folder.path(), &["legal", "--load", "passing-note-1.save.json"], "").status, 0);
}

#[test]
fn a_forced_pass_is_sent_as_a_chosen_one_is() {
    let sent = |is_automatic: bool| {
        let folder = tempfile::tempdir().unwrap();
        let rules = fs::read_to_string(root().join("examples/ambush/game.law")).unwrap();
        let poor = format!("after Transition(_, Window) then P2.Tokens = {}.\n", u8::from(!is_automatic));
        fs::write(folder.path().join("game.law"), rules.replace("= Tokens.", "= Tokens, visible to Owner.") + &poor)
            .unwrap();
        let table = Table::share(folder.path(), 2, &["."]);
        let (mut first, mut second) = (table.page("P1"), table.page("P2"));
        let mut line = first.listen();
        line.next();
        first.play("trap");
        if !is_automatic {
            second.look();
            second.play("pass");
        }
        line.until(|table| table["scene"]["log"].to_string().contains("P2 passes"))
    };
    assert_eq!(sent(true), sent(false));
}

#[test]
fn a_public_url_is_in_the_guests_links_and_is_let_in() {
    let folder = game_folder(PASSING);
    let table = Table::share(folder.path(), 2, &[".", "--public-url", "https://cards.example/friday"]);
    let secret = table.link("P2").strip_prefix("https://cards.example/friday/").unwrap();
    let status = |path: &str, host: &str, origin: &str| {
        table.raw(&format!("GET {path}{secret} HTTP/1.1\r\nHost: {host}\r\nOrigin: {origin}"), "").0
    };
    assert_eq!(status("/friday/", "cards.example", "https://cards.example"), 200);
    assert_eq!(status("/", table.host(), "https://cards.example"), 200);
    assert_eq!(status("/", "other.example", "https://cards.example"), 403);
    assert_eq!(status("/", "cards.example", "https://other.example"), 403);
    assert!(table.links["seats"]["P3"].is_null());
}

#[test]
fn a_smaller_game_keeps_the_links_of_those_it_has_no_seat_for() {
    let folder = tempfile::tempdir().unwrap();
    let mut table = Table::share(folder.path(), 3, &["crazy-eights", "--players", "3"]);
    let mut third = table.page("P3");
    table.ask(json!({ "cmd": "new", "players": 2, "people": 3 }));
    assert!(third.look()["you"].is_null() && hand(&third.shown, 0).is_empty());
    table.ask(json!({ "cmd": "new", "players": 4, "people": 3 }));
    assert_eq!((hand(&third.look(), 2).is_empty(), &third.shown["company"][2]["isBot"]), (false, &json!(false)));
    table.ask(json!({ "cmd": "new", "players": 4, "people": 2 }));
    assert_eq!(third.get("").0, 403);
}

#[test]
fn bots_wait_where_a_note_was_left() {
    let (_folder, mut table, mut pages) = passing();
    pages[1].ask(json!({ "cmd": "note", "text": "Here" }));
    table.ask(json!({ "cmd": "bot", "seat": "P1", "on": true }));
    table.wait_until(|table| table["scene"]["deciding"] == "P2");
    table.ask(json!({ "cmd": "open_note", "note": 0 }));
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert_eq!(table.look()["scene"]["deciding"], "P1");
    table.ask(json!({ "cmd": "pace", "waits": true }));
    table.wait_until(|table| table["scene"]["deciding"] == "P2");
}
