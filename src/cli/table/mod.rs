//! `cardlaw table`: a game in the browser, at one screen or shared over a network.
//!
//! `server` guards the door by the `links`, and hands each request to the one `session`, which holds the `play` and sends
//! every open `page` its `scene`. `shelf` watches the game's files, and `reload` plays the game again when they change.
//! `record` keeps a shared table on the disk, for when it is started again.

mod address;
mod links;
mod notes;
mod play;
mod record;
mod reload;
mod scenario;
mod scene;
mod server;
mod session;
mod shelf;

use std::collections::BTreeMap;
use std::net::IpAddr;

use address::Address;
use clap::Args;
use links::{Links, Role};
use record::RecordFile;
use serde_json::json;
use session::Session;
use shelf::Shelf;
use url::Url;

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
    let (files, is_saved) = (arguments.position.game(), arguments.position.load.is_some());
    let shelf = if files.game.is_empty() { Shelf::holding(&position.game) } else { Shelf::watching(files) };
    let (listener, file, record) = match arguments.share {
        Some(address) => {
            let (listener, file, record) = RecordFile::find(arguments, address, &position, out)?;
            (listener, Some(file), record)
        }
        None => (address::listen(address::LOOPBACK, arguments.port)?, None, None),
    };
    let address = Address::new(listener.local_addr()?, arguments.public_url.clone());
    let (links, command) =
        (Links::new(address.clone(), file.is_some())?, arguments.command(listener.local_addr()?.port()));
    let mut session = Session::new(position, is_saved, seating, shelf, links.clone(), command);
    if let Some(remark) = session.open(file, record)? {
        out.remark(&remark);
    }
    announce(&links, out)?;
    if !arguments.no_open && open::that_detached(links.url(Role::Host)).is_err() {
        out.remark("No browser could be started, so open it yourself.");
    }
    server::serve(listener, address, links, session)?;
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
    let seats: BTreeMap<String, String> =
        roles.iter().filter(|role| role.seat().is_some()).map(|&role| (role.to_string(), links.url(role))).collect();
    let lines = || roles.iter().map(|&role| format!("{:<6}{}\n", role.to_string(), links.url(role))).collect();
    out.answer(&json!({ "url": host, "host": host, "watch": watch, "seats": seats }), lines)?;
    out.remark(
        "Send each person the link of their seat. Keep the host's, which can show every card. Ctrl-C closes the table.",
    );
    Ok(())
}
