//! What the pages of each link are sent. A page is sent something only when what it may see has changed, and counts
//! its own versions, so that neither tells of a move that it is not told of.

use std::time::Duration;

use cardlaw_lang::ids::Seat;
use cardlaw_solver::{Transcript, Viewer};
use serde_json::{Value, json};
use web_time::Instant;

use super::{Session, Table};
use crate::table::play::pass_in;
use crate::table::scene::{Story, story};
use crate::table::{Caller, Listener, Role};

const MOST_LOG_LINES: usize = 400;
/// The time that a move is left on the table, and that each further step of it takes, before a bot makes the next.
const MOVE_TIME: Duration = Duration::from_millis(400);
const STEP_TIME: Duration = Duration::from_millis(350);
const MOST_STEPS_AWAITED: u32 = 10;

#[derive(Default)]
pub struct Page {
    version: u64,
    is_outdated: bool,
    /// What the scene was worked out from: the game's changes, the viewer and their player.
    basis: Option<(u64, Option<Viewer>, Option<Seat>)>,
    /// Without the log. A new line there leaves the version as it is, since it bears on no click.
    scene: Value,
    transcript: Transcript,
    notice: Option<String>,
    notices: u64,
    /// The table as it was last sent, without its scene.
    sent: Value,
    listeners: Vec<Box<dyn Listener>>,
}

impl Page {
    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn outdate(&mut self) {
        self.is_outdated = true;
    }

    pub fn is_open(&self) -> bool {
        self.listeners.iter().any(|listener| listener.is_open())
    }

    pub fn close(&mut self) {
        self.listeners.clear();
    }
}

fn message(table: &Value, story: Option<&Story>) -> String {
    #[derive(serde::Serialize)]
    struct Message<'a> {
        table: &'a Value,
        story: Option<&'a Story>,
    }
    serde_json::to_string(&Message { table, story }).unwrap_or_default()
}

impl Session {
    /// Sends a page the table as it is now, and then each change to it.
    pub fn listen(&self, caller: &dyn Caller, listener: Box<dyn Listener>) {
        let (mut table, role) = (self.lock(), caller.role());
        if caller.is_withdrawn() || !table.roles().contains(&role) {
            return;
        }
        let page = table.pages.entry(role).or_default();
        page.listeners.retain(|listener| listener.is_open());
        page.listeners.push(listener);
        let sent = page.sent.clone();
        table.tell_pages();
        // If its coming changed the table, it has been sent that already.
        let page = &table.pages[&role];
        if let Some(listener) = page.listeners.last().filter(|_| page.sent == sent) {
            listener.send(&message(&table.table(role), None));
        }
    }

    /// Call it when a page has closed, so that the others are told who is away.
    pub fn notice_leavers(&self) {
        self.lock().tell_pages();
    }
}

impl Table {
    pub(super) fn notify(&mut self, role: Role, text: String) {
        let page = self.pages.entry(role).or_default();
        (page.notice, page.notices) = (Some(text), page.notices + 1);
    }

    pub(super) fn notify_guests(&mut self, text: &str) {
        self.roles().into_iter().filter(|&role| role != Role::Host).for_each(|role| self.notify(role, text.to_owned()));
    }

    pub(super) fn notify_all(&mut self, text: &str) {
        self.notify_guests(text);
        self.notify(Role::Host, text.to_owned());
    }

    /// The pages are told before the storage is, so that they do not wait for it.
    pub(super) fn publish(&mut self) {
        self.end_lapsed_passing();
        self.tell_pages();
        if std::mem::replace(&mut self.followed, self.play.changes) != self.play.changes {
            self.storage.follow(self.play.position(), &self.seating);
        }
        self.keep();
    }

    fn tell_pages(&mut self) {
        let (untold, mut stories) = (self.play.take_untold(), Vec::<(Viewer, Option<Story>)>::new());
        for role in self.roles() {
            let (viewer, mut page) = (self.viewer(role), self.pages.remove(&role).unwrap_or_default());
            let goes_on = untold.is_some() && page.basis.is_some_and(|(_, earlier, _)| earlier == viewer);
            if !goes_on {
                (page.transcript, page.basis) = (Transcript::default(), None);
            }
            self.draw(role, &mut page);
            if let Some((viewer, untold)) = viewer.zip(untold.as_ref()).filter(|_| goes_on)
                && stories.iter().all(|(own, _)| *own != viewer)
                && (page.is_open() || role == Role::Watcher)
            {
                stories.push((viewer, story(self.play.position(), viewer, untold, &mut self.faces)));
            }
            self.pages.insert(role, page);
            let told =
                stories.iter().find(|(own, _)| goes_on && Some(*own) == viewer).and_then(|(_, story)| story.as_ref());
            self.send(role, told);
        }
        // How long the table waits must rest only on what everyone has seen.
        let seen = stories.iter().find(|(viewer, _)| *viewer == Viewer::Public || !self.is_shared());
        if let Some(Story { steps, .. }) = seen.and_then(|(_, story)| story.as_ref()) {
            let changes = steps.windows(2).filter(|two| two[0].board != two[1].board).count() as u32;
            self.seen_at = Instant::now() + MOVE_TIME + STEP_TIME * changes.min(MOST_STEPS_AWAITED);
        } else if untold.is_none() {
            self.seen_at = Instant::now() + MOVE_TIME;
        }
    }

