//! Loading a game, and starting it.

use std::collections::BTreeMap;

use cardlaw::{Error, Options, Sources, Start};
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde_json::Value;
use wasm_bindgen::prelude::*;

use crate::position::Position;
use crate::values::{Result, from_js, seed, to_js};

/// `Game::load` finds these too, but it would bring in the code for disks and workbooks.
static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../examples");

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

fn with_texts_of(sources: Sources, folder: &Dir) -> Sources {
    let texts = folder.files().filter_map(|file| file.path().to_str().zip(file.contents_utf8()));
    folder.dirs().fold(texts.fold(sources, |sources, (path, text)| sources.text(path, text)), with_texts_of)
}

fn example_names() -> Vec<&'static str> {
    EXAMPLES.dirs().filter_map(|folder| folder.path().to_str()).collect()
}

#[wasm_bindgen]
pub struct Game(pub(crate) cardlaw::Game);

impl Game {
    fn read(sources: &Sources, folder: &str, changes: &JsValue) -> Result<Game> {
        let Changes { set, with, decks } = from_js::<Option<_>>("changes", changes)?.unwrap_or_default();
        let mut options = Options::default();
        for (option, value) in &set {
            options = options.set(option, &value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        }
        let options = with.iter().fold(options, |options, bundle| options.with(bundle));
        let options = decks.iter().fold(options, |options, list| options.deck(list));
        Ok(Game(cardlaw::Game::from_memory(sources, folder, &options)?))
    }
}

#[wasm_bindgen]
impl Game {
    pub fn load(files: &JsValue, changes: &JsValue) -> Result<Game> {
        let files: BTreeMap<String, String> = match files.as_string() {
            Some(text) => [("game.law".to_owned(), text)].into(),
            None => from_js("files", files)?,
        };
        if !files.contains_key("game.law") {
            return Err(Error::request("these files have no `game.law`", "give the game's own file that name").into());
        }
        Game::read(
            &files.iter().fold(Sources::default(), |sources, (path, text)| sources.text(path, text)),
            "",
            changes,
        )
    }

    pub fn example(name: &JsValue, changes: &JsValue) -> Result<Game> {
        let name: String = from_js("name", name)?;
        if !example_names().contains(&&*name) {
            let help = format!("the examples are {}", example_names().join(", "));
            return Err(Error::request(format!("there is no example called `{name}`"), help).into());
        }
        Game::read(&with_texts_of(Sources::default(), &EXAMPLES), &name, changes)
    }

    pub fn examples() -> JsValue {
        to_js(&example_names())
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
            Some(_) => return Err(Error::request("a scenario has its own deal", "give `scenario` alone").into()),
        };
        Ok(Position(self.0.begin(start)?))
    }
}
