//! The Rust library, as another program uses it.

use std::fs;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use cardlaw::playtest::{Balance, Control, Simulation, Training};
use cardlaw::save::Save;
use cardlaw::{Bot, Bundle, Error, Game, Options, Position, Replay, Seating, Sources, Start, Status};
use serde_json::{Value, json};

use crate::support::{entries, root, run};

/// The game that `cardlaw new` writes.
const HIGHER: &str = include_str!("../../src/cli/template.law");

fn leduc() -> Position {
    Game::load("leduc").unwrap().begin(Start::new(2, 0).deck(["KS", "JH"])).unwrap()
}

fn refusal<T>(result: Result<T, Error>) -> String {
    match result {
        Err(error @ Error::Request(_)) => error.headline(),
        Err(other) => panic!("another kind of error: {other}"),
        Ok(_) => panic!("it was accepted"),
    }
}

fn play_out(position: &mut Position, bot: &Bot, most_moves: usize) {
    while position.to_move().is_some() && position.moves_made() < most_moves {
        let chosen = position.choose(bot, 3).unwrap();
        position.play_move(&chosen).unwrap();
    }
}

fn with_files(sources: Sources, folder: &Path) -> Sources {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).fold(sources, |sources, path| {
        if path.is_dir() {
            return with_files(sources, &path);
        }
        sources.bytes(path.strip_prefix(root()).unwrap().to_str().unwrap(), &fs::read(&path).unwrap())
    })
}

#[test]
fn every_example_plays_from_memory_as_from_the_disk() {
    let sources = with_files(Sources::default(), &root().join("examples"));
    for folder in entries("examples") {
        let name = folder.strip_prefix(root()).unwrap().to_str().unwrap();
        let games = [Game::load(folder.to_str().unwrap()), Game::from_memory(&sources, name, &Options::default())];
        let [from_disk, from_memory] = games.map(|game| {
            let game = game.unwrap();
            let mut position = game.start(game.seats(None).unwrap(), 5).unwrap();
            play_out(&mut position, &Bot::default(), 30);
            position
        });
        assert_eq!(from_memory.log(None).unwrap(), from_disk.log(None).unwrap(), "{name}");
        assert_eq!(Position::load(&from_memory.save()).unwrap().view(0).unwrap(), from_disk.view(0).unwrap());
    }
}

#[test]
fn options_find_bundles_and_deck_lists_in_memory() {
    let sources = with_files(Sources::default(), &root().join("examples"));
    let options = Options::default().with("draw-twos");
    let game = Game::from_memory(&sources, "examples/crazy-eights", &options).unwrap();
    let rules = game.start(game.seats(None).unwrap(), 0).unwrap().rules(None).unwrap();
    assert!(rules.iter().any(|rule| rule.file == "examples/crazy-eights/draw-twos.law"));

    let list = entries("examples/battler/decks")[0].file_stem().unwrap().to_str().unwrap().to_owned();
    let game = Game::from_memory(&sources, "examples/battler", &Options::default().deck(&list)).unwrap();
    assert_eq!(game.why_decks().len(), 1);
    game.begin(Start::new(2, 0).decks([0, 0])).unwrap();
}

#[test]
fn memory_is_never_left_for_the_disk() {
    let on_disk = root().join("examples/leduc/game.law").display().to_string();
    for (path, cause) in [(&*on_disk, "no such file"), ("../x.law", "above the topmost folder")] {
        let error = Game::from_text(&format!("import \"{path}\".")).unwrap_err();
        assert!(error.headline().contains(cause), "{error}");
    }
    let sources = Sources::default().text("a/game.law", "import \"../b/./higher.law\".").text("b/higher.law", HIGHER);
    assert_eq!(Game::from_memory(&sources, "a", &Options::default()).unwrap().name(), "Higher");
    assert!(Game::from_memory(&sources, "a", &Options::default().with(&on_disk)).is_err());
    assert_eq!(refusal(Game::from_memory(&sources, "b", &Options::default())), "the folder `b` has no `game.law`");
    assert!(refusal(Game::from_memory(&sources, "leduc", &Options::default())).contains("no file or folder"));
}

#[test]
fn scenarios_are_listed_run_and_started_from() {
    let wrong = "import \"game.law\".\nscenario \"Wrong\":\n    given state Playing.\n    expect P1.HasWon.\n";
    let sources = Sources::default().text("game.law", HIGHER).text("more.law", wrong);
    let roots = Game::roots_from_memory(&sources, "", &Options::default()).unwrap();
    let tested = Game::holding_scenario(&roots, "Wrong").unwrap().run_scenarios().unwrap();
    let failed: Vec<_> = tested.iter().filter_map(|own| Some((&*own.file, own.failure.as_ref()?.line))).collect();
    assert_eq!(failed, [("more.law", Some(4))]);
    assert!(refusal(Game::holding_scenario(&roots, "Right")).contains("no scenario"));

    let game = roots[0].as_ref().unwrap();
    assert_eq!(game.scenarios(), ["A card must beat the one before", "A mouse frightens a bear"]);
    let position = game.begin(Start::scenario(game.scenarios()[0])).unwrap();
    let hand = position.query("X is in P2.Hand and X.Rank > 2").unwrap();
    assert_eq!(json!(hand), json!({ "holds": true, "bindings": [{ "X": "Wolf" }] }));
    assert_eq!(position.query("P1.HasWon").unwrap().to_string(), "false");
    assert!(position.query("X is in P1.Hnad").is_err());
}

