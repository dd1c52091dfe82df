//! Undo, forks, saves and replays.

use std::fs;

use cardlaw::{Game, Options, Position};
use cardlaw_solver::RandomBot;
use serde_json::{Value, json};

use crate::support::*;

/// All that can be learnt of a position.
fn portrait(position: &Position) -> Value {
    let views: Vec<Value> = (0..position.scores().len()).map(|seat| position.view(seat).unwrap()).collect();
    json!([views, position.legal_moves(), position.scores(), position.winners()])
}

#[test]
fn undo_forks_and_saves_give_back_the_whole_state_at_any_decision() {
    for game in examples().iter().map(|example| Game::load(example).unwrap()) {
        let (mut position, mut bot) = (game.start(*game.players().end(), 5).unwrap(), RandomBot::new(5));
        let (mut portraits, mut moves) = (vec![portrait(&position)], Vec::new());
        while let Some(text) = play_at_random(&mut position, &mut bot) {
            portraits.push(portrait(&position));
            moves.push(text);
            if moves.len() % 13 == 1 {
                assert_eq!(portrait(&Position::load(&position.save()).unwrap()), portraits[moves.len()]);
            }
            if moves.len() == 90 {
                break;
            }
        }
        for made in (0..moves.len()).rev() {
            assert!(position.undo());
            assert_eq!(portrait(&position), portraits[made], "{}, move {made}", game.name());
            // The same future, shuffles included, shows that the generator went back too.
            if made % 10 == 0 {
                let mut fork = position.clone();
                moves[made..].iter().for_each(|text| fork.play(text).unwrap());
                assert_eq!(portrait(&fork), portraits[moves.len()]);
            }
        }
        assert!(!position.undo());
    }
}

#[test]
fn a_save_opens_after_the_files_of_its_game_are_gone() {
    let folder = game_folder("import \"parts/rules.law\".");
    fs::create_dir(folder.path().join("parts")).unwrap();
    fs::copy(root().join("examples/crazy-eights/game.law"), folder.path().join("parts/rules.law")).unwrap();
    fs::copy(root().join("examples/crazy-eights/skip.law"), folder.path().join("house.law")).unwrap();
    let options = Options::default().with("house").with("std.play_limit").set("MostDraws", "2");
    let mut position = Game::load_with(folder.path().to_str().unwrap(), &options).unwrap().start(3, 1).unwrap();
    let mut bot = RandomBot::new(1);
    (0..30).for_each(|_| drop(play_at_random(&mut position, &mut bot)));
    let save = position.save();
    drop(folder);
    let loaded = Position::load(&save).unwrap();
    assert_eq!((portrait(&loaded), loaded.save()), (portrait(&position), save));
}

/// A sample is never rewritten: it stands for the saves that people have.
#[test]
fn the_sample_of_format_1_opens() {
    let mut position = Position::load_file(root().join("tests/saves/format-1.json")).unwrap();
    let texts = |position: &Position| position.legal_moves().into_iter().map(|legal| legal.text).collect::<Vec<_>>();
    insta::assert_debug_snapshot!((position.status(), position.scores(), texts(&position)));
    assert_eq!(std::iter::from_fn(|| position.undo().then_some(())).count(), 66);
}

#[test]
fn the_sample_with_a_sheet_and_a_typed_effect_opens() {
    let position = Position::load_file(root().join("tests/saves/format-1-debug.json")).unwrap();
    assert_eq!(position.scores(), [16]);
}

/// Each digit of the score comes of one result that format 2 corrects.
#[test]
fn a_save_in_format_1_keeps_the_earlier_results_however_often_it_is_saved() {
    let sample = root().join("tests/saves/format-1-corrected.json");
    let mut position = Position::load(&Position::load_file(&sample).unwrap().save()).unwrap();
    assert_eq!((position.scores()[0], position.status()), (141_117, cardlaw::Status::Deciding(1)));
    assert!(position.save().contains("\"version\": 1,"));
    position.play("attack").unwrap();
    let as_new = fs::read_to_string(&sample).unwrap().replace("\"version\": 1", "\"version\": 2");
    assert!(Position::load(&as_new).unwrap_err().to_string().contains("`A-` is not a value"));
}

#[test]
fn the_sample_of_format_2_opens() {
    assert_eq!(Position::load_file(root().join("tests/saves/format-2.json")).unwrap().scores(), [9]);
}

