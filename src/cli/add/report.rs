//! What `cardlaw add` did with one bundle, as data and in words.

use std::collections::BTreeMap;

use cardlaw::Diagnostic;
use cardlaw::text::{count, normal_form};
use serde::Serialize;

use super::contents::LeftOut;
use super::merge::Change;
use super::record::Origin;
use super::trial::Trial;

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Added,
    Updated,
    #[default]
    UpToDate,
    /// This and the next two change nothing.
    FailsItsScenarios,
    ConflictsWithEdits,
    BreaksTheGame,
}

#[derive(Default, Serialize)]
pub struct Report {
    pub name: String,
    pub folder: String,
    pub status: Status,
    pub from: Origin,
    pub commit: Option<String>,
    pub earlier_commit: Option<String>,
    pub files: BTreeMap<String, Change>,
    /// The new names of the designer's versions of the files in conflict.
    pub set_aside: Vec<String>,
    pub left_out: Vec<LeftOut>,
    pub has_licence: bool,
    /// Of the bundle as the source has it.
    #[serde(flatten)]
    pub trial: Trial,
    /// What an update breaks, in the game or with the designer's edits.
    pub broken: Trial,
    /// The sentences that import it.
    pub imports: Vec<String>,
    /// What `check` would say of the game, once it has one of those.
    pub with_game: Vec<Diagnostic>,
}

fn short(commit: &str) -> String {
    commit.chars().take(10).collect()
}

impl Report {
    pub fn is_done(&self) -> bool {
        matches!(self.status, Status::Added | Status::Updated | Status::UpToDate)
    }

    fn headline(&self) -> String {
        let Report { name, folder, from, .. } = self;
        let commits = match (&self.earlier_commit, &self.commit) {
            (Some(then), Some(now)) if then != now => format!(", commit {} to {}", short(then), short(now)),
            (_, Some(now)) => format!(", commit {}", short(now)),
            _ => String::new(),
        };
        let source = format!("{}{commits}", from.source);
        match self.status {
            Status::Added => format!("Added {folder}, {} from {source}.", count(self.files.len(), "file")),
            Status::Updated => format!("Updated {folder} from {source}."),
            Status::UpToDate => format!("{folder} is up to date with {source}."),
            Status::FailsItsScenarios => {
                format!("Nothing was changed: {name} from {source} does not pass. `--force` takes it all the same.")
            }
            Status::ConflictsWithEdits => format!(
                "Nothing was changed: the update of {name} would replace your edits. `--force` takes it, and keeps each \
                 of your versions as FILE.mine."
            ),
            Status::BreaksTheGame => format!(
                "Nothing was changed: the update of {name} breaks what worked before. `--force` takes it all the same."
            ),
        }
    }

    fn lines(&self) -> Vec<String> {
        let mut lines = vec![self.headline()];
        if self.status != Status::Added && self.status != Status::FailsItsScenarios {
            lines.extend(self.files.iter().map(|(path, change)| match change {
                Change::Added => format!("  added     {path}"),
                Change::Changed => format!("  changed   {path}"),
                Change::Removed => format!("  removed   {path}"),
                Change::Kept => format!("  kept      {path}, as you left it"),
                Change::Conflict => format!("  conflict  {path}, changed both here and there"),
            }));
        }
        if !matches!(self.status, Status::Added | Status::Updated) {
            return lines;
        }
        lines.extend(self.set_aside.iter().map(|path| format!("Your version is now {}/{path}.", self.folder)));
        lines.extend(self.left_out.iter().map(|own| format!("Left out {}, as {}.", own.file, own.cause)));
        let passed = self.trial.scenarios.iter().filter(|scenario| scenario.passed).count();
        lines.push(match self.trial.scenarios.len() {
            0 if self.trial.is_sound() => "It has no scenarios.".to_owned(),
            all => format!("Its scenarios: {passed} passed, {} failed.", all - passed),
        });
        if self.status == Status::Added {
            if !self.has_licence {
                lines.push("It came with no licence, so ask its designer before you pass it on.".to_owned());
            }
            lines.push(format!(
                "To use it, write {}in your game:",
                if self.imports.len() > 1 { "any of these " } else { "" }
            ));
            lines.extend(self.imports.iter().map(|import| format!("  {import}")));
        }
        lines
    }

    pub fn text(&self) -> String {
        let mut text = self.trial.failures() + &self.broken.failures() + &normal_form(&self.lines().join("\n")) + "\n";
        if !self.with_game.is_empty() {
            text += &format!("\nWith that, `cardlaw check` would say:\n{}", Diagnostic::render_all(&self.with_game));
        }
        text
    }
}
