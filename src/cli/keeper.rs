//! Keeps an unfinished game from being lost, however `play` or `table` is left.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::Position;
use crate::cli::INTERRUPTED;
use crate::cli::output::Output;
use crate::save::{Save, disk};

/// Holds a save that is kept up with the game, where the thread that answers a signal can reach it.
#[derive(Clone)]
pub struct Keeper {
    kept: Arc<Mutex<Kept>>,
    /// The command that is running.
    command: &'static str,
}

struct Kept {
    save: Save,
    is_at_risk: bool,
}

impl Keeper {
    pub fn new(position: &Position, command: &'static str) -> Keeper {
        let keeper =
            Keeper { kept: Arc::new(Mutex::new(Kept { save: position.to_save(), is_at_risk: true })), command };
        let on_signal = keeper.clone();
        // If no handler can be set, every other way of leaving still saves.
        let _ = ctrlc::set_handler(move || {
            on_signal.rescue(&mut Output::new(false));
            std::process::exit(INTERRUPTED);
        });
        keeper
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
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

    /// Saves the game under a new name, unless it is saved already.
    pub fn save(&self) -> std::io::Result<Option<PathBuf>> {
        let mut kept = self.kept();
        let path = kept.is_at_risk.then(|| disk::write_new(&kept.save)).transpose()?;
        kept.is_at_risk = false;
        Ok(path)
    }

    /// The same, and says so. Gives whether the game is safe.
    pub fn rescue(&self, out: &mut Output) -> bool {
        let saved = self.save();
        match &saved {
            Ok(None) => {}
            Ok(Some(path)) => out.remark(&format!(
                "\nThe game is saved. Go on with `cardlaw {} --load {}`.",
                self.command,
                path.display()
            )),
            Err(error) => out.remark(&format!("\nerror: the game could not be saved: {}", error.kind())),
        }
        saved.is_ok()
    }
}