/// The two hold one game. Each digit of the score comes of one result that format 3 corrects.
#[test]
fn a_save_in_format_2_keeps_the_earlier_results_and_one_in_format_3_has_the_corrected_ones() {
    let open = |name: &str| Position::load(&Position::load_file(root().join("tests/saves").join(name)).unwrap().save());
    let [earlier, corrected] = ["format-2-corrected.json", "format-3.json"].map(|name| open(name).unwrap());
    assert_eq!((earlier.scores(), corrected.scores()), (vec![111_111], vec![222_222]));
    assert!(earlier.save().contains("\"version\": 2,") && corrected.save().contains("\"version\": 3,"));
}

/// Each digit of the score is a card: the deck from the top, and then the one that was picked.
#[test]
fn a_save_with_luck_and_a_note_opens() {
    let position = Position::load_file(root().join("tests/saves/format-3-luck.json")).unwrap();
    assert_eq!(Position::load(&position.save()).unwrap().scores(), [24_153]);
}

#[test]
fn a_damaged_or_newer_save_gets_a_clear_error_and_is_left_untouched() {
    let sample = fs::read_to_string(root().join("tests/saves/format-1.json")).unwrap();
    let changed = |key: &str, value: Value| {
        let mut save: Value = serde_json::from_str(&sample).unwrap();
        *save.pointer_mut(key).unwrap() = value;
        save.to_string()
    };
    let cases = [
        (sample[..sample.len() / 2].to_owned(), "damaged"),
        ("shopping list".to_owned(), "not a saved game"),
        (changed("/version", 4.into()), "newer cardlaw"),
        (changed("/seed", "x".into()), "damaged"),
        (changed("/players", 0.into()), "damaged"),
        (changed("/moves/20", "Play(P1, \"XX\")".into()), "move 21"),
        (changed("/rules/files", json!([])), "damaged"),
        (changed("/rules/with/0", 99.into()), "damaged"),
        (changed("/rules/files/0/text", "import \"game.law\".".into()), "does not hold it"),
    ];
    let folder = game_folder(fs::read(root().join("examples/hearts/game.law")).unwrap());
    let file = folder.path().join("a.json");
    for (text, mention) in &cases {
        fs::write(&file, text).unwrap();
        for command in [&["replay", "a.json"][..], &["play", "--load", "a.json"]] {
            let ran = run_in(folder.path(), command, "");
            assert!(ran.status == 2 && ran.err.contains(mention), "{mention}: {}", ran.err);
        }
        assert_eq!(fs::read_to_string(&file).unwrap(), *text);
    }
    for (text, _) in &cases[..3] {
        fs::write(&file, text).unwrap();
        assert!(run_in(folder.path(), &["play", "."], "save a.json\n").out.contains("has not been changed"));
        assert_eq!(fs::read_to_string(&file).unwrap(), *text);
    }
}

#[test]
fn play_undoes_saves_and_loads_in_the_middle_of_an_effect() {
    let folder = tempfile::tempdir().unwrap();
    let typed = "undo\n1\n1\nundo\nsave one.json\n2\nload one.json\n3\nquit\n";
    let ran = run_in(folder.path(), &["play", "hearts", "--seed", "1"], typed);
    assert!(ran.out.contains("there is no move to undo"), "{}", ran.out);
    let moves = |file: &str| {
        serde_json::from_slice::<Value>(&fs::read(folder.path().join(file)).unwrap()).unwrap()["moves"].clone()
    };
    let (saved, left_by_loading, left_by_quitting) =
        (moves("one.json"), moves("hearts-1.save.json"), moves("hearts-2.save.json"));
    assert_eq!(saved.as_array().unwrap().len(), 1);
    assert!(
        left_by_loading[0] == saved[0] && left_by_quitting[0] == saved[0] && left_by_loading[1] != left_by_quitting[1]
    );
    let why = run_in(folder.path(), &["why", "--load", "one.json", saved[0].as_str().unwrap()], "");
    let beside_a_game = run_in(folder.path(), &["legal", "hearts", "--load", "one.json"], "");
    assert!(why.err.is_empty() && beside_a_game.err.contains("`hearts` is not read"), "{}", beside_a_game.err);
    assert!(why.status == 1 && why.out.contains("picked already"), "{}{}", why.out, why.err);
}

#[test]
fn a_replay_for_one_seat_names_no_card_that_another_passed() {
    let replay = |seat: &[&str]| run(&[&["replay", "tests/saves/format-1.json", "--json"], seat].concat()).json();
    let (all, own) = (replay(&[]), replay(&["--as", "P1"]));
    let passed = all["steps"][4]["move"].as_str().unwrap().strip_prefix("Pick(P2, \"").unwrap();
    assert!((0..=12).all(|step| !own["steps"][step].to_string().contains(&passed[..2])), "{own}");
    assert_eq!(own["steps"][1], all["steps"][1]);
}
