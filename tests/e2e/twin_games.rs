//! Games that differ only in what P1 cannot see get the same answer to every question that P1 can ask.

use cardlaw::{Game, Options, Position, Status};
use cardlaw_solver::RandomBot;
use serde_json::{Value, json};

use crate::support::*;
use crate::table::Table;

const CARDS: [&str; 7] = ["Dog", "Cat", "Ox", "Pebble", "Chest", "Sun", "Moon"];
const ZONES: [&str; 5] = ["P1.Hand", "P2.Hand", "P2.Traps", "State.General.Draw", "State.General.Field"];
const RULES: [&str; 9] = ["Keep the strong", "No bets", "Too dear", "Sunlit", "Yoke", "Glare", "Dawn", "Dusk", "Snare"];
const BARE: [&str; 10] = ["Dig", "Mine", "Sift", "Foil", "Bribe", "Bet", "Tithe", "Mill", "Pray", "Draw"];

fn game(options: &Options) -> Game {
    Game::load_with(root().join("tests/secrets/chance.law").to_str().unwrap(), options).unwrap()
}

/// Moves in full and in words, with and without places, and values.
fn questions() -> Vec<String> {
    let mut questions: Vec<String> = BARE.iter().map(|operation| format!("{operation}(P1)")).collect();
    questions.extend(["P2.Plan", "P2.Quarry", "P2.Hand.Top.Power", "State.General.Field.Top.Mark"].map(str::to_owned));
    questions.extend(
        ["State.Days", "P1.Mana", "P2.Hand.Count", "P2.Traps.Count", "P1.Score", "P1.HasWon"].map(str::to_owned),
    );
    questions.extend(RULES.map(str::to_owned).into_iter().chain((1..=24).map(|line| format!("line {line}"))));
    for card in CARDS {
        questions.extend(["Power", "Name", "Type", "Location", "Mark"].map(|member| format!("\"{card}\".{member}")));
        questions.extend(["@", "open @", "pick @", "throw dog @", "throw @ crate"].map(|form| form.replace('@', card)));
        let in_full = ["Open(P1, @)", "Pick(P1, @)", "Throw(P1, @, \"Crate\")", "Throw(P1, \"Dog\", @)"];
        questions.extend(in_full.map(|form| form.replace('@', &format!("\"{card}\""))));
        for zone in ZONES {
            let words = zone.trim_start_matches("State.General.").replace('.', " ");
            questions.extend([format!("Open(P1, \"{card}\" in {zone})"), format!("throw {card} {words} crate")]);
        }
    }
    questions
}

fn answers(position: &mut Position, seat: Option<usize>, questions: &[String]) -> Vec<String> {
    let ask = |text: &String| match seat {
        Some(seat) => position.why_as(seat, text),
        None => position.why(text),
    };
    questions
        .iter()
        .map(ask)
        .map(|answer| answer.map_or_else(|error| error.to_string(), |found| json!(found).to_string()))
        .collect()
}

/// Makes one move in both, unless it is P2's secret pick, which each makes for itself.
pub fn play_on(twins: &mut [Position; 2], dice: &mut RandomBot) {
    let moves = twins[0].legal_moves();
    let text = &moves[dice.choose(moves.len())].text;
    for twin in twins {
        let own = twin.legal_moves();
        let is_secret = twin.status() == Status::Deciding(1) && text.starts_with("Pick");
        twin.play(if is_secret { &own[dice.choose(own.len())].text } else { text }).unwrap();
    }
}

/// A pair of twins, at a decision of P1's after P2 has made every kind of secret.
pub fn twins(game: &Game, seed: u64) -> [Position; 2] {
    let mut twins = [2 * seed, 2 * seed + 1].map(|seed| game.start(2, seed).unwrap());
    for twin in &mut twins {
        ["conjure", "scheme", "lay", "conjure", "wait"].into_iter().for_each(|text| twin.play(text).unwrap());
    }
    twins
}

#[test]
fn no_view_move_or_answer_tells_twins_apart() {
    let (questions, mut true_twins, mut told_apart) = (questions(), 0, std::collections::BTreeSet::new());
    for seed in 0..8 {
        let (mut pair, mut dice) = (twins(&game(&Options::default()), seed), RandomBot::new(seed));
        for _ in 0..8 {
            let [first, second] = pair.each_mut().map(|twin| {
                let moves = (twin.status() == Status::Deciding(0)).then(|| twin.legal_moves());
                (twin.view(0).unwrap(), moves, answers(twin, Some(0), &questions), answers(twin, None, &questions))
            });
            assert_eq!((&first.0, &first.1), (&second.0, &second.1), "seed {seed}");
            for (at, question) in questions.iter().enumerate() {
                assert_eq!(first.2[at], second.2[at], "seed {seed}: {question}");
                told_apart.extend((first.3[at] != second.3[at]).then_some(question));
            }
            true_twins += usize::from(first.3 != second.3);
            play_on(&mut pair, &mut dice);
        }
    }
    // The designer's answers show that there was something to give away.
    assert!(true_twins >= 60 && told_apart.len() >= 50, "{true_twins} twins, and {} questions", told_apart.len());
    assert!(["Dawn", "Sun", "Ox", "line 12"].iter().all(|story| told_apart.contains(&story.to_string())));
    for cost in ["Dig", "Sift", "Foil", "Bet", "Tithe", "Mill", "Pray"] {
        assert!(told_apart.contains(&format!("{cost}(P1)")), "{cost}");
    }
}

