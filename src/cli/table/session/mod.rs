//! The one game at the table, who sits at it, and what their pages can ask of it.

mod command;
mod company;
mod design;
mod pages;
mod questions;
mod undo;
mod unprompted;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use cardlaw_lang::ids::Seat;
use cardlaw_solver::Viewer;
pub use command::{Command, Refusal};
use pages::Page;
use serde_json::{Value, json};
use undo::UndoRequest;
use unprompted::Passing;

use super::links::{Link, Links, Role};
use super::notes::Notes;
use super::play::Play;
use super::record::RecordFile;
use super::reload::Snag;
use super::scenario;
use super::scene::{Faces, Scene};
use super::shelf::Shelf;
use crate::Seating;
use crate::cli::autosave::Autosave;
use crate::{Error, Position};

const NOT_YOURS: Refusal = Refusal::Forbidden("it is not your decision; wait for your turn");

const HINT_TIME: Duration = Duration::from_secs(2);

pub struct Session {
    play: Play,
    seating: Seating,
    links: Links,
    names: BTreeMap<usize, String>,
    pages: BTreeMap<Role, Page>,
    faces: Faces,
    shelf: Shelf,
    notes: Notes,
    autosave: Autosave,
    record: Option<RecordFile>,
    /// False for a save of some other game than the one whose files are watched.
    follows_files: bool,
    snag: Option<Snag>,
    /// At a table that is not shared: nobody, while the screen is on its way to the next person.
    at_screen: Option<Seat>,
    is_designer: bool,
    undo_request: Option<UndoRequest>,
    undo_requests: u64,
    passing_by_hand: BTreeSet<usize>,
    passing: BTreeMap<Seat, Passing>,
    /// Whether a bot or a pass waits until the last move has been seen, and when that will be.
    is_paced: bool,
    seen_at: Instant,
    /// Whether they wait for the host, who has opened a note.
    is_held: bool,
    /// When a page last asked for something.
    asked_at: Option<Instant>,
    /// The changes to the game that the disk has.
    kept: u64,
}

/// A slow answer is worked out on a copy, with the lock let go, so that it holds nobody else up.
#[derive(Clone)]
pub struct SharedSession(Arc<Mutex<Session>>);

impl SharedSession {
    pub fn new(session: Session) -> SharedSession {
        SharedSession(Arc::new(Mutex::new(session)))
    }

