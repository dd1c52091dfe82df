//! Lines from the person playing: edited, with history and completion, at a terminal, and plain from a pipe.

use std::io::{self, BufRead, IsTerminal, Read, Write};

use cardlaw_lang::ids::Seat;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::history::MemHistory;
use rustyline::{CompletionType, Config, Context, Editor};

/// A longer line is read as several.
const LONGEST_LINE: u64 = 1 << 16;

pub struct Input {
    editor: Option<Editor<Completions, MemHistory>>,
}

/// Whole lines that Tab can finish.
struct Completions(Vec<String>);

impl Completer for Completions {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = line[..cursor].to_lowercase();
        // Until its command is typed, a command's many arguments would drown the moves.
        let is_next = |whole: &&String| {
            !["why ", "card "]
                .iter()
                .any(|command| whole.starts_with(command) && whole != command && !typed.starts_with(command))
        };
        Ok((
            0,
            self.0.iter().filter(|whole| whole.to_lowercase().starts_with(&typed)).filter(is_next).cloned().collect(),
        ))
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
        Ok(Input { editor: editor.transpose().map_err(io::Error::other)? })
    }

    pub fn offer<'a>(&mut self, commands: &[&str], moves: Vec<String>, cards: impl Iterator<Item = &'a str>) {
        let Some(editor) = &mut self.editor else { return };
        let asked: Vec<String> = moves
            .iter()
            .map(|action| format!("why {action}"))
            .chain(cards.map(|card| format!("card {card}")))
            .collect();
        editor.set_helper(Some(Completions(
            moves.into_iter().chain(commands.iter().map(|command| (*command).to_owned())).chain(asked).collect(),
        )));
    }

    /// Gives nothing at the end of the input, and on Ctrl-C.
    pub fn read(&mut self, prompt: &str) -> io::Result<Option<String>> {
        if let Some(editor) = &mut self.editor {
            return match editor.readline(prompt) {
                Ok(line) => Ok(Some(line)),
                Err(ReadlineError::Eof | ReadlineError::Interrupted) => Ok(None),
                Err(error) => Err(io::Error::other(error)),
            };
        }
        let mut bytes = Vec::new();
        if io::stdin().lock().take(LONGEST_LINE).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim().to_owned();
        // A transcript should read like a session at a terminal.
        writeln!(anstream::stdout().lock(), "{prompt}{line}")?;
        Ok(Some(line))
    }

    /// Clears one person's cards from the screen, and waits for the next. Gives whether they are there.
    pub fn hand_over(&mut self, seat: Seat) -> io::Result<bool> {
        let Some(editor) = &mut self.editor else { return Ok(true) };
        editor.clear_screen().map_err(io::Error::other)?;
        Ok(self.read(&format!("Pass the terminal to {seat}, then press Enter. "))?.is_some())
    }
}