#[test]
fn mistakes_are_data() {
    let sources = Sources::default().text("game.law", &HIGHER.replace("deal 4 from State", "deal 4 from Stat"));
    let found = Game::check(Game::roots_from_memory(&sources, "", &Options::default()).unwrap()).unwrap();
    assert_eq!((found[0].file.as_deref(), found[0].line), (Some("game.law"), Some(21)));
    assert!(found[0].rendered().contains('\x1b') && !found[0].to_string().contains('\x1b'));
}

#[test]
fn a_later_setting_replaces_an_earlier_one() {
    let options = Options::default().set("Ante", "nonsense").set("Ante", "3");
    let mut simulation = Simulation::default();
    simulation.games = 1;
    let summary = simulation.run(&Game::load_with("leduc", &options).unwrap(), &Control::default()).unwrap();
    assert_eq!(summary.changes, ["--set Ante=3"]);
}

#[test]
fn a_seat_is_shown_only_what_it_knows() {
    let mut position = leduc();
    let told = |seat| position.log(seat).unwrap().join("\n") + &position.table_text(seat).unwrap().to_string();
    assert!(told(Some(0)).contains("KS") && !told(Some(0)).contains("JH") && told(None).contains("JH"));
    assert!(position.screen(Some(0)).unwrap().menu().to_string().contains("raise"));
    assert_eq!(position.screen(Some(1)).unwrap().menu().to_string(), "");
    assert_eq!(refusal(position.play_as(1, "raise")), "the game is waiting for P1, not for P2");

    let mark = position.log_mark();
    position.play_as(0, "raise").unwrap();
    let mut replay = Replay::new(position.clone(), Some(1)).unwrap();
    let step = replay.step(1).unwrap();
    assert!(step.r#move.is_none() && !step.log.is_empty());
    assert_eq!(step.log, position.log_since(mark, &[1]).unwrap());
    assert_eq!(refusal(replay.step(2)), "there is no move 2");
}

#[test]
fn loose_words_give_every_move_that_they_fit() {
    let mut position = Game::load("hearts").unwrap().start(4, 1).unwrap();
    let (moves, seat) = (position.legal_moves(), position.to_move());
    let words = position.screen(seat).unwrap().move_words();
    assert_eq!(position.read_move(seat, &words[2]).unwrap(), [moves[2].clone()]);
    assert_eq!(position.read_move(seat, words[0].split(' ').next().unwrap()).unwrap(), moves);
    assert!(position.names_a_move(&words[0]) && !position.names_a_move("juggle"));
}

#[test]
fn a_game_goes_back_and_is_saved_as_a_value() {
    let (mut position, bot) = (leduc(), "search:20".parse().unwrap());
    play_out(&mut position, &bot, usize::MAX);
    assert!(position.ending().unwrap().to_string().starts_with("The game is over."));
    let reopened = Position::from_save(&Save::from_json(json!(position.to_save())).unwrap()).unwrap();
    assert!(reopened.history().eq(position.history()));
    assert_eq!(refusal(position.choose(&bot, 0)), "nobody has a move to make");

    position.go_back_to(usize::MAX);
    assert_eq!(position.status(), Status::Finished);
    position.go_back_to(0);
    assert!(position.ending().is_none());
    play_out(&mut position, &bot, usize::MAX);
    assert!(reopened.history().eq(position.history()), "the bot's luck goes by the number of the move");
}

#[test]
fn bad_requests_are_refused_in_words() {
    let (mut position, control) = (leduc(), Control::default());
    let game = position.game().clone();
    let no_seat = [
        refusal(position.play_as(2, "raise")),
        refusal(position.read_move(Some(2), "raise")),
        refusal(position.log(Some(2))),
        refusal(position.rules(Some(2))),
        refusal(position.table_text(Some(2))),
        refusal(position.seat_called("p3")),
        refusal(Replay::new(position.clone(), Some(2))),
    ];
    assert_eq!(no_seat, ["this game has no seat P3"; 7]);
    assert!(refusal(position.log(Some(usize::MAX))).contains("no seat"));
    assert!(refusal(position.hints(0)).contains("playouts"));
    assert!(refusal("search:0".parse::<Bot>()).contains("no bot"));
    assert!(refusal(position.choose(&"genius".parse().unwrap(), 0)).contains("no bot of this game"));
    assert_eq!(refusal(Seating::new(1, Vec::new())), "no bot is named");
    assert!(refusal(Bundle::called("nothing")).contains("no standard bundle"));

    let simulate = |change: fn(&mut Simulation)| {
        let mut simulation = Simulation::default();
        change(&mut simulation);
        refusal(simulation.run(&game, &control))
    };
    assert_eq!(simulate(|own| own.bots.clear()), "no bot is named");
    assert_eq!(simulate(|own| own.bots = vec![Bot::default(); 3]), "there are 3 bots for 2 seats");
    assert_eq!(simulate(|own| own.settings.threads = Some(0)), "cannot play on 0 threads");
    assert_eq!(simulate(|own| own.first_game = u64::MAX), "there are not so many games");
    assert!(simulate(|own| own.settings.players = Some(0)).ends_with("not 0"));
    assert!(simulate(|own| own.variant = Some((String::new(), Game::load("hearts").unwrap()))).ends_with("not 2"));

    let (mut training, mut balance) = (Training::default(), Balance::default());
    (training.games, balance.games) = (Some(0), Some(0));
    assert_eq!(refusal(training.run(&game, &control)), refusal(balance.run(&game, &control)));
}

/// As the command prints it, since parsing a fraction may change its last digit.
fn as_printed(answer: &impl serde::Serialize) -> Value {
    serde_json::from_str(&serde_json::to_string(answer).unwrap()).unwrap()
}

#[test]
fn playtests_give_the_commands_answers() {
    let (game, control) = (Game::load("leduc").unwrap(), Control::default());
    let mut simulation = Simulation::default();
    (simulation.games, simulation.stats, simulation.settings.threads) = (300, true, Some(1));
    let summary = simulation.run(&game, &control).unwrap();
    let command = ["simulate", "leduc", "--games", "300", "--stats", "--threads", "1", "--json"];
    assert_eq!(as_printed(&summary), run(&command).json());
    assert!(summary.html().unwrap().contains("Leduc"));

    let mut balance = Balance::default();
    (balance.games, balance.sweep) = (Some(60), Some("Ante=1,2".parse().unwrap()));
    let findings = balance.run(&game, &control).unwrap();
    assert_eq!(
        as_printed(&findings),
        run(&["balance", "leduc", "--games", "60", "--sweep", "Ante=1,2", "--json"]).json()
    );
}

#[test]
fn a_trained_bot_plays_as_its_file_does() {
    let (game, control) = (Game::load("leduc").unwrap(), Control::default());
    let mut training = Training::default();
    training.games = Some(2_000);
    let trained = training.run(&game, &control).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, trained.file_text()).unwrap();
    let wins = [trained.bot(), file.path().to_str().unwrap().parse().unwrap()].map(|bot| {
        let mut simulation = Simulation::default();
        simulation.bots = vec![bot, Bot::default()];
        simulation.run(&game, &control).unwrap().wins
    });
    assert!(wins[0] == wins[1] && wins[0][0] > wins[0][1], "{wins:?}");
}

