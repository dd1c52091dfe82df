//! A shared table on the disk, so that everyone comes back to the same place when it is started again.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::net::{IpAddr, TcpListener};
use std::path::{Path, PathBuf};

use cardlaw::save::{self, Save};
use cardlaw::table::Company;
use cardlaw::{Error, Position, Status};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tempfile::NamedTempFile;

use super::TableArgs;
use super::address::listen;
use super::links::Links;
use crate::cli::output::Output;

const ENDING: &str = ".table.json";

#[derive(Serialize, Deserialize)]
pub struct Record {
    /// The game and the position that each command which has opened it asked for.
    arguments: BTreeSet<String>,
    pub links: BTreeMap<String, String>,
    /// It is read apart, since serde cannot read numbers as keys in a flattened field.
    #[serde(flatten, skip_deserializing)]
    pub company: Option<Company>,
    /// A save, or null if the game that the command opened is to be played.
    save: Value,
}

impl Record {
    /// The game to go on with, unless it is over.
    pub fn position(&self) -> Option<Position> {
        let position = Position::from_save(&Save::from_json(self.save.clone()).ok()?).ok()?;
        matches!(position.status(), Status::Deciding(_)).then_some(position)
    }
}

/// Where a table is kept, once its port is known.
pub struct Place {
    pub path: PathBuf,
    arguments: BTreeSet<String>,
}

pub struct RecordFile {
    place: Place,
    links: Links,
    has_failed: bool,
}

/// A file that came with a stranger's game must not choose the links, so only one as private as ours is believed.
fn is_private(path: &Path) -> bool {
    #[cfg(unix)]
    return path.symlink_metadata().is_ok_and(|facts| std::os::unix::fs::MetadataExt::mode(&facts) & 0o077 == 0);
    #[cfg(not(unix))]
    path.is_file()
}

fn read(path: &Path) -> Result<Record, String> {
    if !is_private(path) {
        return Err("others can read it".to_owned());
    }
    let json = save::read_json(path).map_err(|error| error.headline())?;
    let parse = || Ok(Record { company: Some(Company::deserialize(&json)?), ..Record::deserialize(&json)? });
    parse().map_err(|_: serde_json::Error| "it is damaged".to_owned())
}

impl Place {
    /// The port to listen on, and the table that was last there, if the same command or one of its saves opens it again.
    pub fn find(
        command: &TableArgs,
        address: IpAddr,
        position: &Position,
        out: &mut Output,
    ) -> Result<(TcpListener, Place, Option<Record>), Error> {
        let start = format!("{}-", save::stem(position.game().name()));
        let arguments = format!("{:?} for {}", command.position, command.seating.people);
        let file =
            |port: u16| Place { path: format!("{start}{port}{ENDING}").into(), arguments: [arguments.clone()].into() };
        let port_of = |name: &str| name.strip_prefix(&start)?.strip_suffix(ENDING)?.parse::<u16>().ok();
        let entries = std::fs::read_dir(".").into_iter().flatten().flatten();
        let mut earlier: Vec<_> = entries
            .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok(), port_of(entry.file_name().to_str()?)?)))
            .filter(|&(_, port)| command.port == 0 || command.port == port)
            .collect();
        earlier.sort();
        let mut is_replaced = false;
        for (_, port) in earlier.into_iter().rev() {
            let mut record = match read(&file(port).path) {
                Ok(record) => record,
                Err(cause) => {
                    out.remark(&format!(
                        "warning: `{}` is not used, so its links are not: {cause}",
                        file(port).path.display()
                    ));
                    continue;
                }
            };
            if !record.arguments.contains(&arguments) {
                let own = serde_json::to_value(position.to_save()).unwrap_or_default();
                let is_same_game = ["seed", "players", "scenario"].iter().all(|field| own[field] == record.save[field]);
                if command.position.load.is_none() || !is_same_game {
                    is_replaced |= port == command.port;
                    continue;
                }
                if own["moves"] != record.save["moves"] {
                    record.save = Value::Null;
                }
            }
            // A table that still runs has the port.
            if let Ok(listener) = listen(address, port) {
                let mut file = file(port);
                file.arguments.extend(record.arguments.iter().cloned());
                return Ok((listener, file, Some(record)));
            }
        }
        let listener = listen(address, command.port)?;
        if is_replaced {
            out.remark(
                "note: another command last shared this game on this port, so this is a new table, with new links",
            );
        }
        let port = listener.local_addr().map_or(command.port, |bound| bound.port());
        Ok((listener, file(port), None))
    }
}

impl RecordFile {
    pub fn new(place: Place, links: Links) -> RecordFile {
        RecordFile { place, links, has_failed: false }
    }

    pub fn keep(&mut self, position: &Position, company: &Company) {
        let written = self.write(&Record {
            arguments: self.place.arguments.clone(),
            links: self.links.secrets(),
            company: Some(company.clone()),
            save: serde_json::to_value(position.to_save()).unwrap_or_default(),
        });
        if let (Err(error), false) = (&written, self.has_failed) {
            let path = self.place.path.display();
            Output::new(false)
                .remark(&format!("warning: the links will not outlast a restart: `{path}`: {}", error.kind()));
        }
        self.has_failed = written.is_err();
    }

    /// It holds the links, so only its owner can read it.
    fn write(&self, record: &Record) -> io::Result<()> {
        let mut file = NamedTempFile::new_in(".")?;
        file.write_all(&serde_json::to_vec(record)?)?;
        file.as_file().sync_all()?;
        file.persist(&self.place.path)?;
        Ok(())
    }
}