    fn draw(&mut self, role: Role, page: &mut Page) {
        let (viewer, player) = (self.viewer(role), self.player(role));
        if page.basis.replace((self.play.changes, viewer, player)) != Some((self.play.changes, viewer, player)) {
            let scene = self.scene(role).map_or(Value::Null, |scene| {
                let inner = &self.play.position().inner;
                page.transcript.keep_up_with(inner, &scene.viewer.readers(inner.players()));
                let mut drawn = scene.describe(&mut self.faces, role == Role::Host);

                drawn["canCancel"] = player.and_then(|seat| self.play.begun_move(seat)).is_some().into();
                drawn
            });
            page.is_outdated |= scene != page.scene || page.version == 0;
            page.scene = scene;
        }
        if std::mem::take(&mut page.is_outdated) {
            page.version += 1;
        }
    }

    fn send(&mut self, role: Role, story: Option<&Story>) {
        let frame = self.frame(role);
        let Some(page) = self.pages.get_mut(&role).filter(|page| page.sent != frame) else { return };
        page.sent = frame;
        if page.is_open() {
            let text = message(&self.table(role), story);
            self.pages.entry(role).or_default().listeners.retain(|listener| listener.send(&text));
        }
    }

    /// As it was last sent.
    pub(super) fn table(&self, role: Role) -> Value {
        let Some(page) = self.pages.get(&role) else { return json!({}) };
        let mut table = page.sent.clone();
        table["scene"] = page.scene.clone();
        if let Some(scene) = table["scene"].as_object_mut() {
            let earlier = page.transcript.lines().len().saturating_sub(MOST_LOG_LINES);
            scene.insert("log".to_owned(), page.transcript.lines().skip(earlier).collect());
            scene.insert("earlierLines".to_owned(), earlier.into());
        }
        table
    }

    /// All of the table but its scene.
    fn frame(&self, role: Role) -> Value {
        let (page, player, position) = (&self.pages[&role], self.player(role), self.position());
        let viewer = match self.viewer(role) {
            Some(Viewer::Seat(seat)) => seat,
            _ => player.unwrap_or(Seat(0)),
        };
        let game = position.inner.game();
        let passes = |seat: Seat| {
            json!({
                "areAutomatic": !self.passing_by_hand.contains(&seat.index()),
                "isDue": self.pass_for(seat).is_some(),
                "toNextTurn": self.passing.contains_key(&seat),
                "mayGoToNextTurn": game.schema().stack.is_some() && position.deciding() == Some(seat) && pass_in(position).is_some(),
            })
        };
        let has_passes = game.code().offered().iter().any(|operation| game.code().display.passes.contains(operation));
        let mut table = json!({
            "version": page.version,
            "logEnd": (page.transcript.lines().len(), page.transcript.lines().next_back()),
            "isHeld": self.is_held,
            "title": position.game.name(),
            "role": if role.seat().is_some() { "seat".to_owned() } else { role.to_string() },
            "isShared": self.is_shared(),
            "designer": self.is_designer && role == Role::Host,
            "hostSeesAll": self.is_designer && self.is_shared(),
            "viewer": viewer.to_string(),
            "you": matches!(self.viewer(role), Some(Viewer::Seat(_))).then(|| viewer.to_string()),
            "company": self.describe_company(role),
            "notice": page.notice,
            "notices": page.notices,
            "canUndo": self.can_undo(role),
            "undoRequest": self.describe_undo_request(role),
            "passes": player.filter(|_| has_passes).map(passes),
            "handOver": self.awaited().map(|seat| seat.to_string()),
            "art": if self.follows_files { self.storage.art() } else { Vec::new() },
            "artEdition": self.loaded.readings,
        });
        if role == Role::Host {
            for (field, value) in self.describe_design().as_object().into_iter().flatten() {
                table[field] = value.clone();
            }
        }
        table
    }
}
