//! The steps that add or update one bundle: fetch, test, merge, replace, and test the game.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use cardlaw::{Error, ORIGIN_FILE};
use tempfile::TempDir;

use super::contents::Contents;
use super::folder::{Installed, Replacement};
use super::merge::{self, Change, Digests};
use super::record::{Origin, Record, digest};
use super::report::{Report, Status};
use super::trial::{self, Trial};
use super::{BUNDLES, git};

/// Each is loaded with the game, so a source of many files must not take long.
const MOST_TRIED_WITH_GAME: usize = 10;

/// What is under way. Dropping it undoes it, which a signal's handler does too.
#[derive(Default)]
struct Unfinished {
    checkout: Option<TempDir>,
    replacement: Option<Replacement>,
}

static UNFINISHED: Mutex<Unfinished> = Mutex::new(Unfinished { checkout: None, replacement: None });

fn unfinished() -> MutexGuard<'static, Unfinished> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Undoes what is under way, and keeps the lock, so that nothing more is begun before the process ends.
pub fn abandon() {
    let mut unfinished = unfinished();
    *unfinished = Unfinished::default();
    std::mem::forget(unfinished);
}

pub struct Job<'a> {
    pub game: &'a Path,
    pub name: &'a str,
    pub origin: Origin,
    /// Its record so far, unless it is new.
    pub earlier: Option<Record>,
    pub force: bool,
}

/// As a person would write it, with no `./` in front.
pub fn bundle_folder(game: &Path, name: &str) -> PathBuf {
    game.strip_prefix(".").unwrap_or(game).join(BUNDLES).join(name)
}

impl Job<'_> {
    pub fn run(&self) -> Result<Report, Error> {
        let report = self.attempt();
        *unfinished() = Unfinished::default();
        report
    }

    fn attempt(&self) -> Result<Report, Error> {
        let folder = bundle_folder(self.game, self.name);
        let from = Origin { source: git::without_secrets(&self.origin.source), ..self.origin.clone() };
        let (contents, commit) = self.fetch(&from.source, &folder)?;
        let sha256: Digests = contents.files.iter().map(|(path, bytes)| (path.clone(), digest(path, bytes))).collect();
        let record = Record { from, commit, sha256 };
        let installed = if self.earlier.is_some() { Installed::read(&folder)? } else { Installed::default() };
        let came = self.earlier.as_ref().map(|earlier| earlier.sha256.clone()).unwrap_or_default();
        let entry_points = contents.entry_points(self.origin.name());
        let mut report = Report {
            name: self.name.to_owned(),
            folder: folder.display().to_string(),
            from: record.from.clone(),
            commit: record.commit.clone(),
            earlier_commit: self.earlier.as_ref().and_then(|earlier| earlier.commit.clone()),
            files: merge::changes(&came, &installed.digests, &record.sha256),
            left_out: contents.left_out.clone(),
            has_licence: contents.has_licence(),
            imports: entry_points.iter().map(|path| format!("import \"{BUNDLES}/{}/{path}\".", self.name)).collect(),
            ..Report::default()
        };

        if report.files.values().all(|change| *change == Change::Kept) {
            if self.earlier.as_ref() != Some(&record) {
                cardlaw::Draft::new(&folder.join(ORIGIN_FILE))?.finish_with(&record.text())?;
            }
            return Ok(report);
        }
        report.trial = Trial::of_bundle(&contents);
        if !self.force && !report.trial.is_sound() {
            return Ok(Report { status: Status::FailsItsScenarios, ..report });
        }
        if !self.force && report.files.values().any(|change| *change == Change::Conflict) {
            return Ok(Report { status: Status::ConflictsWithEdits, ..report });
        }

        // The designer's edits were not in the bundle that has just been tried.
        let is_edited = report.files.values().any(|change| *change == Change::Kept);
        let tried: &[&Path] = if is_edited { &[self.game, &folder] } else { &[self.game] };
        let before = self.earlier.is_some().then(|| Trial::of_folders(tried));
        {
            let mut unfinished = unfinished();
            let replacement = unfinished.replacement.insert(Replacement::new(&folder)?);
            report.set_aside = fill(replacement, &contents, &installed, &report)?;
            replacement.write(ORIGIN_FILE, record.text().as_bytes())?;
            replacement.put_in_place()?;
        }
        if let Some(before) = before {
            report.broken = Trial::of_folders(tried).since(&before);
            if !self.force && !report.broken.is_sound() {
                return Ok(Report { status: Status::BreaksTheGame, ..report });
            }
        }
        if let Some(replacement) = unfinished().replacement.take() {
            replacement.keep();
        }

        if self.earlier.is_some() {
            return Ok(Report { status: Status::Updated, ..report });
        }
        let files = entry_points.iter().take(MOST_TRIED_WITH_GAME).map(|path| folder.join(path));
        let with_game = trial::with_game(self.game, files);
        Ok(Report { status: Status::Added, with_game, ..report })
    }

    fn fetch(&self, shown: &str, folder: &Path) -> Result<(Contents, Option<String>), Error> {
        let scratch = TempDir::new().map_err(|error| Error::unwritable(&std::env::temp_dir(), error.kind()))?;
        let scratch = unfinished().checkout.insert(scratch).path().to_owned();
        let source = self.origin.fetch(self.game, &scratch)?;
        let copy = self.game.canonicalize().unwrap_or_default().join(BUNDLES).join(self.name);
        if copy.starts_with(&source.bundle) || source.bundle.starts_with(&copy) {
            let message = format!("`{shown}` cannot be copied into `{}`, as one holds the other", folder.display());
            return Err(Error::request(message, "name the bundle's own folder or file"));
        }
        Ok((Contents::gather(&source, shown)?, source.commit))
    }
}

/// Gives the new version the source's files and the designer's. It gives the new names of those that were in conflict.
fn fill(new: &Replacement, contents: &Contents, installed: &Installed, report: &Report) -> Result<Vec<String>, Error> {
    let mut set_aside = Vec::new();
    for (path, place) in &installed.places {
        match report.files.get(path) {
            None | Some(Change::Kept) => new.carry_over(place, place)?,
            Some(Change::Conflict) => {
                let mut name = format!("{path}.mine");
                while installed.places.contains_key(&name) || contents.files.contains_key(&name) {
                    name += ".mine";
                }
                new.carry_over(place, Path::new(&name))?;
                set_aside.push(name);
            }
            Some(Change::Added | Change::Changed | Change::Removed) => {}
        }
    }
    for (path, bytes) in &contents.files {
        if report.files.get(path).is_some_and(|change| *change != Change::Kept) {
            new.write(path, bytes)?;
        }
    }
    Ok(set_aside)
}
