//! Bots by the names that `--bots` takes, and seating them at a game that is under way.

pub mod file;
mod hint;
mod seating;

use std::path::Path;
use std::sync::Arc;

use cardlaw_lang::english::{excerpt, suggest};
use cardlaw_lang::source::normal_form;
use cardlaw_solver::{Bot, Bots, Policy};
use file::BotFile;
pub use hint::{HINT_PLAYOUTS, Hint};
pub use seating::Seating;

use crate::position::Played;
use crate::{Error, Game, Position};

/// `random`, a strategy or a file, by itself or after `search:N+`.
#[derive(Clone, Debug)]
pub struct BotName {
    playouts: Option<u32>,
    policy: String,
    /// What the file of that name held, if there is one.
    file: Option<Result<Arc<BotFile>, Error>>,
}

const RANDOM: &str = "random";

impl std::str::FromStr for BotName {
    type Err = String;

    fn from_str(text: &str) -> Result<BotName, String> {
        let (text, mut playouts) = (text.trim(), None);
        let mut policy = text;
        if let Some(rest) = text.strip_prefix("search:") {
            let (number, rest) = rest.split_once('+').unwrap_or((rest, RANDOM));
            let number = number.trim().parse().ok().filter(|number| (1..=Bot::MOST_PLAYOUTS).contains(number));
            let refusal = || format!("write `search:N` with 1 to {} playouts, or `search:N+BOT`", Bot::MOST_PLAYOUTS);
            (playouts, policy) = (Some(number.ok_or_else(refusal)?), rest.trim());
        }
        let file = Some(Path::new(policy)).filter(|path| path.is_file()).map(|path| BotFile::read(path).map(Arc::new));
        Ok(BotName { playouts, policy: policy.to_owned(), file })
    }
}

impl std::fmt::Display for BotName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let policy = cardlaw_lang::diagnostic::fit_to_print(&self.policy);
        match self.playouts {
            Some(playouts) if policy == RANDOM => write!(f, "search:{playouts}"),
            Some(playouts) => write!(f, "search:{playouts}+{policy}"),
            None => write!(f, "{policy}"),
        }
    }
}

impl BotName {
    /// The game's own strategies come before a file of the same name.
    fn built_in(&self, game: &Game) -> Option<Policy> {
        let wanted = normal_form(&self.policy).to_lowercase();
        let strategy = game.inner.code().strategies.iter().position(|own| own.name.to_lowercase() == wanted);
        strategy.map(Policy::Strategy).or((wanted == RANDOM).then_some(Policy::Random))
    }

    pub(crate) fn in_game(&self, game: &Game) -> Result<Bot, Error> {
        let policy = match (self.built_in(game), self.file.clone()) {
            (Some(policy), _) => policy,
            (None, Some(file)) => Policy::Learnt(Arc::new(file?.model(game, &self.policy)?)),
            (None, None) => {
                let known = || {
                    [RANDOM, "search:200"].into_iter().chain(game.inner.code().strategies.iter().map(|own| &*own.name))
                };
                let help = suggest(&self.policy, known(), "or give a file that `cardlaw train` wrote");
                let message = format!("`{}` is no bot of this game, and no file", excerpt(&normal_form(&self.policy)));
                return Err(Error::request(message, help));
            }
        };
        Ok(Bot { policy, playouts: self.playouts })
    }

    /// What its user should know, if its file was trained on other cards.
    pub fn remark(&self, game: &Game) -> Option<String> {
        self.file.as_ref().filter(|_| self.built_in(game).is_none())?.as_ref().ok()?.remark(game, &self.policy)
    }
}

impl Position {
    /// Bots that have followed this game so far.
    pub(crate) fn seat_bots(&mut self, seats: &[Bot], seed: u64) -> Bots {
        let (mut bots, made) = (Bots::new(seats, seed), self.moves_made());
        let searches = seats.iter().any(|bot| bot.playouts.is_some());
        let first = if searches { made.saturating_sub(Bots::MEMORY) } else { made };
        let action = |played: &Played| {
            if let Played::Move(action) | Played::Set(action, _) = played { Some(*action) } else { None }
        };
        self.played
            .iter()
            .take(first)
            .filter_map(|(played, _)| action(played))
            .for_each(|own| bots.recall(&self.game.inner, own));
        if first < made {
            let mut past = self.clone();
            past.go_back_to(first);
            for (played, _) in self.played_from(first) {
                action(played).into_iter().for_each(|own| bots.observe(&past.inner, own));
                played.run(&mut past.inner, &mut past.solver);
            }
        }
        bots
    }
}
