//! Cards that do what they say.

use std::collections::BTreeMap;
use std::fs;

use cardlaw::Game;
use cardlaw_solver::RandomBot;

use crate::support::*;

const BATTLER: &str = "define game \"Texts\" for 2 players.\nimport std.battler.\ncards do what they say.\n";

fn read(category: &str, text: &str) -> Ran {
    run(&["read", "battler", "--as", category, "--", text])
}

#[test]
fn every_phrase_is_said_by_a_card_with_a_scenario() {
    let mut is_said: BTreeMap<String, bool> = BTreeMap::new();
    for (game, scenarios) in ["english", "builder", "battler"]
        .map(|name| format!("stdlib/{name}.test.law"))
        .map(|file| (file.clone(), file))
        .into_iter()
        .chain([("examples/monster-lab".to_owned(), "examples/monster-lab/scenarios.law".to_owned())])
    {
        let scenarios = fs::read_to_string(root().join(scenarios)).unwrap();
        for phrase in run(&["read", &game, "--json"]).json()["phrases"].as_array().unwrap() {
            let is_tried = phrase["cards"].as_array().unwrap().iter().any(|card| scenarios.contains(&card.to_string()));
            *is_said.entry(format!("{}:{} {}", phrase["file"], phrase["line"], phrase["wordings"][0])).or_default() |=
                is_tried;
        }
    }
    let unsaid: Vec<&String> = is_said.iter().filter(|(_, is_said)| !**is_said).map(|(phrase, _)| phrase).collect();
    assert!(is_said.len() > 500 && unsaid.is_empty(), "{unsaid:#?}");
}

#[test]
fn the_status_says_whether_a_text_is_understood() {
    let statuses =
        [("spell", "+1 Card"), ("Spell", "Draw a crad."), ("Spel", "Draw a card."), ("Minion", "(Only a reminder.)")];
    assert_eq!(statuses.map(|(category, text)| read(category, text).status), [0, 1, 2, 0]);
    assert_eq!(run(&["read", "hearts", "Draw a card."]).status, 1);
    let answer = run(&["read", "builder", "--json", "--set", "HandSize=4", "Gain a Florin"]).json();
    assert!(answer["understood"] == true && answer["sentences"].as_str().unwrap().contains("Owner gains Ware."));
}

#[test]
fn a_text_means_the_same_however_it_is_typed() {
    let meaning = |text: &str| {
        let out = read("Minion", text).out;
        out.lines().filter(|line| !line.contains("tell Players")).collect::<Vec<_>>().join("\n")
    };
    let clean =
        meaning("Taunt. Deathrattle: Give your opponent's minions -1 Attack and \"Deathrattle: Draw 2 cards.\"");
    assert!(clean.contains("gains:"));
    for typed in [
        "TAUNT\r\ndeathrattle:\r\ngive your opponent’s minions –1 attack and “Deathrattle: Draw two cards”.".replace("\ndeath", "\nDeath"),
        "Taunt (It is in the way.)\n\nDeathrattle:  Give your opponent's\nminions −1\u{a0}Attack, and 'Deathrattle: Draw 2 cards!'".to_owned(),
    ] {
        assert_eq!(meaning(&typed), clean, "{typed}");
    }
}

#[test]
fn a_cell_keeps_its_lines_and_a_mistake_its_place() {
    let scenario = "scenario \"Three\": { given state Main. expect \"Ox\".Keywords.Count is 3. }";
    let folder = game_folder(format!("{BATTLER}import cards from \"cards.csv\".\n{scenario}\n"));
    let sheet = |text: &str| {
        fs::write(folder.path().join("cards.csv"), format!("Name,Category,Keywords,Text\nOx,Minion,Rush,\"{text}\"\n"))
            .unwrap()
    };
    sheet("Taunt\nDivine Shield");
    assert_eq!(run_in(folder.path(), &["test", ".", "--json"], "").json()["scenarios"][0]["passed"], true);
    sheet("Taunt\nBattlecry: Draw a crad.");
    let said = run_in(folder.path(), &["check", "."], "").err;
    assert!(
        said.contains("row 2, column D (Text): no phrase has the word `crad`") && said.contains("did you mean `card`?"),
        "{said}"
    );
}

#[test]
fn a_game_that_does_not_say_so_keeps_its_descriptions_as_text() {
    let card = "Card:\n    Name: Ox\n    Category: Minion\n    Description: It moos.\n";
    let status = |text: String| run_in(game_folder(text).path(), &["check", "."], "").status;
    assert_eq!(status(format!("{}{card}", BATTLER.replace("cards do what they say.", ""))), 0);
    assert_eq!(status(format!("{BATTLER}{card}    Effect: Owner.Armor += 1.\n")), 0);
    assert_eq!(status(format!("{BATTLER}{card}")), 1);
}

#[test]
fn a_long_or_perverse_text_is_refused() {
    for (text, cause) in [
        ("Draw a card. ".repeat(60), "at most 150 words"),
        ("(".repeat(5_000), "at most 150 words"),
        (format!("Destroy {}a minion", "a minion and ".repeat(45)), "ways"),
        (format!("Draw a card{}", " twice".repeat(3)) + " 99999999999999999999999 times", "cannot be read"),
    ] {
        let ran = read("Spell", &text);
        assert!(ran.status == 1 && (ran.err.contains(cause) || ran.err.contains("no phrase has")), "{}", ran.err);
    }
    let doubling = "define phrase \"again {Effect}\" as Effect: { Effect. Effect. }\ndefine phrase \"{Price}\" as Price: return Price.\n";
    let folder = game_folder(format!("{BATTLER}{doubling}"));
    for (text, cause) in
        [("again ".repeat(40) + "draw a card", "too many sentences"), ("Costs (1) less".to_owned(), "too many ways")]
    {
        let ran = run_in(folder.path(), &["read", ".", &text], "");
        assert!(ran.status == 1 && ran.err.contains(cause), "{}", ran.err);
    }
}

#[test]
fn words_in_a_random_order_are_hardly_ever_read() {
    let sheet = fs::read_to_string(root().join("examples/battler/cards.csv")).unwrap();
    let texts = sheet.lines().filter_map(|row| row.rsplit_once(",,")).map(|(_, text)| text.trim_matches('"'));
    let (mut bot, mut cards) = (RandomBot::new(1), Vec::new());
    for (number, mut words) in
        texts.map(|text| text.split(' ').collect::<Vec<_>>()).filter(|words| words.len() >= 8).enumerate()
    {
        (1..words.len()).for_each(|last| words.swap(last, bot.choose(last + 1)));
        cards.push(format!(
            "Card:\n    Name: No. {number}\n    Description: \"{}\"\n",
            words.join(" ").replace('"', "")
        ));
    }
    let found =
        run_in(game_folder(format!("{BATTLER}{}", cards.concat())).path(), &["check", ".", "--json"], "").json();
    assert!(cards.len() > 25);
    assert_eq!(found["diagnostics"].as_array().unwrap().len(), cards.len());
}

#[test]
fn the_other_decks_of_the_battler_play_to_the_end() {
    let options = cardlaw::Options::default().deck("kiln").deck("reef");
    let game = Game::load_with("battler", &options).unwrap();
    for seed in 0..10 {
        let (mut position, mut bot) = (game.start(2, seed).unwrap(), RandomBot::new(seed));
        while play_at_random(&mut position, &mut bot).is_some() {}
        assert!(matches!(position.status(), cardlaw::Status::Finished), "seed {seed}");
    }
}
