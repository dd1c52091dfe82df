//! Who a request is from. At a shared table, each seat, the watchers and the host have a secret link.

use std::collections::BTreeMap;
use std::io;
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cardlaw::table::{self, Links as _, Role};
use constant_time_eq::constant_time_eq;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use tokio::sync::Semaphore;

use super::address::Address;

/// 128 bits, in hexadecimal.
const SECRET_LENGTH: usize = 32;
const REQUESTS_A_SECOND: NonZeroU32 = NonZeroU32::new(30).unwrap();
const BURST: NonZeroU32 = NonZeroU32::new(120).unwrap();
/// Of the requests that everyone is told of, such as a new name, a link has one a second after so many.
const CHATTER: NonZeroU32 = NonZeroU32::new(10).unwrap();
/// So many of one link's requests may wait for their turn.
const MOST_WAITING: usize = 32;
pub const MOST_PAGES: usize = 100;

/// Each has its own allowances, so that a flood through one disturbs no other.
pub struct Link {
    pub role: Role,
    secret: String,
    is_withdrawn: AtomicBool,
    pub rate: DefaultDirectRateLimiter,
    pub chatter: DefaultDirectRateLimiter,
    pub waiting: Semaphore,
    /// Held while one of its requests is answered.
    pub turn: Arc<tokio::sync::Mutex<()>>,
    pub pages: Arc<Semaphore>,
}

/// A link, as one request uses it.
pub struct Caller {
    pub link: Arc<Link>,
    /// Whether its page was drawn by an earlier run of the table.
    pub is_outdated: bool,
}

impl table::Caller for Caller {
    fn role(&self) -> Role {
        self.link.role
    }

    fn is_withdrawn(&self) -> bool {
        self.link.is_withdrawn.load(Ordering::SeqCst)
    }

    fn is_outdated(&self) -> bool {
        self.is_outdated
    }

    fn spend_chatter(&self) -> bool {
        self.link.chatter.check().is_ok()
    }
}

#[derive(Clone)]
pub struct Links {
    pub is_shared: bool,
    address: Address,
    links: Arc<Mutex<BTreeMap<Role, Arc<Link>>>>,
}

impl Links {
    pub fn new(address: Address, is_shared: bool) -> io::Result<Links> {
        let links = Links { is_shared, address, links: Arc::default() };
        if is_shared {
            links.renew(Role::Host)?;
            links.renew(Role::Watcher)?;
        } else {
            links.insert(Role::Host, String::new());
        }
        Ok(links)
    }

    fn links(&self) -> MutexGuard<'_, BTreeMap<Role, Arc<Link>>> {
        self.links.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn insert(&self, role: Role, secret: String) {
        let link = Link {
            role,
            secret,
            is_withdrawn: AtomicBool::new(false),
            rate: RateLimiter::direct(Quota::per_second(REQUESTS_A_SECOND).allow_burst(BURST)),
            chatter: RateLimiter::direct(Quota::per_second(NonZeroU32::MIN).allow_burst(CHATTER)),
            waiting: Semaphore::new(MOST_WAITING),
            turn: Arc::default(),
            pages: Arc::new(Semaphore::new(MOST_PAGES)),
        };
        self.remove(role);
        self.links().insert(role, Arc::new(link));
    }

    pub fn find(&self, secret: &str) -> Option<Arc<Link>> {
        self.links().values().find(|link| constant_time_eq(link.secret.as_bytes(), secret.as_bytes())).cloned()
    }

    pub fn secrets(&self) -> BTreeMap<String, String> {
        self.links().iter().map(|(role, link)| (role.to_string(), link.secret.clone())).collect()
    }

    pub fn restore(&self, secrets: &BTreeMap<String, String>) {
        let is_sound =
            |secret: &str| secret.len() == SECRET_LENGTH && secret.bytes().all(|byte| byte.is_ascii_hexdigit());
        for (role, secret) in secrets {
            if let Some(role) = Role::parse(role).filter(|_| is_sound(secret)) {
                self.insert(role, secret.clone());
            }
        }
    }
}

impl table::Links for Links {
    fn roles(&self) -> Vec<Role> {
        self.links().keys().copied().collect()
    }

    /// The host's own link never goes through the tunnel.
    fn url(&self, role: Role) -> String {
        let start = if role == Role::Host { &self.address.local } else { &self.address.public };
        match self.links().get(&role) {
            Some(link) if self.is_shared => format!("{start}{}/", link.secret),
            _ => start.clone(),
        }
    }

    fn renew(&self, role: Role) -> io::Result<()> {
        let mut bits = [0; SECRET_LENGTH / 2];
        getrandom::fill(&mut bits).map_err(|error| io::Error::other(error.to_string()))?;
        self.insert(role, format!("{:032x}", u128::from_le_bytes(bits)));
        Ok(())
    }

    fn remove(&self, role: Role) {
        if let Some(link) = self.links().remove(&role) {
            link.is_withdrawn.store(true, Ordering::SeqCst);
        }
    }
}
