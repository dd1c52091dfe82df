//! Results go to standard output, and diagnostics to standard error. Colour is dropped where it is not wanted.

use std::collections::BTreeSet;
use std::io::{self, Write};

pub use cardlaw::text::BOLD;
use cardlaw::{Bot, Diagnostic, Error, Game};
use serde::Serialize;

pub enum Answer {
    Yes,
    No,
    /// By a signal, with the status that stands for it.
    CutShort(u8),
}

impl From<bool> for Answer {
    fn from(yes: bool) -> Answer {
        if yes { Answer::Yes } else { Answer::No }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Unanswered(#[from] Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub type Outcome = Result<Answer, Failure>;

/// JSON need not escape the upper control codes, but a terminal obeys them.
pub fn json_line(value: &impl Serialize) -> io::Result<String> {
    let mut line = String::new();
    for letter in serde_json::to_string(value)?.chars() {
        if letter.is_control() { line += &format!("\\u{:04x}", u32::from(letter)) } else { line.push(letter) }
    }
    Ok(line + "\n")
}

pub struct Output {
    pub json: bool,
    warned: Vec<Diagnostic>,
}

impl Output {
    pub fn new(json: bool) -> Output {
        Output { json, warned: Vec::new() }
    }

    /// Writes whole lines.
    pub fn say(&mut self, text: &str) -> io::Result<()> {
        writeln!(anstream::stdout().lock(), "{}", text.trim_end_matches('\n'))
    }

    /// Writes `value` if JSON was asked for, and `text` if not.
    pub fn answer(&mut self, value: &impl Serialize, text: impl FnOnce() -> String) -> io::Result<()> {
        if self.json { io::stdout().write_all(json_line(value)?.as_bytes()) } else { self.say(&text()) }
    }

    /// Other warnings wait for `check`, but a misread file changes the game that is about to be used. Several games
    /// may share a file, so each warning is given once.
    pub fn warn_of_misreading(&mut self, game: &Game) {
        let mut warnings = game.reading_warnings();
        warnings.retain(|warning| !self.warned.contains(warning));
        if !warnings.is_empty() {
            self.remark(&Diagnostic::render_all(&warnings));
        }
        self.warned.extend(warnings);
    }

    /// Notes any of these bots whose file was trained on other cards.
    pub fn remark_on_bots(&mut self, bots: &[Bot], game: &Game) {
        let remarks: BTreeSet<String> = bots.iter().filter_map(|bot| bot.remark(game)).collect();
        remarks.iter().for_each(|remark| self.remark(remark));
    }

    pub fn remark(&mut self, text: &str) {
        // If this fails, there is nowhere left to say so.
        let _ = writeln!(anstream::stderr().lock(), "{}\n", text.trim_end_matches('\n'));
    }
}

/// Lines of a log, set in.
pub fn indented(lines: &[String]) -> String {
    lines.iter().map(|line| format!("  {line}\n")).collect()
}
