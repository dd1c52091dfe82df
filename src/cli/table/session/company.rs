//! The people at the table: their names, their links, the seats that bots play for them, and their notes.

use std::io;

use cardlaw_lang::ids::Seat;
use cardlaw_lang::limits;
use cardlaw_lang::source::normal_form;
use serde_json::{Value, json};

use super::{NOT_YOURS, Refusal, Session};
use crate::Error;
use crate::cli::table::links::Role;
use crate::cli::table::record::{Record, RecordFile};
use crate::save::Save;

const LONGEST_NAME: usize = 24;

fn no_link(error: io::Error) -> Error {
    Error::request(format!("no link can be made: {error}"), "try again")
}

/// Without what could turn the text around it, or pass for another name.
fn tidy_name(name: &str) -> String {
    let is_invisible = |letter: &char| {
        letter.is_control()
            || matches!(letter, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
    };
    let words = normal_form(name).split_whitespace().collect::<Vec<_>>().join(" ");
    words.chars().filter(|letter| !is_invisible(letter)).collect()
}

impl Session {
    /// Takes up a shared table where its record left it. Gives what the host should be told.
    pub fn open(&mut self, file: Option<RecordFile>, record: Option<Record>) -> Result<Option<String>, Error> {
        let path = file.as_ref().map(|file| file.path.display().to_string()).unwrap_or_default();
        let remark = record.map(|record| {
            let what = if self.resume(record) {
                "The game goes on where it was, with the same links"
            } else {
                "The links are as they were"
            };
            format!("{what}. To start afresh, delete `{path}`.")
        });
        self.record = file;
        self.link_people()?;
        self.publish();
        Ok(remark)
    }

    /// Gives whether there was a game to go on with.
    fn resume(&mut self, record: Record) -> bool {
        self.links.restore(&record.links);
        (self.names, self.passing_by_hand) = (record.names, record.passing_by_hand);
        (self.seating.people, self.seating.swapped) = (record.people.min(limits::PLAYERS), record.swapped);
        self.leave_screen();
        let position = Save::from_json(record.save).and_then(|save| save.open(None));
        let Some(position) = position.ok().filter(|position| position.deciding().is_some()) else { return false };
        self.seat_at(position, true);
        self.play.give_again(record.held);
        self.follow_rules();
        true
    }

    pub(super) fn write_record(&mut self) {
        let Some(file) = &mut self.record else { return };
        let record = Record {
            arguments: file.arguments.clone(),
            links: self.links.secrets(),
            names: self.names.clone(),
            people: self.seating.people,
            swapped: self.seating.swapped.clone(),
            passing_by_hand: self.passing_by_hand.clone(),
            held: self.play.held(),
            save: Value::Null,
        };
        file.keep(record, self.play.changes, self.play.position());
    }

    /// A seat that a bot plays only for now keeps its link, and so does one that this game is too small for.
    /// Any other bot's has none, since it would show that hand.
    pub(super) fn link_people(&mut self) -> Result<(), Error> {
        let (roles, players) = (self.links.roles(), self.position().inner.players());
        let has_link = |seat: Seat| seat.index() < self.seating.people || self.seating.is_person(seat.index());
        for role in roles.iter().filter(|role| role.seat().is_some_and(|seat| !has_link(seat))) {
            self.links.remove(*role);
            self.pages.remove(role);
        }
        let seats = (0..players).map(Seat::at).filter(|&seat| self.links.is_shared && has_link(seat));
        seats
            .map(Role::Seat)
            .filter(|role| !roles.contains(role))
            .try_for_each(|role| self.links.renew(role))
            .map_err(no_link)
    }

    /// The pages that were open on the old link are closed.
    pub(super) fn relink(&mut self, link: &str) -> Result<(), Error> {
        let role = Role::parse(link).filter(|role| *role != Role::Host && self.links.roles().contains(role));
        let role = role.ok_or_else(|| Error::request("there is no such link", "name a person's seat, or `watch`"))?;
        self.links.renew(role).map_err(no_link)?;
        self.pages.entry(role).or_default().close();
        self.notify(Role::Host, "The old link no longer works. Send the new one.".to_owned());
        Ok(())
    }

    pub(super) fn give_to_bot(&mut self, seat: &str, is_bot: bool) -> Result<(), Error> {
        let seat = Seat::at(self.position().seat_called(seat)?);
        if self.seating.is_person(seat.index()) != is_bot {
            return Ok(());
        }
        if !self.seating.swapped.remove(&seat.index()) {
            self.seating.swapped.insert(seat.index());
        }
        self.passing.remove(&seat);
        self.leave_screen();
        self.settle_undo();
        self.link_people()
    }

    pub(super) fn name_of(&self, role: Role) -> String {
        match role {
            Role::Seat(seat) => self.names.get(&seat.index()).cloned().unwrap_or_else(|| seat.to_string()),
            Role::Host => "The host".to_owned(),
            Role::Watcher => "A watcher".to_owned(),
        }
    }

    /// An empty name gives the seat its number back.
    pub(super) fn rename(&mut self, role: Role, seat: Option<&str>, name: &str) -> Result<(), Refusal> {
        let seat = match seat {
            Some(seat) => Seat::at(self.position().seat_called(seat)?),
            None => role.seat().or(self.player(role)).ok_or(NOT_YOURS)?,
        };
        let name = tidy_name(name);
        let is_taken =
            |(&other, own): (&usize, &String)| other != seat.index() && own.to_lowercase() == name.to_lowercase();
        if name.chars().count() > LONGEST_NAME {
            return Err(Error::request(format!("a name has at most {LONGEST_NAME} characters"), "shorten it").into());
        }
        if self.names.iter().any(is_taken) || Seat::parse(&name.to_uppercase()).is_some_and(|other| other != seat) {
            return Err(Error::request("that is another seat's name", "choose another").into());
        }
        self.names.remove(&seat.index());
        if !name.is_empty() {
            self.names.insert(seat.index(), name);
        }
        Ok(())
    }

    pub(super) fn leave_note(&mut self, role: Role, text: &str) -> Result<(), Error> {
        let by = self.name_of(self.player(role).filter(|_| !self.links.is_shared).map_or(role, Role::Seat));
        self.notes.add(self.play.position(), role.to_string(), by.clone(), text)?;
        self.notify(Role::Host, format!("{by} has left a note."));
        self.notify(role, "The note is kept for the designer, with this position.".to_owned());
        Ok(())
    }

    pub(super) fn describe_company(&self, role: Role) -> Value {
        let (roles, is_host) = (self.links.roles(), role == Role::Host);
        let seat = |seat: Seat| {
            let (own, has_link) = (Role::Seat(seat), roles.contains(&Role::Seat(seat)));
            json!({
                "seat": seat.to_string(),
                "name": self.names.get(&seat.index()),
                "isBot": !self.seating.is_person(seat.index()),
                "isAway": has_link && !self.pages.get(&own).is_some_and(|page| page.is_open()),
                "link": (is_host && has_link).then(|| self.links.url(own)),
            })
        };
        (0..self.position().inner.players()).map(Seat::at).map(seat).collect()
    }
}
