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
use std::time::Duration;

use cardlaw_lang::ids::Seat;
use cardlaw_solver::{Action, Viewer};
use command::Command;
use pages::Page;
use serde_json::{Value, json};
use undo::UndoRequest;
use unprompted::Passing;
pub use unprompted::Progress;
use web_time::Instant;

use super::loaded::LoadedFiles;
use super::play::Play;
use super::reload::ReplayFailure;
use super::scene::{Faces, Scene};
use super::{Caller, Company, Links, Refusal, Role, Storage, scenario};
use crate::error::ErrorCode;
use crate::save::Save;
use crate::{Error, Position, Seating};

const NOT_YOURS: Refusal = Refusal::Forbidden("it is not your decision; wait for your turn");
const HOSTS_ALONE: Refusal = Refusal::Forbidden("only the host may do that");

/// How to mend a request that cannot be read.
pub const REQUEST_HELP: &str = "send a JSON object with a `cmd`";

const HINT_TIME: Duration = Duration::from_secs(2);

/// What a [`Session`] opens with.
#[non_exhaustive]
pub struct Setup {
    /// The game to put on the table.
    pub position: Position,
    /// Whether that comes from a save. It then follows the files only if they are of the same game.
    pub is_saved: bool,
    /// Who plays.
    pub seating: Seating,
    /// Where the game's files are, and where it is kept.
    pub storage: Box<dyn Storage>,
    /// With these, each person has a page of their own. Without, all are at the host's screen.
    pub links: Option<Box<dyn Links>>,
    /// The company of an earlier session, from [`Storage::keep`].
    pub company: Option<Company>,
    /// That session's game, to go on with in place of `position`.
    pub resumed: Option<Position>,
}

impl Setup {
    /// One person against the usual bots, with nothing kept.
    pub fn new(position: Position) -> Setup {
        let (seating, storage) = (Seating::default(), Box::new(()));
        Setup { position, is_saved: false, seating, storage, links: None, company: None, resumed: None }
    }
}

struct Table {
    play: Play,
    seating: Seating,
    links: Option<Box<dyn Links>>,
    names: BTreeMap<usize, String>,
    pages: BTreeMap<Role, Page>,
    faces: Faces,
    loaded: LoadedFiles,
    storage: Box<dyn Storage>,
    /// False for a save of some other game than the one whose files are watched.
    follows_files: bool,
    failure: Option<ReplayFailure>,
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
    /// The changes to the game that the storage has followed.
    followed: u64,
    /// What it was last given to keep, with the game's changes then. A new link clears it.
    kept: Option<(Company, u64)>,
    /// Counts the games, and the changes of rules.
    games: u64,
    /// The move that a bot has chosen, with the game's changes when it did.
    thought: Option<(u64, Action)>,
}

/// One table. Its clones are the same table, and any thread may use them.
///
/// A slow answer is worked out on a copy, with the lock let go, so that it holds nobody else up.
#[derive(Clone)]
pub struct Session(Arc<Mutex<Table>>);

impl Session {
    /// Fails only if a link cannot be made.
    pub fn open(setup: Setup) -> Result<Session, Error> {
        Ok(Session(Arc::new(Mutex::new(Table::open(setup)?))))
    }

