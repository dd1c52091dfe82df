//! The people at the table: their names, their links, the seats that bots play for them, and their notes.

use std::io;

use cardlaw_lang::ids::Seat;
use cardlaw_lang::limits;
use cardlaw_lang::source::normal_form;
use serde_json::{Value, json};

use super::{NOT_YOURS, Table};
use crate::error::ErrorCode;
use crate::table::{Company, Refusal, Role};
use crate::{Error, Position};

const LONGEST_NAME: usize = 24;

fn no_link(error: io::Error) -> Error {
    Error::new(ErrorCode::Unavailable, format!("no link can be made: {error}"), "try again")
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

impl Table {
    /// Takes up the table where an earlier session left it.
    pub(super) fn resume(&mut self, company: Option<Company>, position: Option<Position>) {
        let (mut held, mut ignores_files) = Default::default();
        if let Some(company) = company {
            (self.names, self.passing_by_hand) = (company.names, company.passing_by_hand);
            (self.seating.people, self.seating.swapped) = (company.people.min(limits::PLAYERS), company.swapped);
            (held, ignores_files) = (company.held, company.ignores_files);
            self.leave_screen();
        }
        let Some(position) = position else { return };
        self.seat_at(position, true);
        self.follows_files = !ignores_files;
        self.play.give_again(held);
        if self.loaded.readings > 0 {
            self.follow_rules();
        }
    }

    /// Hands the storage the game and the company, if either has changed.
    pub(super) fn keep(&mut self) {
        let company = Company {
            names: self.names.clone(),
            people: self.seating.people,
            swapped: self.seating.swapped.clone(),
            passing_by_hand: self.passing_by_hand.clone(),
            held: self.play.held(),
            ignores_files: !self.follows_files,
        };
        let now = (company, self.play.changes);
        if self.kept.as_ref() != Some(&now) {
            self.storage.keep(self.play.position(), &now.0);
            self.kept = Some(now);
        }
    }

    /// A seat that a bot plays only for now keeps its link, and so does one that this game is too small for.
    /// Any other bot's has none, since it would show that hand.
    pub(super) fn link_people(&mut self) -> Result<(), Error> {
        let Some(links) = &self.links else { return Ok(()) };
        let (roles, players) = (links.roles(), self.play.position().players());
        let has_link = |seat: usize| seat < self.seating.people || self.seating.is_person(seat);
        self.kept = None;
        for role in roles.iter().filter(|role| matches!(role, Role::Seat(seat) if !has_link(*seat))) {
            links.remove(*role);
            self.pages.remove(role);
        }
        let seats = (0..players).filter(|&seat| has_link(seat)).map(Role::Seat);
        seats.filter(|role| !roles.contains(role)).try_for_each(|role| links.renew(role)).map_err(no_link)
    }

    /// The pages that were open on the old link are closed.
    pub(super) fn relink(&mut self, link: &str) -> Result<(), Error> {
        let role = Role::parse(link).filter(|role| *role != Role::Host && self.roles().contains(role));
        let unknown =
            || Error::new(ErrorCode::UnknownName, "there is no such link", "name a person's seat, or `watch`");
        let (role, links) = role.zip(self.links.as_ref()).ok_or_else(unknown)?;
        links.renew(role).map_err(no_link)?;
        self.kept = None;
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
            Role::Seat(seat) => self.names.get(&seat).cloned().unwrap_or_else(|| role.to_string()),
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
            return Err(Error::new(
                ErrorCode::InvalidValue,
                format!("a name has at most {LONGEST_NAME} characters"),
                "shorten it",
            )
            .into());
        }
        if self.names.iter().any(is_taken) || Seat::parse(&name.to_uppercase()).is_some_and(|other| other != seat) {
            return Err(Error::new(ErrorCode::NameClash, "that is another seat's name", "choose another").into());
        }
        self.names.remove(&seat.index());
        if !name.is_empty() {
            self.names.insert(seat.index(), name);
        }
        Ok(())
    }

    pub(super) fn leave_note(&mut self, role: Role, text: &str) -> Result<(), Error> {
        let by = self.name_of(self.player(role).filter(|_| !self.is_shared()).map_or(role, Role::of));
        self.storage.add_note(self.play.position(), role, &by, text)?;
        self.notify(Role::Host, format!("{by} has left a note."));
        self.notify(role, "The note is kept for the designer, with this position.".to_owned());
        Ok(())
    }

    pub(super) fn describe_company(&self, role: Role) -> Value {
        let (roles, is_host) = (self.roles(), role == Role::Host);
        let seat = |seat: Seat| {
            let (own, has_link) = (Role::of(seat), roles.contains(&Role::of(seat)));
            json!({
                "seat": seat.to_string(),
                "name": self.names.get(&seat.index()),
                "isBot": !self.seating.is_person(seat.index()),
                "isAway": has_link && !self.pages.get(&own).is_some_and(|page| page.is_open()),
                "link": self.links.as_ref().filter(|_| is_host && has_link).map(|links| links.url(own)),
            })
        };
        (0..self.position().inner.players()).map(Seat::at).map(seat).collect()
    }
}
