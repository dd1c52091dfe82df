//! `cardlaw play`: a game in the terminal, for people and bots.

use std::time::Duration;

use cardlaw::text::{count, seat_name};
use cardlaw::{Error, ErrorCode, Explanation, Move, Position, Rule, Seating, Status, fresh_seed};
use clap::Args;

use super::autosave::Autosave;
use super::input::Input;
use super::output::{Answer, BOLD, Failure, Outcome, Output, indented};
use super::seating::SeatingArgs;
use super::setup::PositionArgs;

#[derive(Args)]
pub struct PlayArgs {
    #[command(flatten)]
    pub position: PositionArgs,
    #[command(flatten)]
    seating: SeatingArgs,
    /// Stop when bots have made this many decisions in a row
    #[arg(long, value_name = "N", default_value_t = cardlaw::playtest::MAX_DECISIONS)]
    max_decisions: u64,
    /// Hide nothing, show each rule as it fires, and run any effect sentence typed at the prompt
    #[arg(long)]
    debug: bool,
}

const HELP: &str = "  3, play oak arm     make a move, by its number or in words
  why play oak arm    say why a move is allowed or not, and what would make it legal
  why oak arm         tell a card's story, or a rule's; `why P1.Score` tells a value's
  why line 12         say what led to a line of the log
  more                the rules and the source behind the last answer
  hint                the moves that a bot in your place likes best, and what it expects of them
  card oak arm        read a card; `cards` reads all that you can see
  table, moves        show them again
  panel stores        read a panel; `panels` reads them all
  messages            what you have been told in this turn
  log                 all that has happened
  rules               the rules in force
  undo                take back your last move
  save FILE           save the game; `load FILE` opens one
  quit                leave the game, which is saved";

const DEBUG_HELP: &str = "  P1.Score += 5.      run an effect; the full stop tells it from a move";

/// So much of the log is shown of an effect that fails, since it may have been an endless loop.
const BEFORE_A_FAULT: usize = 40;
const HINT_TIME: Duration = Duration::from_secs(5);

const COMMANDS: &[&str] = &[
    "why ", "more", "hint", "card ", "cards", "table", "moves", "panel ", "panels", "messages", "log", "rules", "undo",
    "save ", "load ", "help", "quit",
];

pub fn run(arguments: &PlayArgs, out: &mut Output) -> Outcome {
    if out.json {
        return Err(Error::new(
            ErrorCode::Unsupported,
            "`play` has no JSON form",
            "ask `legal --json` and `why --json`, with `--move`",
        )
        .into());
    }
    let position = arguments.position.position_with(fresh_seed(), out)?;
    let players = position.players();
    let seating = arguments.seating.seating(&position, out)?;
    let title = position.game().name();
    out.say(&format!("{BOLD}{title}{BOLD:#}, for {}. Type `help` for the commands.", count(players, "player")))?;
    let (input, command) = (Input::new()?, if arguments.debug { "play --debug" } else { "play" });
    let autosave = Autosave::new(&position, command.to_owned(), &seating, input.is_terminal());
    if arguments.position.load.is_some() {
        autosave.rest(&position);
    }
    let mut session = Session {
        position,
        out,
        input,
        autosave,
        seating,
        has_moved: false,
        told: vec![0; players],
        at_terminal: None,
        debug: arguments.debug,
        last_answer: None,
    };
    let answer = session.play(arguments.max_decisions);
    // A game between bots is played again from its seed.
    let is_kept = arguments.seating.people == 0
        || session.position.status() == Status::Finished
        || session.autosave.rescue(session.out);
    // Not before, since the seed gives away every card.
    if session.position.start().scenario.is_none() {
        session.out.remark(&format!("\nThis deal was `--seed {}`.", session.position.start().seed));
    }
    if is_kept {
        answer
    } else {
        Err(Error::new(ErrorCode::UnsavedGame, "the unfinished game is lost", "its seed gives the same deal again")
            .into())
    }
}