    pub fn lock(&self) -> MutexGuard<'_, Session> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The session, if the link is still good and the scene is the one that the page has.
    fn lock_for(&self, link: &Link, version: Option<u64>) -> Result<MutexGuard<'_, Session>, Refusal> {
        let mut session = self.lock();
        if !session.links.still_has(link) {
            return Err(Refusal::Forbidden("the host has replaced this link"));
        }
        session.asked_at = Some(Instant::now());
        let is_fresh = version.is_none_or(|version| Some(version) == session.pages.get(&link.role).map(Page::version));
        if is_fresh { Ok(session) } else { Err(Refusal::Stale) }
    }

    pub fn answer(&self, link: &Link, command: Command) -> Result<Value, Refusal> {
        let (role, version) = (link.role, command.version());
        if !command.is_open_to(role) {
            let cause = if role == Role::Watcher { "this link is for watching" } else { "only the host may do that" };
            return Err(Refusal::Forbidden(cause));
        }
        if role != Role::Host && command.is_chatter() && link.chatter.check().is_err() {
            return Err(Refusal::TooOften);
        }
        let scene = || Ok::<_, Refusal>(self.lock_for(link, version)?.scene(role));
        let mut session = match command {
            Command::Why { r#move, number, pointed, .. } => {
                let Some(scene) = scene()?.filter(|scene| scene.may_move) else { return Ok(json!({})) };
                return Ok(questions::why(scene, r#move, number, &pointed.unwrap_or_default())?);
            }
            Command::Hint { .. } => {
                let (mut scene, seating) =
                    (scene()?.filter(|scene| scene.may_move).ok_or(NOT_YOURS)?, self.lock().seating.clone());
                return Ok(json!({ "hints": seating.hints(&mut scene.position, HINT_TIME)? }));
            }
            Command::Past { about, .. } => {
                let session = self.lock_for(link, version)?;
                let (viewer, position) = (session.viewer(role), session.position().clone());
                drop(session);
                return Ok(questions::past(position, viewer, &about)?);
            }
            Command::Play { r#move, number, .. } => {
                let (action, text) =
                    questions::legal(scene()?.filter(|scene| scene.may_move).ok_or(NOT_YOURS)?, &r#move, number)?;
                let mut session = self.lock_for(link, version)?;
                (session.undo_request, session.is_held) = (None, false);
                session.play.play(action, text);
                session
            }
            other => {
                let mut session = self.lock_for(link, version)?;
                if let Some(reply) = session.carry_out(role, other)? {
                    return Ok(reply);
                }
                session
            }
        };
        // The same request a second time is then stale, even if the first changed nothing that shows.
        if let Some(page) = session.pages.get_mut(&role).filter(|_| version.is_some()) {
            page.outdate();
        }
        session.publish();
        Ok(session.table(role))
    }

    pub fn load(&self, link: &Link, bytes: &[u8]) -> Result<Value, Refusal> {
        let save = crate::save::Save::from_bytes(bytes)?;
        let position = save.open(None)?;
        let mut session = self.lock_for(link, None)?;
        session.load(position, save.note)?;
        session.publish();
        Ok(session.table(link.role))
    }
}

impl Session {
    pub fn new(
        position: Position,
        is_saved: bool,
        seating: Seating,
        shelf: Shelf,
        links: Links,
        command: String,
    ) -> Session {
        let mut session = Session {
            play: Play::new(position.clone(), links.is_shared),
            autosave: Autosave::new(&position, command, &seating, true),
            notes: Notes::find(position.game.name()),
            seating,
            links,
            names: BTreeMap::new(),
            pages: BTreeMap::new(),
            faces: Faces::default(),
            shelf,
            record: None,
            follows_files: true,
            snag: None,
            at_screen: None,
            is_designer: false,
            undo_request: None,
            undo_requests: 0,
            passing_by_hand: BTreeSet::new(),
            passing: BTreeMap::new(),
            is_paced: true,
            seen_at: Instant::now(),
            is_held: false,
            asked_at: None,
            kept: 0,
        };
        session.seat_at(position, is_saved);
        session
    }

    /// Gives a reply, if the command only asks something.
    fn carry_out(&mut self, role: Role, command: Command) -> Result<Option<Value>, Refusal> {
        match command {
            Command::Look { .. } => {
                if role == Role::Host {
                    self.follow_files();
                }
                return Ok(Some(self.table(role)));
            }
            Command::Source { file } => return Ok(Some(questions::source(self.position(), &file)?)),
            Command::Scenario { warned } if warned || self.is_designer => {
                self.notify_guests("The host has looked at every card, to copy the position.");
                self.publish();
                return Ok(Some(json!({ "scenario": scenario::write(self.position())? })));
            }
            Command::Scenario { .. } => {
                return Err(
                    Error::request("a scenario names every hidden card", "turn on the designer's switch").into()
                );
            }
            Command::PutBack { pointed, .. } => {
                let (seat, scene) = self.player(role).zip(self.scene(role)).ok_or(NOT_YOURS)?;
                self.play.put_back(seat, &scene.things(&[pointed])?[0])?;
            }
            Command::Cancel { .. } => self.cancel(role)?,
            Command::Undo { .. } => self.undo(role)?,
            Command::Consent { request, agrees } => self.consent(role, request, agrees)?,
            Command::ForcedPasses { automatic } => {
                self.set_forced_passes(self.player(role).ok_or(NOT_YOURS)?, automatic)
            }
            Command::PassToNextTurn { on, .. } => self.pass_to_next_turn(self.player(role).ok_or(NOT_YOURS)?, on),
            Command::Name { seat, name } => self.rename(role, seat.as_deref(), &name)?,
            Command::Note { text } => self.leave_note(role, &text)?,
            Command::Sit { .. } => match (self.at_screen, self.awaited()) {
                (None, awaited) => self.at_screen = awaited,
                (Some(_), Some(_)) => self.at_screen = None,
                (Some(_), None) => {}
            },
            Command::Rewind { .. } => self.rewind()?,
            Command::New { players, people, seed, scenario } => self.start(players, people, seed, scenario)?,
            Command::Designer { on } => {
                if std::mem::replace(&mut self.is_designer, on) && !on {
                    self.leave_screen();
                }
            }
            Command::Save {} => self.save()?,
            Command::Relink { link } => self.relink(&link)?,
            Command::Bot { seat, on } => self.give_to_bot(&seat, on)?,
            Command::Pace { waits } => (self.is_paced, self.is_held) = (waits, false),
            Command::OpenNote { note } => {
                let save = self.notes.read(note)?;
                self.load(save.open(None)?, save.note)?;
            }
            // `SharedSession::answer` deals with these.
            Command::Play { .. } | Command::Why { .. } | Command::Hint { .. } | Command::Past { .. } => {}
        }
        Ok(None)
    }

    fn position(&self) -> &Position {
        self.play.position()
    }

    pub fn shelf(&self) -> &Shelf {
        &self.shelf
    }

    /// Whose eyes a page looks through. While nobody has the screen, nothing of the game is sent.
    fn viewer(&self, role: Role) -> Option<Viewer> {
        match role {
            Role::Seat(seat) if seat.index() < self.position().inner.players() => Some(Viewer::Seat(seat)),
            Role::Host if self.is_designer => Some(Viewer::Designer),
            Role::Host if !self.links.is_shared => self.at_screen.map(Viewer::Seat),
            _ => Some(Viewer::Public),
        }
    }

    /// The person for whom a page acts. The designer acts for whichever is to decide.
    fn player(&self, role: Role) -> Option<Seat> {
        match self.viewer(role)? {
            Viewer::Designer => self.next_person(),
            Viewer::Seat(seat) => self.seating.is_person(seat.index()).then_some(seat),
            Viewer::Public => None,
        }
    }

    fn scene(&self, role: Role) -> Option<Scene> {
        let (viewer, player) = (self.viewer(role)?, self.player(role));
        let decision = player.and_then(|seat| self.play.decision_of(seat));
        let picked = player.map(|seat| self.play.picked_by(seat)).unwrap_or_default();
        Some(Scene {
            may_move: decision.is_some(),
            position: decision.unwrap_or_else(|| self.position().clone()),
            viewer,
            picked,
        })
    }

    fn next_person(&self) -> Option<Seat> {
        self.position().deciding().filter(|&seat| self.seating.is_person(seat.index()))
    }

    fn people(&self) -> impl Iterator<Item = Seat> {
        (0..self.position().inner.players()).map(Seat::at).filter(|&seat| self.seating.is_person(seat.index()))
    }

    /// Whoever clicked last, a screen that several use then waits for somebody to say who they are.
    fn leave_screen(&mut self) {
        let first = self.people().next().unwrap_or(Seat(0));
        self.at_screen = (self.people().count() < 2).then_some(first);
    }

    /// Who should be given the screen. A game that is over is shown to the first seat.
    fn awaited(&self) -> Option<Seat> {
        if self.links.is_shared || self.is_designer {
            return None;
        }
        let is_over = self.position().deciding().is_none();
        let next = self.next_person().filter(|&seat| self.at_screen != Some(seat) && !self.is_passing(seat));
        next.or((is_over && self.at_screen.is_none()).then_some(Seat(0)))
    }
}
