//! `cardlaw table`: a game in the browser, at one screen or shared over a network.
//!
//! The session is the library's. `server` guards the door by the `links` and hands it each request, and `clock` moves its
//! bots. `storage` gives it the disk: `watch` for the game's files, `notes`, and the `record` of a shared table.

mod address;
mod clock;
mod links;
mod notes;
mod record;
mod server;
mod storage;
mod watch;

use std::collections::BTreeMap;
use std::net::IpAddr;

use address::Address;
use cardlaw::table::{Links as _, Role, Session, Setup};
use clap::Args;
use links::Links;
use notes::Notes;
use record::{Place, RecordFile};
use serde_json::json;
use storage::Disk;
use url::Url;
use watch::Watch;

use super::autosave::Autosave;
use super::output::{Outcome, Output};
use super::seating::SeatingArgs;
use super::setup::PositionArgs;

#[derive(Args)]
pub struct TableArgs {
    #[command(flatten)]
    position: PositionArgs,
    #[command(flatten)]
    seating: SeatingArgs,
    /// The port to listen on; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 0)]
    port: u16,
    /// Listen on this IP address of your machine, or on all with 0.0.0.0, and print a link for each person
    #[arg(long, value_name = "ADDRESS", value_parser = address::ip_address)]
    share: Option<IpAddr>,
    /// Where a tunnel, a proxy or a router leads to the table; the guests' links start with it
    #[arg(long, value_name = "URL", requires = "share", value_parser = address::public_url)]
    public_url: Option<Url>,
    /// Print the address, and open no browser
    #[arg(long)]
    no_open: bool,
}

impl TableArgs {
    /// What opens the table again in the same place, so that a page that is still open finds it.
    fn command(&self, port: u16) -> String {
        let share = self.share.map(|address| format!(" --share {address}"));
        let url = self.public_url.as_ref().map(|url| format!(" --public-url {url}"));
        let port = (self.port != 0 || share.is_some()).then(|| format!(" --port {port}"));
        format!("table{}", [port, share, url].into_iter().flatten().collect::<String>())
    }
}

pub fn run(arguments: &TableArgs, out: &mut Output) -> Outcome {
    let position = arguments.position.position_with(cardlaw::fresh_seed(), out)?;
    let seating = arguments.seating.seating(&position, out)?;
    let (listener, place, record) = match arguments.share {
        Some(address) => {
            let (listener, place, record) = Place::find(arguments, address, &position, out)?;
            (listener, Some(place), record)
        }
        None => (address::listen(address::LOOPBACK, arguments.port)?, None, None),
    };
    let address = Address::new(listener.local_addr()?, arguments.public_url.clone());
    let links = Links::new(address.clone(), place.is_some())?;
    let mut setup = Setup::new(position.clone());
    if let Some((place, record)) = place.as_ref().zip(record) {
        links.restore(&record.links);
        (setup.resumed, setup.company) = (record.position(), record.company);
        let what = match setup.resumed {
            Some(_) => "The game goes on where it was, with the same links",
            None => "The links are as they were",
        };
        out.remark(&format!("{what}. To start afresh, delete `{}`.", place.path.display()));
    }
    let disk = Disk {
        watch: Watch::new(arguments.position.game()),
        autosave: Autosave::new(&position, arguments.command(listener.local_addr()?.port()), &seating, true),
        notes: Notes::find(position.game().name()),
        record: place.map(|place| RecordFile::new(place, links.clone())),
    };
    let images = disk.watch.images.clone();
    (setup.is_saved, setup.seating, setup.storage) = (arguments.position.load.is_some(), seating, Box::new(disk));
    if links.is_shared {
        setup.links = Some(Box::new(links.clone()));
    }
    let session = Session::open(setup)?;
    announce(&links, out)?;
    if !arguments.no_open && open::that_detached(links.url(Role::Host)).is_err() {
        out.remark("No browser could be started, so open it yourself.");
    }
    server::serve(listener, address, links, images, session)?;
    Ok(true.into())
}

fn announce(links: &Links, out: &mut Output) -> std::io::Result<()> {
    let (host, watch) = (links.url(Role::Host), links.url(Role::Watcher));
    if !links.is_shared {
        out.answer(&json!({ "url": host }), || host.clone())?;
        out.remark("The table is open at that address. Ctrl-C closes it.");
        return Ok(());
    }
    let roles = links.roles();
    let seats: BTreeMap<String, String> = roles
        .iter()
        .filter(|role| matches!(role, Role::Seat(_)))
        .map(|&role| (role.to_string(), links.url(role)))
        .collect();
    let lines = || roles.iter().map(|&role| format!("{:<6}{}\n", role.to_string(), links.url(role))).collect();
    out.answer(&json!({ "url": host, "host": host, "watch": watch, "seats": seats }), lines)?;
    out.remark(
        "Send each person the link of their seat. Keep the host's, which can show every card. Ctrl-C closes the table.",
    );
    Ok(())
}