#[test]
fn a_seat_is_still_told_a_shortfall_that_it_can_work_out() {
    let [mut position, _] = twins(&game(&Options::default()), 0);
    let answer = position.why_as(0, "mine").unwrap();
    assert!(answer.reasons[0].message.contains("P1's Mana would go from 2 to -3"), "{answer}");
    assert_eq!(position.why_as(0, "dig").unwrap().reasons[0].kind, "hidden");
}

#[test]
fn no_command_tells_twins_apart() {
    let questions = questions();
    let typed: String = questions.iter().map(|question| format!("why {question}\n")).collect();
    let typed = typed + "dig\nmore\nopen moon\ncards\ncard sun\nrules\nlog\nmessages\ntable\n";
    let requests = questions.iter().flat_map(|text| ["why", "play"].map(|cmd| json!({ "cmd": cmd, "move": text })));
    let requests: Vec<Value> = requests.collect();
    for seed in 0..3 {
        let [first, second] = twins(&game(&Options::default()), seed).map(|twin| {
            let folder = tempfile::tempdir().unwrap();
            twin.save_file(folder.path().join("a.json")).unwrap();
            let commands = ["play --load a.json", "rules --load a.json --as P1", "replay a.json --as P1 --json"];
            let printed =
                commands.map(|command| run_in(folder.path(), &command.split(' ').collect::<Vec<_>>(), &typed).out);
            let (mut pipe, save) = (Pipe::open("leduc"), json!({ "cmd": "load", "save": twin.save() }));
            pipe.must(save);
            let replies: Vec<Value> = requests
                .iter()
                .map(|request| {
                    let reply = pipe.ask(request.clone());
                    if request["cmd"] == "play" && reply["ok"] == true {
                        pipe.must(json!({ "cmd": "undo" }));
                    }
                    reply
                })
                .collect();
            let mut table = Table::open(folder.path(), &["--load", "a.json"]);
            let pointed: Vec<Value> = (0..12)
                .map(|token| json!({ "cmd": "why", "pointed": [token] }))
                .chain(CARDS.map(|card| json!({ "cmd": "past", "about": card })))
                .map(|request| table.act(request))
                .collect();
            assert!(printed[0].contains("that you cannot see") && pointed[0]["why"].is_object(), "{}", printed[0]);
            (printed, replies, table.shown.clone(), pointed)
        });
        for (one, other) in first.0.iter().zip(&second.0) {
            assert_eq!(one, other, "seed {seed}");
        }
        assert!(first == second, "seed {seed}");
    }
}

#[test]
fn no_hint_tells_twins_apart() {
    let game = game(&Options::default().set("IsBrief", "true"));
    for seed in 0..6 {
        let [first, second] = twins(&game, seed).map(|twin| {
            let folder = tempfile::tempdir().unwrap();
            twin.save_file(folder.path().join("a.json")).unwrap();
            run_in(folder.path(), &["play", "--load", "a.json"], "hint\n").out
        });
        assert!(first == second && first.contains("Best first"), "{first}\n{second}");
    }
}

#[test]
fn the_search_does_not_know_a_card_that_was_created_out_of_sight() {
    let guess = |making: &str| {
        let folder = game_folder(format!(
            r#"define game "Guess" for 2 players.
import std.hands.
define property Player.Plan (Number) = 0, visible to Owner.
define state Main.
define transition Start to Main.
define transition Main to End.
after Transition(_, Main) then
    let Roll = random 0 to 1.
    P2.Plan = Roll.
{making}
define operation Guess(Originator (Player), N (Number from 0 to 1)):
    if (P2.Hand.Top is "Sun") is (N is 1) then P1.HasWon = true.
    else P2.HasWon = true.
define operation Unused(Originator (Player)): create "Moon" in P2.Hand.
Guess(P1, _) is allowed.
Card (0):
    Name: Sun
Card (0):
    Name: Moon
"#
        ));
        let arguments = ["simulate", ".", "--games", "200", "--bots", "search:20,random", "--json"];
        run_in(folder.path(), &arguments, "").json()["wins"][0].as_u64().unwrap()
    };
    let after = "after Transition(_, Main) at step 1";
    for in_secret in [
        "    if Roll is 1 then create \"Sun\" in P2.Hand.\n    else create \"Moon\" in P2.Hand.".to_owned(),
        format!(
            "{after} when P2.Plan is 1 then create \"Sun\" in P2.Hand.\n{after} when P2.Plan is 0 then create \"Moon\" in P2.Hand."
        ),
        format!("{after} then\n    create P2.Plan \"Sun\" in P2.Hand.\n    create 1 - P2.Plan \"Moon\" in P2.Hand."),
    ] {
        assert!((75..=125).contains(&guess(&in_secret)), "{in_secret}");
    }
    assert_eq!(guess(&format!("{after} then create \"Sun\" in P2.Hand.")), 200);
}
