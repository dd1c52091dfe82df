//! `cardlaw table`: a game in the browser.
//!
//! `server` guards the door, and hands each request to the one `session`. `scene` says what the `page` may draw.
//! `shelf` watches the game's files, and `reload` plays the game again when they change.

mod reload;
mod scenario;
mod scene;
mod server;
mod session;
mod shelf;

use std::net::{Ipv4Addr, TcpListener};

use clap::Args;
use serde_json::json;
use session::Session;
use shelf::Shelf;

use super::output::{Outcome, Output};
use super::seating::Seating;
use super::setup::{PositionArgs, fresh_seed};
use crate::Error;

#[derive(Args)]
pub struct TableArgs {
    #[command(flatten)]
    position: PositionArgs,
    #[command(flatten)]
    seating: Seating,
    /// The port to listen on; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = 0)]
    port: u16,
    /// Print the address, and open no browser
    #[arg(long)]
    no_open: bool,
}

pub fn run(arguments: &TableArgs, out: &mut Output) -> Outcome {
    let position = arguments.position.position_with(fresh_seed(), None, out)?;
    arguments.seating.check(position.inner.players())?;
    let (files, is_saved) = (arguments.position.game(), arguments.position.load.is_some());
    let shelf = if files.game.is_empty() { Shelf::holding(&position.game) } else { Shelf::watching(files) };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, arguments.port)).map_err(|error| {
        let message = format!("cannot listen on port {}: {}", arguments.port, error.kind());
        Error::request(message, "`--port 0` takes any free one")
    })?;
    let url = format!("http://{}/", listener.local_addr()?);
    // On the same port, a page that is still open finds the table again.
    let command = if arguments.port == 0 { "table".to_owned() } else { format!("table --port {}", arguments.port) };
    let session = Session::new(position, is_saved, arguments.seating.clone(), shelf, command);
    out.answer(&json!({ "url": url }), || url.clone())?;
    out.remark("The table is open at that address. Ctrl-C closes it.");
    if !arguments.no_open && open::that_detached(&url).is_err() {
        out.remark("No browser could be started, so open it yourself.");
    }
    server::serve(listener, session)?;
    Ok(true.into())
}