    fn lock(&self) -> MutexGuard<'_, Table> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The table, if the link is still good and the scene is the one that the page has.
    fn lock_for(&self, caller: &dyn Caller, version: Option<u64>) -> Result<MutexGuard<'_, Table>, Refusal> {
        let mut session = self.lock();
        if caller.is_withdrawn() {
            return Err(Refusal::Forbidden("the host has replaced this link"));
        }
        session.asked_at = Some(Instant::now());
        let is_fresh =
            version.is_none_or(|version| Some(version) == session.pages.get(&caller.role()).map(Page::version));
        if is_fresh { Ok(session) } else { Err(Refusal::Stale) }
    }

    /// Carries out a page's request. Gives the answer to a question, or else the table as that page now sees it.
    pub fn answer(&self, caller: &dyn Caller, request: Value) -> Result<Value, Refusal> {
        let command: Command = crate::json::convert(request).map_err(|cause| {
            Error::new(ErrorCode::BadRequest, format!("cannot read this request: {cause}"), REQUEST_HELP)
        })?;
        let (role, version) = (caller.role(), command.version());
        if version.is_some() && caller.is_outdated() {
            return Err(Refusal::Stale);
        }
        if !command.is_open_to(role) {
            return Err(if role == Role::Watcher {
                Refusal::Forbidden("this link is for watching")
            } else {
                HOSTS_ALONE
            });
        }
        if role != Role::Host && command.is_chatter() && !caller.spend_chatter() {
            return Err(Refusal::TooOften);
        }
        let scene = || Ok::<_, Refusal>(self.lock_for(caller, version)?.scene(role));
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
                let session = self.lock_for(caller, version)?;
                let (viewer, position) = (session.viewer(role), session.position().clone());
                drop(session);
                return Ok(questions::past(position, viewer, &about)?);
            }
            Command::Play { r#move, number, .. } => {
                let (action, text) =
                    questions::legal(scene()?.filter(|scene| scene.may_move).ok_or(NOT_YOURS)?, &r#move, number)?;
                let mut session = self.lock_for(caller, version)?;
                (session.undo_request, session.is_held) = (None, false);
                session.play.play(action, text);
                session
            }
            other => {
                let mut session = self.lock_for(caller, version)?;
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

    /// Puts a saved game on the table, which only the host may do.
    pub fn load(&self, caller: &dyn Caller, save: Save) -> Result<Value, Refusal> {
        if caller.role() != Role::Host {
            return Err(HOSTS_ALONE);
        }
        let position = save.open(None)?;
        let mut session = self.lock_for(caller, None)?;
        session.load(position, save.note)?;
        session.publish();
        Ok(session.table(Role::Host))
    }

    /// The rulebook of the game on the table, without the players' deck lists.
    pub fn rulebook(&self) -> Result<String, Error> {
        let game = self.lock().position().game.clone();
        game.rulebook_page(false)
    }

    /// Asks the storage whether the game's files have changed, and if so plays the game again under them.
    pub fn follow_files(&self) {
        self.lock().follow_files();
    }
}

impl Table {
    fn open(setup: Setup) -> Result<Table, Error> {
        let Setup { position, is_saved, seating, mut storage, links, company, resumed } = setup;
        let mut loaded = LoadedFiles::default();
        match storage.changed_files() {
            Some(roots) => loaded.update(roots),
            None => loaded = LoadedFiles::holding(&position.game),
        }
        let mut table = Table {
            play: Play::new(position.clone(), links.is_some()),
            storage,
            seating,
            links,
            names: BTreeMap::new(),
            pages: BTreeMap::new(),
            faces: Faces::default(),
            loaded,
            follows_files: true,
            failure: None,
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
            followed: 0,
            kept: None,
            games: 0,
            thought: None,
        };
        table.seat_at(position, is_saved);
        table.resume(company, resumed);
        table.link_people()?;
        table.publish();
        Ok(table)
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
                return Err(Error::new(
                    ErrorCode::HiddenInformation,
                    "a scenario names every hidden card",
                    "turn on the designer's switch",
                )
                .into());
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
                let save = self.storage.read_note(note)?;
                self.load(save.open(None)?, save.note)?;
            }
            // `Session::answer` deals with these.
            Command::Play { .. } | Command::Why { .. } | Command::Hint { .. } | Command::Past { .. } => {}
        }
        Ok(None)
    }

    fn position(&self) -> &Position {
        self.play.position()
    }

    fn is_shared(&self) -> bool {
        self.links.is_some()
    }

    /// Those who can have a page.
    fn roles(&self) -> Vec<Role> {
        self.links.as_ref().map_or_else(|| vec![Role::Host], |links| links.roles())
    }

    /// Whose eyes a page looks through. While nobody has the screen, nothing of the game is sent.
    fn viewer(&self, role: Role) -> Option<Viewer> {
        match role {
            Role::Seat(seat) if seat < self.position().inner.players() => Some(Viewer::Seat(Seat::at(seat))),
            Role::Host if self.is_designer => Some(Viewer::Designer),
            Role::Host if !self.is_shared() => self.at_screen.map(Viewer::Seat),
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
        if self.is_shared() || self.is_designer {
            return None;
        }
        let is_over = self.position().deciding().is_none();
        let next = self.next_person().filter(|&seat| self.at_screen != Some(seat) && !self.is_passing(seat));
        next.or((is_over && self.at_screen.is_none()).then_some(Seat(0)))
    }
}
