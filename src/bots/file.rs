//! The file that `cardlaw train` writes.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use cardlaw_lang::diagnostic::fit_to_print;
use cardlaw_lang::english::{count, excerpt, list};
use cardlaw_solver::{Model, Weights};
use serde::{Deserialize, Serialize};

use crate::error::ErrorCode;
use crate::files::{decode, read_bytes};
use crate::{Error, Game};

const FORMAT: u64 = 1;
const LARGEST: usize = 32 << 20;
const MOST_NAMED: usize = 5;

/// How every trained bot's file starts.
pub const OPENING: &str = r#"{"cardlaw_bot":"#;

#[derive(Debug, Serialize, Deserialize)]
pub struct BotFile {
    cardlaw_bot: u64,
    game: String,
    /// With `games`, it gives the same file again.
    seed: String,
    games: u64,
    cards: BTreeSet<String>,
    weights: Weights,
    /// The model for the game that it last played, since building one takes longer than a move.
    #[serde(skip)]
    latest: Mutex<Option<(Weak<cardlaw_solver::Game>, Arc<Model>)>>,
}

impl BotFile {
    pub fn new(game: &Game, model: &Model, seed: u64, games: u64) -> BotFile {
        let cards = game.card_names().map(str::to_owned).collect();
        BotFile {
            cardlaw_bot: FORMAT,
            game: game.name().to_owned(),
            seed: seed.to_string(),
            games,
            cards,
            weights: model.weights(),
            latest: Mutex::default(),
        }
    }

    pub fn read(path: &Path) -> Result<BotFile, Error> {
        let refuse = |cause: String| {
            Error::new(
                ErrorCode::UnreadableFile,
                format!("cannot read the bot `{}`: {cause}", path.display()),
                "name a file that `cardlaw train` wrote",
            )
        };
        let text = read_bytes(path, LARGEST)
            .and_then(|bytes| decode(&bytes).map_err(|failure| failure.to_string()))
            .map_err(refuse)?
            .text;
        let value =
            crate::json::parse(text.trim()).map_err(|cause| refuse(format!("it is not whole JSON ({cause})")))?;
        match value.get("cardlaw_bot").and_then(serde_json::Value::as_u64) {
            Some(FORMAT) => crate::json::convert(value).map_err(refuse),
            Some(other) => Err(refuse(format!("it has format {other}, and this cardlaw reads format {FORMAT}"))),
            None => Err(refuse("it holds something else".to_owned())),
        }
    }

    fn fits(&self, game: &Game) -> bool {
        self.game == game.name() || game.card_names().any(|card| self.cards.contains(card))
    }

    /// Fails if the two have neither a title nor a card in common.
    pub fn model(&self, game: &Game, name: &str) -> Result<Arc<Model>, Error> {
        if !self.fits(game) {
            let message =
                format!("`{name}` was trained on {}, and knows no card of {}", excerpt(&self.game), game.name());
            return Err(Error::new(ErrorCode::BadRequest, message, "make one for this game with `cardlaw train`"));
        }
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        latest.take_if(|(own, _)| own.as_ptr() != Arc::as_ptr(&game.inner));
        let build = || (Arc::downgrade(&game.inner), Arc::new(Model::new(&game.inner, &self.weights)));
        Ok(Arc::clone(&latest.get_or_insert_with(build).1))
    }

    pub fn remark(&self, game: &Game, name: &str) -> Option<String> {
        let new: Vec<&str> = game.card_names().filter(|card| !self.cards.contains(*card)).collect();
        let more = (new.len() > MOST_NAMED).then(|| count(new.len() - MOST_NAMED, "other"));
        let names = list(new.iter().take(MOST_NAMED).map(|&card| card.to_owned()).chain(more), "and");
        let remark = match &new[..] {
            _ if !self.fits(game) => return None,
            _ if self.game != game.name() => format!("was trained on {}", excerpt(&self.game)),
            [] => return None,
            _ => format!("has never met {names}, and goes by types and numbers alone"),
        };
        Some(fit_to_print(&format!("note: `{name}` {remark}")))
    }
}
