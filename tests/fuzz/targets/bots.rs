//! A trained bot's file. If it is read, the bot plays, by itself and inside a search.

use std::sync::LazyLock;

use cardlaw::playtest::{Control, Training};
use cardlaw::{Bot, Game};

use super::assert_printable;

static GAMES: LazyLock<[Game; 2]> = LazyLock::new(|| ["leduc", "go-fish"].map(|name| Game::load(name).unwrap()));

/// Each game's bot, in pieces of a few rows, since a short input is mutated to more effect.
pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for game in &*GAMES {
        let mut training = Training::default();
        training.games = Some(40);
        let whole: serde_json::Value =
            serde_json::from_str(&training.run(game, &Control::default()).unwrap().file_text()).unwrap();
        for (slot, askers) in whole["weights"].as_object().unwrap() {
            for (asker, marks) in askers.as_object().unwrap().iter().take(3) {
                let (mut file, mut marks) = (whole.clone(), marks.as_object().unwrap().clone());
                marks = marks.into_iter().take(4).collect();
                file["weights"] = serde_json::json!({ slot: { asker: marks } });
                seeds.push(serde_json::to_vec_pretty(&file).unwrap());
            }
        }
    }
    seeds
}

pub fn run(bytes: &[u8]) -> bool {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let bot: Bot = file.path().to_str().unwrap().parse().unwrap();
    let mut has_played = false;
    for game in &*GAMES {
        assert_printable(&bot.remark(game).unwrap_or_default());
        let mut position = game.start(2, bytes.len() as u64).unwrap();
        if let Err(error) = position.choose(&bot, 0) {
            assert_printable(&error.to_string());
            continue;
        }
        // An exported page carries its bot as JSON.
        let carried: Bot = serde_json::from_str(&serde_json::to_string(&bot).unwrap()).unwrap();
        position.choose(&format!("search:3+{}", file.path().display()).parse().unwrap(), 0).unwrap();
        for _ in 0..8 {
            if position.to_move().is_some() {
                let chosen = position.choose(&bot, 0).unwrap();
                assert_eq!(position.choose(&carried, 0).unwrap(), chosen);
                position.play(&chosen.text).unwrap();
            }
        }
        has_played = true;
    }
    has_played
}
