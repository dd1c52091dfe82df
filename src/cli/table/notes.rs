//! What players have said of positions. Each note is a save of its own, in the folder where the table was started.

use std::path::PathBuf;

use cardlaw::save::{self, Note, Save};
use cardlaw::table::{ListedNote, Role};
use cardlaw::{Error, ErrorCode, Position};

const LONGEST: usize = 2_000;
/// A guest must not be able to fill the host's disk.
const MOST_BY_ONE: usize = 50;
const MOST_LISTED: usize = 500;

struct Listed {
    path: PathBuf,
    note: Note,
    moves: usize,
    /// The link that it came through, if it was left since the table started.
    link: Option<Role>,
}

pub struct Notes(Vec<Listed>);

impl Notes {
    /// Those that earlier tables of this game left, oldest first.
    pub fn find(title: &str) -> Notes {
        let start = format!("{}-note-", save::stem(title));
        let number = |name: &str| name.strip_prefix(&start)?.strip_suffix(".save.json")?.parse::<usize>().ok();
        let names = std::fs::read_dir(".").into_iter().flatten().flatten().map(|entry| entry.file_name());
        let mut files: Vec<(usize, PathBuf)> =
            names.filter_map(|name| Some((number(name.to_str()?)?, name.into()))).collect();
        files.sort();
        let listed = |(_, path): &(usize, PathBuf)| {
            let save = save::read(path).ok()?;
            Some(Listed { path: path.clone(), moves: save.moves.len(), note: save.note?, link: None })
        };
        Notes(files[files.len().saturating_sub(MOST_LISTED)..].iter().filter_map(listed).collect())
    }

    pub fn add(&mut self, position: &Position, link: Role, by: &str, text: &str) -> Result<(), Error> {
        let text = text.trim();
        if text.is_empty() || text.chars().count() > LONGEST {
            return Err(Error::new(
                ErrorCode::InvalidValue,
                format!("a note has 1 to {LONGEST} characters"),
                "write one of that length",
            ));
        }
        if self.0.iter().filter(|own| own.link == Some(link)).count() >= MOST_BY_ONE {
            return Err(Error::new(
                ErrorCode::OverLimit,
                format!("you have left {MOST_BY_ONE} notes"),
                "tell the host the rest",
            ));
        }
        let (mut save, note) = (position.to_save(), Note { by: by.to_owned(), text: text.to_owned() });
        save.note = Some(note.clone());
        let path = save::write_new(&save).map_err(|error| {
            Error::new(
                ErrorCode::UnwritableFile,
                format!("the note cannot be kept: {}", error.kind()),
                "the host's disk may be full",
            )
        })?;
        self.0.push(Listed { path, note, moves: save.moves.len(), link: Some(link) });
        Ok(())
    }

    pub fn read(&self, place: usize) -> Result<Save, Error> {
        save::read(
            &self
                .0
                .get(place)
                .ok_or_else(|| Error::new(ErrorCode::UnknownName, "there is no such note", "choose one of the list"))?
                .path,
        )
    }

    pub fn list(&self) -> Vec<ListedNote> {
        let listed = |Listed { path, note, moves, .. }: &Listed| ListedNote {
            by: note.by.clone(),
            text: note.text.clone(),
            moves: *moves,
            file: path.display().to_string(),
        };
        self.0.iter().map(listed).collect()
    }
}
