//! Keeps an unfinished game from being lost, however `play` is left.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::Position;
use crate::cli::INTERRUPTED;
use crate::cli::output::Output;
use crate::save::{Save, disk};

/// Holds a save that is kept up with the game, where the thread that answers a signal can reach it.
#[derive(Clone)]
pub struct Keeper(Arc<Mutex<Kept>>);

struct Kept {
    save: Save,
    is_at_risk: bool,
}

impl Keeper {
    pub fn new(position: &Position) -> Keeper {
        let keeper = Keeper(Arc::new(Mutex::new(Kept { save: position.to_save(), is_at_risk: true })));
        let on_signal = keeper.clone();
        // If no handler can be set, every other way of leaving still saves.
        let _ = ctrlc::set_handler(move || {
            on_signal.rescue(&mut Output::new(false));
            std::process::exit(INTERRUPTED);
        });
        keeper
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Call it after each move or undo.
    pub fn follow(&self, position: &Position) {
        let mut kept = self.kept();
        let moves = &mut kept.save.moves;
        moves.truncate(position.moves_made());
        moves.extend(position.played[moves.len()..].iter().map(|(_, text)| text.clone()));
        kept.is_at_risk = true;
    }

    /// The game is now this one, and needs no saving as it stands.
    pub fn rest(&self, position: &Position) {
        *self.kept() = Kept { save: position.to_save(), is_at_risk: false };
    }

    /// Saves the game under a new name, unless it is saved already. Gives whether it is safe.
    pub fn rescue(&self, out: &mut Output) -> bool {
        let mut kept = self.kept();
        if kept.is_at_risk {
            let written = disk::write_new(&kept.save);
            kept.is_at_risk = written.is_err();
            out.remark(&match written {
                Ok(path) => format!("\nThe game is saved. Go on with `cardlaw play --load {}`.", path.display()),
                Err(error) => format!("\nerror: the game could not be saved: {}", error.kind()),
            });
        }
        !kept.is_at_risk
    }
}
