//! Who a request is from, how they are reached, and why they may be refused.

use std::io;

use cardlaw_lang::ids::Seat;

use crate::Error;
use crate::error::ErrorCode;
use crate::text::seat_name;

/// Whose page it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// That of the person in this seat, counted from 0.
    Seat(usize),
    /// That of somebody who only watches.
    Watcher,
    /// The host's. At a table that is not shared, it is everyone's at the screen.
    Host,
}

impl Role {
    pub(super) fn of(seat: Seat) -> Role {
        Role::Seat(seat.index())
    }

    pub(super) fn seat(self) -> Option<Seat> {
        if let Role::Seat(seat) = self { Some(Seat::at(seat)) } else { None }
    }

    /// Reads what `Display` writes: `P1` and so on, `watch` or `host`.
    pub fn parse(name: &str) -> Option<Role> {
        [Role::Watcher, Role::Host]
            .into_iter()
            .find(|role| role.to_string() == name)
            .or(Seat::parse(name).map(Role::of))
    }
}

impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Role::Seat(seat) => f.write_str(&seat_name(*seat)),
            Role::Watcher => f.write_str("watch"),
            Role::Host => f.write_str("host"),
        }
    }
}

/// The sender of a request. A bare [`Role`] is one that is trusted.
pub trait Caller {
    /// Whose page it is.
    fn role(&self) -> Role;

    /// Whether its link has been replaced. It is asked while nothing else can change the table.
    fn is_withdrawn(&self) -> bool {
        false
    }

    /// Whether its page was drawn by an earlier session, whose versions mean nothing to this one.
    fn is_outdated(&self) -> bool {
        false
    }

    /// Counts a request that everyone is told of, such as a new name, and gives whether it is allowed one now.
    fn spend_chatter(&self) -> bool {
        true
    }
}

impl Caller for Role {
    fn role(&self) -> Role {
        *self
    }
}

/// The line to one open page.
pub trait Listener: Send {
    /// Passes a message on without waiting. If it gives `false`, the listener is dropped.
    fn send(&self, message: &str) -> bool;

    /// Whether the page is still there.
    fn is_open(&self) -> bool;
}

/// The secret addresses of a shared table. The host and the watchers always have one, and the session makes the seats'.
pub trait Links: Send {
    /// Those that have a link, in order.
    fn roles(&self) -> Vec<Role>;

    /// The link of a role that has one.
    fn url(&self, role: Role) -> String;

    /// Gives the role a new link. Any that it had stops working.
    fn renew(&self, role: Role) -> io::Result<()>;

    /// Leaves the role with no link.
    fn remove(&self, role: Role);
}

/// Why a request has changed nothing. `Display` says it to the player.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// The caller's role does not give that.
    #[error("{0}")]
    Forbidden(&'static str),
    /// The scene has changed since the page drew it.
    #[error("the table has changed since; look again")]
    Stale,
    /// The caller has used up its allowance.
    #[error("this link has sent too many requests; wait a moment")]
    TooOften,
    /// The request makes no sense, or its move is illegal.
    #[error("{}", .0.in_words())]
    Failed(#[from] Error),
}

impl Refusal {
    /// What kind of refusal it is.
    pub fn code(&self) -> ErrorCode {
        match self {
            Refusal::Forbidden(_) => ErrorCode::NotPermitted,
            Refusal::Stale => ErrorCode::WrongMoment,
            Refusal::TooOften => ErrorCode::OverLimit,
            Refusal::Failed(error) => error.code(),
        }
    }
}
