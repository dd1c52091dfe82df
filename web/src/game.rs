//! Loading a game, and starting it.

use std::collections::BTreeMap;

use cardlaw::{Error, ErrorCode, Options, Sources, Start};
use serde::Deserialize;
use serde_json::Value;
use wasm_bindgen::prelude::*;

use crate::position::Position;
use crate::values::{Result, from_js, seed, to_js};

const MAIN_FILE: &str = "game.law";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Changes {
    set: BTreeMap<String, Value>,
    with: Vec<String>,
    decks: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Deal {
    players: Option<usize>,
    seed: Value,
    deck: Vec<String>,
    scenario: Option<String>,
}

#[wasm_bindgen]
pub struct Game(pub(crate) cardlaw::Game);

impl Changes {
    fn options(&self) -> Options {
        let mut options = Options::default();
        for (option, value) in &self.set {
            options = options.set(option, &value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        }
        let options = self.with.iter().fold(options, |options, bundle| options.with(bundle));
        self.decks.iter().fold(options, |options, list| options.deck(list))
    }
}

#[wasm_bindgen]
impl Game {
    pub fn load(files: &JsValue, changes: &JsValue) -> Result<Game> {
        let files: BTreeMap<String, String> = match files.as_string() {
            Some(text) => [(MAIN_FILE.to_owned(), text)].into(),
            None => from_js("files", files)?,
        };
        if !files.contains_key(MAIN_FILE) {
            return Err(Error::new(
                ErrorCode::UnknownGame,
                "these files have no `game.law`",
                "give the game's own file that name",
            )
            .into());
        }
        let sources = files.iter().fold(Sources::default(), |sources, (path, text)| sources.text(path, text));
        let changes: Changes = from_js::<Option<_>>("changes", changes)?.unwrap_or_default();
        Ok(Game(cardlaw::Game::from_memory(&sources, MAIN_FILE, &changes.options())?))
    }

    #[wasm_bindgen(getter)]
    pub fn name(&self) -> String {
        self.0.name().to_owned()
    }

    #[wasm_bindgen(getter)]
    pub fn players(&self) -> JsValue {
        to_js(&self.0.players().into_inner())
    }

    pub fn warnings(&self) -> JsValue {
        to_js(&self.0.warnings())
    }

    pub fn start(&self, deal: &JsValue) -> Result<Position> {
        let deal: Deal = from_js::<Option<_>>("deal", deal)?.unwrap_or_default();
        let start = match &deal.scenario {
            None => {
                let seed = seed(&deal.seed)?.unwrap_or_else(cardlaw::fresh_seed);
                Start::new(self.0.seats(deal.players)?, seed).deck(deal.deck)
            }
            Some(name) if deal.players.is_none() && deal.seed.is_null() && deal.deck.is_empty() => {
                Start::scenario(name)
            }
            Some(_) => {
                return Err(
                    Error::new(ErrorCode::Unsupported, "a scenario has its own deal", "give `scenario` alone").into()
                );
            }
        };
        Ok(Position(self.0.begin(start)?))
    }
}
