//! The disk, as the table's session uses it.

use cardlaw::save::Save;
use cardlaw::table::{Company, ListedNote, Occasion, Role, Storage};
use cardlaw::{Error, ErrorCode, Game, Position, Seating};

use super::notes::Notes;
use super::record::RecordFile;
use super::watch::Watch;
use crate::cli::autosave::Autosave;

pub struct Disk {
    pub watch: Watch,
    pub autosave: Autosave,
    pub notes: Notes,
    /// Only a shared table has one.
    pub record: Option<RecordFile>,
}

impl Storage for Disk {
    fn changed_files(&mut self) -> Option<Vec<Result<Game, Error>>> {
        self.watch.changed_files()
    }

    fn art(&self) -> Vec<String> {
        self.watch.images.now().keys().cloned().collect()
    }

    fn begin(&mut self, position: &Position) {
        self.autosave.rest(position);
    }

    fn follow(&mut self, position: &Position, seating: &Seating) {
        self.autosave.follow(position, seating);
    }

    fn keep(&mut self, position: &Position, company: &Company) {
        if let Some(record) = &mut self.record {
            record.keep(position, company);
        }
    }

    fn save(&mut self, position: &Position, occasion: Occasion) -> Result<Option<String>, Error> {
        let saved = match occasion {
            Occasion::Asked | Occasion::Rewound => self.autosave.save_now(position),
            Occasion::Replaced => self.autosave.save(),
        };
        let saved = saved.map_err(|error| {
            let message = format!("the game cannot be saved: {}", error.kind());
            Error::new(ErrorCode::UnwritableFile, message, "it is still on the table; make room on the disk")
        })?;
        Ok(saved.map(|path| format!("as {}", path.display())))
    }

    fn notes(&self) -> Vec<ListedNote> {
        self.notes.list()
    }

    fn add_note(&mut self, position: &Position, role: Role, by: &str, text: &str) -> Result<(), Error> {
        self.notes.add(position, role, by, text)
    }

    fn read_note(&self, place: usize) -> Result<Save, Error> {
        self.notes.read(place)
    }
}
