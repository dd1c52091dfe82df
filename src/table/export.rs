//! A table as data that opens on any machine: the rules under names that hold no path, the position, and who plays.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;

use cardlaw_lang::source::{SourceFile, Sources, Unreadable};
use cardlaw_lang::split_tab;
use serde::{Deserialize, Serialize};

use crate::files::archive::Archive;
use crate::files::{Files, tidy_path};
use crate::save::Save;
use crate::{Bot, Error, Game, Position, Seating, fresh_seed};

/// What `cardlaw export` puts in a page, but for the art. It holds any trained bot too.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Export {
    save: Save,
    deals_afresh: bool,
    people: usize,
    bots: Vec<Bot>,
}

impl Export {
    /// If it `deals_afresh`, only the game and the number of players are taken from the position.
    pub fn new(position: &Position, seating: &Seating, deals_afresh: bool) -> Result<Export, Error> {
        let mut position = position.clone();
        position.game.archive = without_paths(&position.game)?.archive;
        Ok(Export { save: position.to_save(), deals_afresh, people: seating.people, bots: seating.bots().to_vec() })
    }

    /// Where a visitor starts.
    pub fn position(&self) -> Result<Position, Error> {
        let position = self.save.open(None)?;
        if self.deals_afresh { position.game.start(position.players(), fresh_seed()) } else { Ok(position) }
    }

    /// Who plays.
    pub fn seating(&self) -> Result<Seating, Error> {
        Seating::new(self.people, self.bots.clone())
    }
}

impl Game {
    /// The name and the text of each file that it was loaded from, but for the standard bundles. Its own is the first.
    pub fn texts(&self) -> Vec<(String, String)> {
        own_files(&self.archive).map(|file| (file.name, file.text.to_string())).collect()
    }

    /// Loads it again, with these texts in place of the [`Game::texts`] of the same names.
    pub fn edited(&self, texts: &BTreeMap<String, String>) -> Result<Game, Error> {
        self.altered(&|file, _| {
            if let Some(text) = texts.get(&file.name) {
                file.text = text.as_str().into();
            }
        })
    }

    fn altered(&self, alter: Alteration) -> Result<Game, Error> {
        Game::read(&Altered { archive: &self.archive, alter }, &self.request_again())
    }
}

fn own_files(archive: &Archive) -> impl Iterator<Item = SourceFile> {
    let files = (0..).map_while(|place: usize| archive.file(&place.to_string(), None).ok());
    files.filter(|file| archive.bundle(file.key.trim_start_matches("std.")).is_none())
}

/// Where an import leads, from the game's folder. It gives nothing for a place outside that.
fn beside(importer: &str, path: &str) -> Option<String> {
    let is_relative = !path.starts_with(['/', '\\']) && !path.contains(':');
    tidy_path(&Path::new(importer).parent().filter(|_| is_relative)?.join(path))
}

/// Names each file by its path from the game's folder, or by its bare name if it lies elsewhere.
fn without_paths(game: &Game) -> Result<Game, Error> {
    let names = RefCell::new(BTreeMap::<String, String>::new());
    game.altered(&|file, import| {
        let mut names = names.borrow_mut();
        if !names.contains_key(&file.key) {
            let start = split_tab(&file.name).0.rfind(['/', '\\']).map_or(0, |slash| slash + 1);
            let path = import.and_then(|(importer, path)| beside(names.get(importer)?, split_tab(path).0));
            let folder = path.as_ref().and_then(|path| Some(&path[..=path.rfind('/')?]));
            let mut name = format!("{}{}", folder.unwrap_or_default(), &file.name[start..]);
            while names.values().any(|taken| *taken == name) {
                name.insert_str(0, "other/");
            }
            names.insert(file.key.clone(), name);
        }
        file.name.clone_from(&names[&file.key]);
    })
}

/// Changes a file as it is read. It is also given the key of its importer, and the path that that named.
type Alteration<'a> = &'a dyn Fn(&mut SourceFile, Option<(&str, &str)>);

struct Altered<'a> {
    archive: &'a Archive,
    alter: Alteration<'a>,
}

impl Sources for Altered<'_> {
    fn file(&self, path: &str, importer: Option<&str>) -> Result<SourceFile, Unreadable> {
        // An edit may import a file from another place than before.
        let by_name = || {
            let name = beside(&self.archive.file(importer?, None).ok()?.name, path)?;
            own_files(self.archive).find(|file| file.name == name)
        };
        let found = self.archive.file(path, importer).ok().or_else(by_name);
        let mut file = found
            .ok_or_else(|| Unreadable::new("it is none of this game's files", "write its sentences in one of them"))?;
        (self.alter)(&mut file, importer.map(|importer| (importer, path)));
        Ok(file)
    }

    fn bundle(&self, name: &str) -> Option<SourceFile> {
        self.archive.bundle(name).or_else(|| Files.bundle(name))
    }

    fn bundle_names(&self) -> Vec<String> {
        Files.bundle_names()
    }
}