fn unquoted(file: &str) -> &str {
    file.trim_matches(['"', '\'', '“', '”'])
}

struct Session<'o> {
    position: Position,
    out: &'o mut Output,
    input: Input,
    autosave: Autosave,
    seating: Seating,
    /// Whether a person has moved since this game was started or loaded.
    has_moved: bool,
    /// How much of the log each seat has been shown.
    told: Vec<usize>,
    /// Whose cards are on the screen.
    at_terminal: Option<usize>,
    debug: bool,
    /// What `more` gives in full.
    last_answer: Option<Explanation>,
}

/// What a typed line comes to.
enum Reply {
    Move(Move),
    /// The words so far fit several moves.
    Which(String, Vec<Move>),
    Text(String),
    /// The position is another one now.
    Changed(String),
    Quit,
}

impl Session<'_> {
    fn play(&mut self, most_in_a_row: u64) -> Outcome {
        let mut in_a_row = 0;
        while let Status::Deciding(seat) = self.position.status() {
            let action = if self.seating.is_person(seat) {
                in_a_row = 0;
                match self.decide(seat)? {
                    Reply::Move(action) => {
                        self.has_moved = true;
                        action
                    }
                    Reply::Changed(news) => {
                        self.out.say(&news)?;
                        continue;
                    }
                    _ => return Ok(Answer::Yes),
                }
            } else if in_a_row == most_in_a_row {
                self.tell_everyone()?;
                self.out.say(&format!(
                    "The bots made {most_in_a_row} decisions in a row, so the game is left unfinished."
                ))?;
                return Ok(Answer::Yes);
            } else {
                in_a_row += 1;
                self.seating.bot_move(&mut self.position)?
            };
            // A move that hits a fault is left out of the save, so that the game opens just before it.
            if let Err(fault) = self.position.play_move(&action) {
                let last = self.position.log_mark().saturating_sub(BEFORE_A_FAULT);
                self.told.iter_mut().for_each(|told| *told = last.max(*told));
                self.tell_everyone()?;
                return Err(fault.into());
            }
            self.autosave.follow(&self.position, &self.seating);
        }
        self.tell_everyone()?;

        self.out.say(&format!(
            "\n{}\n{}",
            self.position.table_text(None)?.rendered(),
            self.position.ending().unwrap_or_default().rendered()
        ))?;
        Ok((self.position.status() == Status::Finished).into())
    }

    /// Whose eyes the screen looks through.
    fn reader(&self, seat: usize) -> Option<usize> {
        (!self.debug).then_some(seat)
    }

    fn log_since(&self, from: usize, readers: &[usize]) -> Result<Vec<String>, Error> {
        if self.debug { Ok(self.position.trace_since(from)) } else { self.position.log_since(from, readers) }
    }

    fn tell(&mut self, from: usize, readers: &[usize]) -> Result<(), Failure> {
        let lines = self.log_since(from, readers)?;
        readers.iter().for_each(|&seat| self.told[seat] = self.position.log_mark());
        Ok(lines.iter().try_for_each(|line| self.out.say(&format!("  {line}")))?)
    }

    fn tell_everyone(&mut self) -> Result<(), Failure> {
        let people: Vec<usize> = (0..self.seating.people).collect();
        self.tell(self.told.iter().copied().max().unwrap_or(0), &people)
    }

    /// Answers a person until they move, change the position or leave.
    fn decide(&mut self, seat: usize) -> Result<Reply, Failure> {
        let name = seat_name(seat);
        // Whoever started a shared game need not be the one to decide first.
        if self.at_terminal.is_none() && self.seating.people > 1 && !self.input.wait_for(&name)? {
            return Ok(Reply::Quit);
        }
        if let Some(last) = self.at_terminal.replace(seat).filter(|last| *last != seat) {
            if self.input.is_terminal() {
                self.tell(self.told[last], &[last])?;
            }
            if !self.input.hand_over(&name)? {
                return Ok(Reply::Quit);
            }
        }
        self.tell(self.told[seat], &[seat])?;
        let (moves, screen) = (self.position.legal_moves(), self.position.screen(self.reader(seat))?);
        self.input.offer(COMMANDS, screen.move_words(), self.position.game().card_names());
        self.out.say(&format!("\n{}\n{}", screen.table().rendered(), screen.menu().rendered()))?;

        let mut so_far = None;
        self.last_answer = None;
        while let Some(line) = self.input.read(&format!("{name}> "))? {
            // After "which?", the answer alone may be enough, or may need the words before it.
            let joined = so_far
                .take()
                .map(|start| format!("{start} {line}"))
                .filter(|joined| self.position.names_a_move(joined) && line.trim().parse::<usize>().is_err());
            match self.reply(joined.as_deref().unwrap_or(&line).trim(), seat, &moves) {
                Ok(last @ (Reply::Move(_) | Reply::Changed(_) | Reply::Quit)) => return Ok(last),
                Ok(Reply::Which(text, fitting)) => {
                    let fitting = self.position.screen(self.reader(seat))?.moves(&fitting);
                    self.out.say(&format!("Which?\n{}", fitting.rendered()))?;
                    so_far = Some(text);
                }
                Ok(Reply::Text(text)) => self.out.say(&text)?,
                Err(Error::Illegal(explanation)) => {
                    let words = self.answer(explanation);
                    self.out.say(&words)?
                }
                Err(refusal) => self.out.say(&refusal.rendered())?,
            }
        }
        Ok(Reply::Quit)
    }

    /// A designer who is debugging gets all of it at once.
    fn answer(&mut self, explanation: Explanation) -> String {
        let words = if self.debug { explanation.rendered() } else { explanation.for_player() };
        self.last_answer = Some(explanation);
        words
    }

    fn reply(&mut self, line: &str, seat: usize, moves: &[Move]) -> Result<Reply, Error> {
        let line = if self.debug { line } else { line.strip_suffix('.').unwrap_or(line) };
        let (command, rest) = line.split_once(' ').unwrap_or((line, ""));
        let screen = self.position.screen(self.reader(seat))?;
        Ok(Reply::Text(match (&*command.to_lowercase(), rest.trim()) {
            ("quit" | "exit", "") => return Ok(Reply::Quit),
            ("help" | "?", "") if self.debug => format!("{HELP}\n{DEBUG_HELP}"),
            ("help" | "?", "") => HELP.to_owned(),
            ("" | "moves", "") => screen.menu().into_rendered(),
            ("table", "") => screen.table().into_rendered(),
            ("log" | "history", "") if self.debug => indented(&self.log_since(0, &[seat])?),
            ("log" | "history", "") => numbered_log(&self.log_since(0, &[seat])?),
            ("messages", "") if screen.messages().is_empty() => "You have been told nothing in this turn.".to_owned(),
            ("messages", "") => indented(screen.messages()),
            ("panels", "") | ("panel", _) if !self.position.names_a_move(line) => {
                screen.panels(rest.trim())?.into_rendered()
            }
            ("hint", "") if !self.position.names_a_move(line) => {
                screen.hints(&self.seating.hints(&mut self.position.clone(), HINT_TIME)?).into_rendered()
            }
            ("undo", "") => return self.undo(),
            ("save", "") => {
                self.autosave.follow(&self.position, &self.seating);
                self.autosave.rescue(self.out);
                String::new()
            }
            ("save" | "load", _) if self.position.names_a_move(line) => return self.attempt(line, seat, moves),
            ("save", file) => {
                self.position.save_file(unquoted(file))?;
                self.autosave.rest_in(&self.position, unquoted(file).as_ref());
                format!("Saved as {file}.")
            }
            ("load", "") => "Name a saved game, as in `load hearts-1.save.json`.".to_owned(),
            ("load", file) => return self.load(unquoted(file)),
            ("rules", "") => Rule::list(&self.position.rules(self.reader(seat))?).into_rendered(),
            ("cards" | "card", "") => screen.cards().into_rendered(),
            ("card", name) => screen.card(name)?.into_rendered(),
            ("more" | "why", "")
                if let Some(answer) = &self.last_answer
                    && !self.position.names_a_move(line) =>
            {
                answer.rendered()
            }
            ("more" | "why", "") if !self.position.names_a_move(line) => {
                "Name a move, as in `why 1` or `why play oak arm`, or a card, a rule or a line of the log.".to_owned()
            }
            ("why", question) => {
                let question = question.strip_prefix("not ").unwrap_or(question);
                let question = numbered(question, moves)?.map_or(question, |listed| &listed.text);
                let explanation = self.position.why_for((!self.debug).then_some(seat), question)?;
                self.answer(explanation)
            }
            _ if self.debug && line.ends_with(['.', '}']) => return self.run_effect(line),
            _ if self.debug && line.contains('=') && !line.contains(['<', '>']) => {
                return self.run_effect(&format!("{line}."));
            }
            _ => return self.attempt(line, seat, moves),
        }))
    }

    fn run_effect(&mut self, effect: &str) -> Result<Reply, Error> {
        let after = self.position.after_effect(effect)?;
        self.has_moved = true;
        self.position = after;
        self.autosave.follow(&self.position, &self.seating);
        Ok(Reply::Changed("The effect has run.".to_owned()))
    }

    /// Goes back to the last decision that a person made.
    fn undo(&mut self) -> Result<Reply, Error> {
        self.seating.undo(&mut self.position)?;
        self.told.iter_mut().for_each(|told| *told = self.position.log_mark().min(*told));
        self.autosave.follow(&self.position, &self.seating);
        Ok(Reply::Changed("The move is taken back.".to_owned()))
    }

    fn load(&mut self, file: &str) -> Result<Reply, Error> {
        let position = Position::load_file(file)?.unless_failed()?;
        if self.has_moved && !self.autosave.rescue(self.out) {
            return Err(Error::new(
                ErrorCode::UnsavedGame,
                "loading would lose this game",
                "first `save FILE`, somewhere that can be written",
            ));
        }
        self.out.warn_of_misreading(position.game());
        self.autosave.rest(&position);
        (self.told, self.has_moved) = (vec![0; position.players()], false);
        self.seating.people = self.seating.people.min(position.players());
        (self.position, self.at_terminal) = (position, None);
        Ok(Reply::Changed(format!("Loaded {file}: {}.", self.position.game().name())))
    }

    fn attempt(&mut self, text: &str, seat: usize, moves: &[Move]) -> Result<Reply, Error> {
        if let Some(listed) = numbered(text, moves)? {
            return Ok(Reply::Move(listed.clone()));
        }
        Ok(match <[Move; 1]>::try_from(self.position.read_move(self.reader(seat), text)?) {
            Ok([only]) => Reply::Move(only),
            Err(several) => Reply::Which(text.to_owned(), several),
        })
    }
}

/// The move that a text stands for, if it is a number.
fn numbered<'a>(text: &str, moves: &'a [Move]) -> Result<Option<&'a Move>, Error> {
    let Ok(number) = text.parse::<usize>() else { return Ok(None) };
    moves.get(number.wrapping_sub(1)).map(Some).ok_or_else(|| {
        Error::new(
            ErrorCode::UnknownName,
            format!("there is no move {number}"),
            format!("they run from 1 to {}", moves.len()),
        )
    })
}

/// With the numbers that `why line 12` goes by.
fn numbered_log(lines: &[String]) -> String {
    let width = lines.len().to_string().len();
    (1..).zip(lines).map(|(number, line)| format!("  {number:width$}  {line}\n")).collect()
}
