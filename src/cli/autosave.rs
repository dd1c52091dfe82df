//! Keeps an unfinished game from being lost, however `play` or `table` ends.
//!
//! A person's game is on the disk from their first move, in one file that is written again as it goes. The file is
//! removed when the game ends or is saved elsewhere, so the folder is left as a clean exit would leave it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cardlaw::save::{self, Save};
use cardlaw::{Position, Seating, Status};

use super::output::Output;
use super::signals::{self, INTERRUPTED};

/// Holds a save that is kept up with the game, where the thread that answers a signal can reach it.
#[derive(Clone)]
pub struct Autosave(Arc<Mutex<Progress>>);

struct Progress {
    save: Save,
    /// Whether leaving now would lose something.
    is_at_risk: bool,
    /// The file that follows the game, once there is one.
    file: Option<PathBuf>,
    /// `play` or `table`, with any flags that should be given again.
    command: String,
    seating_flags: String,
    /// Whether to name the file when it is first written. After a kill, nothing else would.
    announces: bool,
    has_failed: bool,
}

impl Progress {
    fn write(&mut self) -> io::Result<&Path> {
        let written = self.file.take().filter(|file| save::rewrite(&self.save, file).is_ok());
        Ok(self.file.insert(written.map_or_else(|| save::write_new(&self.save), Ok)?))
    }

    fn remove_file(&mut self) {
        if let Some(file) = self.file.take() {
            // One that cannot be removed is a whole save, and does no harm.
            let _ = std::fs::remove_file(file);
        }
    }

    fn resumption(&self, file: &Path) -> String {
        format!("`cardlaw {} --load {}{}`", self.command, file.display(), self.seating_flags)
    }
}

impl Autosave {
    pub fn new(position: &Position, command: String, seating: &Seating, announces: bool) -> Autosave {
        let (save, seating_flags) = (position.to_save(), seating.flags(position));
        let progress =
            Progress { save, is_at_risk: true, file: None, command, seating_flags, announces, has_failed: false };
        let autosave = Autosave(Arc::new(Mutex::new(progress)));
        let on_signal = autosave.clone();
        signals::on_termination(move |_| {
            on_signal.rescue(&mut Output::new(false));
            Some(INTERRUPTED)
        });
        autosave
    }

    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Call it after each move or undo, and when the game is played again under other rules.
    pub fn follow(&self, position: &Position, seating: &Seating) {
        let progress = &mut *self.progress();
        progress.save.keep_up_with(position);
        (progress.is_at_risk, progress.seating_flags) =
            (position.status() != Status::Finished, seating.flags(position));
        if !progress.is_at_risk {
            return progress.remove_file();
        }
        // Between two people's decisions, the bots can make their moves again.
        let last = seating.last_decision(position);
        let is_due = last == position.moves_made().checked_sub(1)
            || position.to_move().is_none_or(|seat| seating.is_person(seat));
        if !is_due || last.is_none() && progress.file.is_none() {
            return;
        }
        let is_first = progress.file.is_none();
        let remark = match progress.write().map(Path::to_owned) {
            Ok(file) if is_first && progress.announces => {
                format!("The game is kept as it goes. If it is cut off, go on with {}.", progress.resumption(&file))
            }
            Err(error) if !std::mem::replace(&mut progress.has_failed, true) => {
                format!("warning: the game cannot be kept on the disk as it goes: {}", error.kind())
            }
            _ => return,
        };
        Output::new(false).remark(&remark);
    }

    /// The game is now this one, and needs no saving as it stands.
    pub fn rest(&self, position: &Position) {
        let progress = &mut *self.progress();
        progress.remove_file();
        (progress.save, progress.is_at_risk) = (position.to_save(), false);
    }

    /// The same, for a game that has just been saved as `path`, which may be the very file that followed it.
    pub fn rest_in(&self, position: &Position, path: &Path) {
        self.progress().file.take_if(|own| own.canonicalize().ok() == path.canonicalize().ok());
        self.rest(position);
    }

    /// Saves the game as it stands, in a file that later moves leave alone.
    pub fn save_now(&self, position: &Position) -> io::Result<Option<PathBuf>> {
        let mut progress = self.progress();
        progress.save.keep_up_with(position);
        progress.is_at_risk = true;
        drop(progress);
        self.save()
    }

    /// The same, unless it is saved already.
    pub fn save(&self) -> io::Result<Option<PathBuf>> {
        let mut progress = self.progress();
        if progress.is_at_risk {
            progress.write()?;
        }
        progress.is_at_risk = false;
        Ok(progress.file.take())
    }

    /// The same, and says so. Gives whether the game is safe.
    pub fn rescue(&self, out: &mut Output) -> bool {
        let saved = self.save();
        match &saved {
            Ok(None) => {}
            Ok(Some(file)) => {
                out.remark(&format!("\nThe game is saved. Go on with {}.", self.progress().resumption(file)))
            }
            Err(error) => out.remark(&format!("\nerror: the game could not be saved: {}", error.kind())),
        }
        saved.is_ok()
    }
}