#[test]
fn a_run_reports_progress_and_stops_without_stopping_others() {
    let (game, control, seen) = (Game::load("leduc").unwrap(), Control::default(), Arc::new(Mutex::new(Vec::new())));
    let (stop, noted) = (Arc::clone(&control.stop), Arc::clone(&seen));
    let control = control.on_progress(move |progress| {
        noted.lock().unwrap().push((progress.done, progress.expected));
        stop.store(progress.done == 3, Ordering::Relaxed);
    });
    let mut simulation = Simulation::default();
    simulation.settings.threads = Some(1);
    let summary = simulation.run(&game, &control).unwrap();
    assert!(summary.interrupted && summary.games == 3);
    assert_eq!(*seen.lock().unwrap(), [(0, 1_000), (1, 1_000), (2, 1_000), (3, 1_000)]);
    assert_eq!(simulation.run(&game, &Control::default()).unwrap().games, 1_000);
}

#[test]
fn a_fault_in_a_playtest_comes_with_its_save() {
    let game = Game::from_text(&format!("{HIGHER}\nafter GiveUp(_) then P1.Score = 1 / P2.Score.\n")).unwrap();
    let mut simulation = Simulation::default();
    simulation.games = 20;
    let summary = simulation.run(&game, &Control::default()).unwrap();
    let trouble = &summary.troubles[0];
    assert!(summary.errors > 0 && trouble.is_fault);
    let fault = Position::from_save(trouble.save.as_ref().unwrap()).unwrap().fault().unwrap_err();
    assert_eq!(fault.to_string(), trouble.cause.as_ref().unwrap().to_string());
}
