//! Lines from the person playing: edited, with history and completion, at a terminal, and plain from a pipe.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use cardlaw::text::normal_form;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::{CompletionType, Config, Context, Editor};

/// A longer line is read as several.
const LONGEST_LINE: u64 = 1 << 16;

const CLEAR_SCROLLBACK: &str = "\x1b[3J";

pub struct Input {
    editor: Option<Editor<Completions, MemHistory>>,
}

/// What Tab can finish: a whole line, or else a card's name at the end of one.
struct Completions {
    lines: Vec<String>,
    cards: Vec<String>,
}

impl Completer for Completions {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = line[..cursor].to_lowercase();
        let starting = |known: &[String], start: &str| {
            known.iter().filter(|whole| whole.to_lowercase().starts_with(start)).cloned().collect::<Vec<_>>()
        };
        let from = if typed.starts_with("why ") { "why ".len() } else { 0 };
        let lines = (from, starting(&self.lines, &typed[from..]));
        let word_starts = [0].into_iter().chain(line[..cursor].match_indices(' ').map(|(at, _)| at + 1));
        let cards = word_starts.map(|at| (at, starting(&self.cards, &line[at..cursor].to_lowercase())));
        Ok([lines].into_iter().chain(cards).find(|(_, found)| !found.is_empty()).unwrap_or_default())
    }
}

impl rustyline::hint::Hinter for Completions {
    type Hint = String;
}
impl rustyline::highlight::Highlighter for Completions {}
impl rustyline::validate::Validator for Completions {}
impl rustyline::Helper for Completions {}

impl Input {
    pub fn new() -> io::Result<Input> {
        let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
        let editor = (io::stdin().is_terminal() && io::stdout().is_terminal())
            .then(|| Editor::with_history(config, MemHistory::new()));
        if editor.is_some() {
            super::signals::remember_terminal();
        }
        Ok(Input { editor: editor.transpose().map_err(io::Error::other)? })
    }

    pub fn is_terminal(&self) -> bool {
        self.editor.is_some()
    }

    pub fn offer<'a>(&mut self, commands: &[&str], moves: Vec<String>, cards: impl Iterator<Item = &'a str>) {
        let Some(editor) = &mut self.editor else { return };
        let lines = moves.into_iter().chain(commands.iter().map(|command| (*command).to_owned())).collect();
        editor.set_helper(Some(Completions { lines, cards: cards.map(str::to_owned).collect() }));
    }

    /// Gives nothing at the end of the input, and on Ctrl-C.
    pub fn read(&mut self, prompt: &str) -> io::Result<Option<String>> {
        if let Some(editor) = &mut self.editor {
            return match editor.readline(prompt) {
                Ok(line) => Ok(Some(normal_form(&line))),
                Err(ReadlineError::Eof | ReadlineError::Interrupted) => Ok(None),
                Err(error) => Err(io::Error::other(error)),
            };
        }
        let mut bytes = Vec::new();
        if io::stdin().lock().take(LONGEST_LINE).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        let line = normal_form(&String::from_utf8_lossy(&bytes)).trim().to_owned();
        // A transcript should read as it would at a terminal.
        writeln!(anstream::stdout().lock(), "{prompt}{line}")?;
        Ok(Some(line))
    }

    /// Clears one person's cards from the screen and the history, and waits for the next. Gives whether they are there.
    pub fn hand_over(&mut self, seat: &str) -> io::Result<bool> {
        if self.is_terminal() && self.read(&format!("{seat} is next. Press Enter to hide your cards. "))?.is_none() {
            return Ok(false);
        }
        self.wait_for(seat)
    }

    /// The same, when nobody's cards are on the screen.
    pub fn wait_for(&mut self, seat: &str) -> io::Result<bool> {
        let Some(editor) = &mut self.editor else { return Ok(true) };
        editor.clear_history().and_then(|()| editor.clear_screen()).map_err(io::Error::other)?;
        write!(io::stdout(), "{CLEAR_SCROLLBACK}").and_then(|()| io::stdout().flush())?;
        Ok(self.read(&format!("Pass the terminal to {seat}, then press Enter. "))?.is_some())
    }
}
